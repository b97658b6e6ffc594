// The compatibility table, over the axes that the reader chooses.

const mostEntries = 2000;
const mostColumns = 40;
const mostFootnotesOfEntry = 4;

const valueOf = (dimension, cell) => dimension.values[dimension.of_cell[cell]] || "–";

// Lists of cells that agree in these dimensions, in the order of their values.
function groupsAlong(dimensions, cells) {
  let groups = cells.length > 0 ? [cells] : [];
  for (const {of_cell: valueAt} of dimensions) {
    groups = groups.flatMap((group) =>
      [...groupBy(group, (cell) => valueAt[cell])].sort(([a], [b]) => a - b).map(([, part]) => part));
  }
  return groups;
}

// The rule of entry_text in report/marks.cpp. The last mark is that of unsupported cells.
function entryName(counts) {
  const gravest = counts[0].mark;
  const name = (counts.some(({mark}) => mark.works) && gravest.partly) || gravest.word;
  return gravest.works && counts.at(-1).mark === marks.at(-1) ? name + run.where_supported : name;
}

function entryButton(cells, title, footnoteNumber) {
  const counts = countMarks(cells);
  const noted = cells.filter((cell) => run.footnote[cell]).sort((a, b) => run.mark[a] - run.mark[b]);
  const notes = [...new Set(noted.map((cell) => run.footnote[cell]))];
  const references = notes.slice(0, mostFootnotesOfEntry).map(footnoteNumber).sort((a, b) => a - b);
  if (notes.length > mostFootnotesOfEntry) references.push("…");
  const label = markLabel(counts[0].mark, entryName(counts));
  if (references.length > 0) label.append(" ", element("sup", {}, references.join(",")));
  const noun = (mark, count) => counts.length > 1 ? mark.word : count === 1 ? "cell" : "cells";
  return element("button", {class: `entry ${counts[0].mark.tone}`, title, onclick: () => selectCells(title, cells)},
    label, element("small", {}, counts.map(({mark, count}) => `${numeral(count)} ${noun(mark, count)}`).join(", ")));
}

function columnHeading(axes, cell, attributes) {
  return element("th", {scope: "col", ...attributes},
    axes.length === 0 && "result",
    axes.flatMap((axis) => [element("span", {class: "muted"}, `${axis.name} `), `${valueOf(axis, cell)} `]));
}

function drawTable(cells, rowAxes, columnAxes) {
  const allColumns = groupsAlong(columnAxes, cells);
  const allRows = groupsAlong(rowAxes, cells);
  const columns = allColumns.slice(0, mostColumns);
  const rows = allRows.slice(0, Math.floor(mostEntries / Math.max(columns.length, 5)));
  const columnKey = (cell) => columnAxes.map((dimension) => dimension.of_cell[cell]).join();
  const footnotes = new Map();
  const footnoteNumber = (note) => footnotes.get(note) ?? footnotes.set(note, footnotes.size + 1).size;

  function row(rowCells) {
    const entries = groupBy(rowCells, columnKey);
    const entry = ([columnCell]) => {
      const behind = entries.get(columnKey(columnCell));
      if (!behind) return element("td", {title: "no such cell"}, "–");
      const title = [...rowAxes, ...columnAxes].map((axis) => `${axis.name}=${valueOf(axis, behind[0])}`).join(", ");
      return element("td", {}, entryButton(behind, title, footnoteNumber));
    };
    return element("tr", {},
      rowAxes.map((axis) => element("th", {scope: "row"}, valueOf(axis, rowCells[0]))), columns.map(entry));
  }

  const isCut = rows.length < allRows.length || columns.length < allColumns.length;
  byId("grid").replaceChildren(element("table", {},
    isCut && element("caption", {class: "caveat"},
      `Only ${rows.length} of ${numeral(allRows.length)} rows and ${columns.length} of ` +
      `${numeral(allColumns.length)} columns are shown. Choose axes with fewer values.`),
    element("thead", {}, element("tr", {},
      rowAxes.map(({name}) => element("th", {scope: "col", class: "corner"}, name)),
      columns.map(([cell]) => columnHeading(columnAxes, cell, {style: `width: ${96 / columns.length}%`})))),
    element("tbody", {}, rows.map(row))));
  byId("footnotes").replaceChildren(...[...footnotes.keys()].map((note) => element("li", {}, run.footnotes[note])));
}

function chooser(id, label, options, chosen, onchoice) {
  const select = element("select", {id, "aria-label": label, onchange: () => onchoice(Number(select.value))},
    options.map(([value, text]) => element("option", {value}, text)));
  select.value = chosen;
  return select;
}

function cellsOfLayout({suite}) {
  const wanted = suites.values.indexOf(suite);
  return suite ? allCells.filter((cell) => suites.of_cell[cell] === wanted) : allCells;
}

// A chooser for each axis in use, and one more that adds an axis. They change `inUse`.
function axisChoosers(id, label, inUse, cells, onchange) {
  const none = -1;
  const usable = [...run.dimensions.entries()]
    .filter(([index, {of_cell: valueAt}]) => inUse.includes(index) || cells.some((cell) => valueAt[cell]))
    .map(([index, {name}]) => [index, name]);
  return element("div", {role: "group", "aria-label": label}, label, [...inUse, none].map((chosen, place) =>
    chooser(`${id}-${place}`, `${label}, axis ${place + 1}`, [[none, chosen === none ? "+" : "(none)"], ...usable],
      chosen, (choice) => {
        inUse.splice(place, 1, ...(choice === none ? [] : [choice]));
        onchange();
      })));
}

function replaceControls(id, ...controls) {
  const focused = byId(id).contains(document.activeElement) && document.activeElement.id;
  byId(id).replaceChildren(...controls);
  if (focused) byId(focused)?.focus();
}

function showLayout(layouts, current) {
  const layout = layouts[current];
  const cells = cellsOfLayout(layout);
  const redraw = () => showLayout(layouts, current);
  const suiteNames = layouts.map(({suite}, index) => [index, suite || "all suites"]);
  replaceControls("axes",
    layouts.length === 1 ? "" :
      element("label", {}, "Suite", chooser("suite", "Suite", suiteNames, current, (next) => showLayout(layouts, next))),
    axisChoosers("rows", "Rows", layout.rows, cells, redraw),
    axisChoosers("columns", "Columns", layout.columns, cells, redraw));
  const dimensionsOf = (side) => layout[side].map((index) => run.dimensions[index]);
  drawTable(cells, dimensionsOf("rows"), dimensionsOf("columns"));
}

// With several suites it opens on a row for each, so that none is out of sight.
function showTable() {
  const overview = {suite: "", rows: [0], columns: []};
  const layouts = run.layouts.length === 1 ? run.layouts : [overview, ...run.layouts];
  showLayout(layouts, 0);
}
