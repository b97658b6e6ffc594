// The list of cells, and the view of one.

const rowsAtOnce = 50;
const list = {selected: allCells, matches: [], shown: 0};

const statusOf = (cell) => run.texts[run.status[cell]];
const reasonOf = (cell) => run.texts[run.reason[cell]];

function durationOf(cell) {
  const milliseconds = run.milliseconds[cell];
  if (milliseconds === 0) return "";
  return milliseconds < 1000 ? `${milliseconds} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

// A pass is named by its mark, which says how little or much it means.
function cellLabel(cell) {
  const mark = marks[run.mark[cell]];
  return markLabel(mark, statusOf(cell) === "passed" ? mark.word : statusOf(cell));
}

// What tells apart the results that one cell has from several runs.
const runDimensions = run.dimensions.filter((one) => run.is_merged && one.describes_run && one.values.length > 2);

function cellRow(cell) {
  const origin = runDimensions.filter((one) => one.of_cell[cell]).map((one) => `${one.name} ${valueOf(one, cell)}`);
  const note = [...origin, reasonOf(cell)].filter(Boolean).join(" · ");
  return element("button", {class: "row", onclick: () => openCell(cell)},
    cellLabel(cell), element("code", {}, run.id[cell]), element("span", {class: "muted"}, durationOf(cell)),
    note && element("small", {}, note));
}

function showMoreCells(count) {
  byId("list").append(...list.matches.slice(list.shown, list.shown + count).map(cellRow));
  list.shown = Math.min(list.shown + count, list.matches.length);
  byId("shown").textContent = `Showing ${numeral(list.shown)} of ${numeral(list.matches.length)}`;
  byId("more").hidden = list.shown === list.matches.length;
}

let searchTexts;

function filterCells() {
  const mark = byId("filter").value;
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length > 0)
    searchTexts ??= allCells.map((cell) => `${run.id[cell]} ${statusOf(cell)} ${reasonOf(cell)}`.toLowerCase());
  list.matches = list.selected
    .filter((cell) => mark === "" || run.mark[cell] === Number(mark))
    .filter((cell) => words.every((word) => searchTexts[cell].includes(word)))
    .sort((a, b) => run.mark[a] - run.mark[b]);
  list.shown = 0;
  byId("list").replaceChildren(list.matches.length === 0 ? element("p", {class: "muted"}, "No cell matches.") : "");
  showMoreCells(rowsAtOnce);
}

// Narrows the list to the cells behind an entry or a finding. With no title, it has all cells again.
function selectCells(title, cells) {
  list.selected = cells;
  byId("filter").value = byId("search").value = "";
  byId("selection").replaceChildren(title &&
    element("button", {title: "Show all cells again", onclick: () => selectCells("", allCells)}, `${title} ✕`));
  filterCells();
  byId("cells-heading").focus();
  byId("cells").scrollIntoView();
  if (title && cells.length === 1) openCell(cells[0]);
}

// Each part is encoded and the whole is relative or a plain path, so that no name can make it a URL of its own.
function fileLink(path) {
  const parts = path.split("/").filter(Boolean).map(encodeURIComponent);
  return element("a", {href: (path.startsWith("/") ? "/" : "./") + parts.join("/")}, path);
}

function openCell(cell) {
  const {reproduce, logTail, facts, metrics} = detailsOf(cell);
  const dialog = byId("cell");
  const part = (heading, ...content) => [element("h3", {}, heading), ...content];
  const command = element("pre", {id: "reproduce", tabindex: 0}, reproduce);
  function copyCommand() {
    getSelection().selectAllChildren(command);
    navigator.clipboard?.writeText(reproduce);
  }
  dialog.replaceChildren(element("div", {},
    element("div", {class: "bar"},
      element("span", {}, cellLabel(cell), " ", element("span", {class: "muted"}, durationOf(cell))),
      element("span", {class: "controls"},
        element("button", {onclick: copyCommand}, "Copy command"),
        element("button", {onclick: () => dialog.close(), autofocus: ""}, "Close"))),
    element("h2", {id: "cell-id"}, run.id[cell]),
    element("p", {}, reasonOf(cell)),
    element("dl", {}, facts.flatMap(({label, text, path}) =>
      [element("dt", {}, label), element("dd", {}, path ? fileLink(path) : text)])),
    part("Reproduce", command),
    metrics.length > 0 && part("Metrics", ...metricsView(metrics)),
    logTail && part("End of the log", element("pre", {id: "log", tabindex: 0}, logTail))));
  dialog.showModal();
  if (logTail) byId("log").scrollTop = byId("log").scrollHeight;
}

function showCells() {
  byId("filter").append(element("option", {value: ""}, "all results"), ...countMarks(allCells).map(
    ({mark, index, count}) => element("option", {value: index}, `${mark.word} (${numeral(count)})`)));
  byId("filter").onchange = byId("search").oninput = filterCells;
  byId("more").onclick = () => showMoreCells(10 * rowsAtOnce);
  byId("cell").onclick = ({target}) => target === byId("cell") && target.close();
  filterCells();
}
