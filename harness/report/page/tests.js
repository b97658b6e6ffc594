// The table of tests. A test is an index into the columns of its suite's table.

const testsAtOnce = 25;
const testView = {table: null, matches: [], shown: 0, drawRow: null};

// A result is a cell and a mark in one number.
const cellOfResult = (result) => Math.floor(result / marks.length);
const markOfResult = (result) => result % marks.length;

function testEntry(results, title) {
  if (!results) return element("td", {title: "no cell here reported it"}, "–");
  const counts = [...groupBy(results, markOfResult)].sort(([a], [b]) => a - b)
    .map(([index, alike]) => ({mark: marks[index], count: alike.length}));
  const cells = [...new Set(results.map(cellOfResult))];
  return element("td", {},
    element("button", {class: `entry ${counts[0].mark.tone}`, title, onclick: () => selectCells(title, cells)},
      markLabel(counts[0].mark, entryName(counts)),
      results.length > 1 && element("small", {}, counts.map(({mark, count}) => `${numeral(count)} ${mark.word}`).join(", "))));
}

function showMoreTests(count) {
  const {table, matches} = testView;
  byId("test-grid").querySelector("tbody").append(
    ...matches.slice(testView.shown, testView.shown + count).map(testView.drawRow));
  testView.shown = Math.min(testView.shown + count, matches.length);
  byId("tests-shown").textContent = `Showing ${numeral(testView.shown)} of ${numeral(matches.length)}` +
    (table.is_cut ? ". The page has no room for further tests; report --rows test --format csv lists them all." : "");
  byId("more-tests").hidden = testView.shown === matches.length;
}

function drawTests() {
  const {table} = testView;
  const axes = table.columns.map((index) => run.dimensions[index]);
  const allColumns = groupsAlong(axes, cellsOfLayout(table));
  const columns = allColumns.slice(0, mostColumns);
  const columnKey = (cell) => axes.map((axis) => axis.of_cell[cell]).join();
  const errorOf = (test) => table.errors[table.error[test]];
  testView.drawRow = (test) => {
    const results = [...table.lists[table.list[test]], ...table.of_every_test];
    const entries = groupBy(results, (result) => columnKey(cellOfResult(result)));
    const title = (cell) => [table.id[test], ...axes.map((axis) => `${axis.name}=${valueOf(axis, cell)}`)].join(", ");
    return element("tr", {},
      element("th", {scope: "row"},
        element("code", {}, table.id[test]), errorOf(test) && element("small", {title: errorOf(test)}, errorOf(test))),
      columns.map(([cell]) => testEntry(entries.get(columnKey(cell)), title(cell))));
  };

  const words = byId("test-search").value.toLowerCase().split(/\s+/).filter(Boolean);
  table.searchTexts ??= table.id.map((id, test) => `${id} ${errorOf(test)}`.toLowerCase());
  testView.matches = [...table.id.keys()].filter((test) => words.every((word) => table.searchTexts[test].includes(word)));
  testView.shown = 0;
  byId("test-grid").replaceChildren(element("table", {},
    columns.length < allColumns.length && element("caption", {class: "caveat"},
      `Only ${columns.length} of ${numeral(allColumns.length)} columns are shown. Choose axes with fewer values.`),
    element("thead", {}, element("tr", {},
      element("th", {scope: "col", class: "corner"}, "test"), columns.map(([cell]) => columnHeading(axes, cell, {})))),
    element("tbody", {})));
  showMoreTests(testsAtOnce);
}

function showTestTable(current) {
  const table = testView.table = run.test_tables[current];
  const redraw = () => showTestTable(current);
  replaceControls("test-axes",
    run.test_tables.length === 1 ? "" : element("label", {}, "Suite",
      chooser("test-suite", "Suite", run.test_tables.map(({suite}, index) => [index, suite]), current, showTestTable)),
    axisChoosers("test-columns", "Columns", table.columns, cellsOfLayout(table), redraw));
  drawTests();
}

// It opens on the suite that has the gravest result.
function showTests() {
  byId("tests").hidden = run.test_tables.length === 0;
  if (run.test_tables.length === 0) return;
  byId("test-search").oninput = drawTests;
  byId("more-tests").onclick = () => showMoreTests(8 * testsAtOnce);
  const gravest = run.test_tables.map((table) => table.gravest);
  showTestTable(gravest.indexOf(Math.min(...gravest)));
}
