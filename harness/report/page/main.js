// Each section fills its own part of page.html.
showOverview();
showFleet();
showTable();
showTests();
showCells();
