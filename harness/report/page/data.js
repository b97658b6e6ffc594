// The run, as report/html.cpp wrote it. A cell is an index into its columns.
const run = JSON.parse(document.getElementById("data").textContent);
const marks = run.marks.map(([symbol, word, tone, partly, works]) => ({symbol, word, tone, partly, works}));
const allCells = run.id.map((_, cell) => cell);
const suites = run.dimensions[0];

let detailLines;

function detailsOf(cell) {
  detailLines ??= document.getElementById("details").textContent.split("\n");
  const [command, logTail, facts, metrics, commandEnd] = JSON.parse(detailLines[cell]);
  const text = (number) => run.texts[number];
  return {
    reproduce: `${text(command)}'${run.id[cell].replaceAll("'", "'\\''")}'${text(commandEnd)}`,
    logTail,
    facts: facts.map(([label, value]) =>
      typeof value === "string" ? {label: text(label), path: value} : {label: text(label), text: text(value)}),
    metrics: metrics.map(([name, unit, labels, value, noise]) =>
      ({name: text(name), unit: text(unit), labels: text(labels), value, noise})),
  };
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    groups.get(key)?.push(item) ?? groups.set(key, [item]);
  }
  return groups;
}

// The marks that these cells have, the gravest first.
function countMarks(cells) {
  const counts = marks.map(() => 0);
  for (const cell of cells) counts[run.mark[cell]]++;
  return marks.map((mark, index) => ({mark, index, count: counts[index]})).filter(({count}) => count > 0);
}

const byId = (id) => document.getElementById(id);
const numeral = (number) => number.toLocaleString("en");

// Children that are strings become text, so nothing from a run is ever read as markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child !== false && child !== ""));
  return node;
}

const element = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function markLabel(mark, word = mark.word) {
  return element("span", {class: `mark ${mark.tone}`}, element("span", {"aria-hidden": true}, mark.symbol), " ", word);
}
