// Suites with `each`: a row for each GPU, and heat maps of the pairs.

const mostNodesInMap = 128;
const unitAxis = run.dimensions.find(({name}) => name === "unit");
const nodeNames = new Set(run.nodes);

// {node, gpus} for a GPU or a pair of them, {nodes} for a pair of nodes, and otherwise nothing.
function unitOf(cell) {
  const name = unitAxis.values[unitAxis.of_cell[cell]];
  const [, node, gpus] = name.match(/^(.*)\/(gpu\d+(?:\+gpu\d+)?)$/) ?? [];
  if (nodeNames.has(node)) return {name, node, gpus: gpus.split("+")};
  const nodes = name.split("+");
  return nodes.length === 2 && nodes.every((one) => nodeNames.has(one)) ? {name, nodes} : {};
}

// 25G for 25,000,000,000, so that a missing digit shows.
function brief(value) {
  const step = Math.abs(value) < 1e4 ? 0 : Math.min(4, Math.floor(Math.log10(Math.abs(value)) / 3));
  return Number((value / 1000 ** step).toPrecision(3)) + ["", "k", "M", "G", "T"][step];
}

// What a cell is, whichever unit it ran on.
function kindOf(cell) {
  const axes = run.dimensions.slice(1).filter((one) => one !== unitAxis && !one.describes_run && one.of_cell[cell]);
  const hasKernel = axes.some(({name}) => name === "kernel");
  return [...(hasKernel ? [] : [suites]), ...axes].map((one) => valueOf(one, cell)).join(" ");
}

// The first rate, or else the first metric, at its largest size.
function headlineOf(cell) {
  const {metrics} = detailsOf(cell);
  const name = (metrics.find(({unit}) => unit.endsWith("/s")) ?? metrics[0])?.name;
  return metrics.findLast((metric) => metric.name === name);
}

// The shade grows with the distance below the best, and a symbol marks all that did not pass.
function reading(cell, best) {
  const mark = marks[run.mark[cell]];
  const metric = headlineOf(cell);
  const share = metric && best ? Math.min(metric.value / best, best / metric.value) : 1;
  const shade = mark.works ? Math.min(60, 8 + 150 * (1 - share)) : 22;
  const symbol = mark.works && metric ? "" : mark.symbol;
  return element("td", {}, element("button", {
    class: `reading ${mark.works && share < 0.9 ? "warn" : mark.tone}`,
    style: `--shade: ${shade}%`,
    title: `${unitOf(cell).name}: ${statusOf(cell)} ${reasonOf(cell)}`,
    onclick: () => openCell(cell),
  }, [symbol, metric ? brief(metric.value) : ""].join(" ").trim()));
}

function scaleOf(cells) {
  const metrics = cells.map(headlineOf).filter(Boolean);
  const pick = metrics[0]?.unit.endsWith("/s") ? Math.max : Math.min;
  return {
    best: metrics.reduce((best, {value}) => pick(best, value), metrics[0]?.value),
    label: metrics.length ? `${metrics[0].name}, ${metrics[0].unit}` : "",
  };
}

const gravestOf = (cells) => cells.reduce((gravest, cell) => Math.min(gravest, run.mark[cell]), Infinity);
const worstFirst = (groups) => [...groups].sort(([, one], [, other]) => gravestOf(one) - gravestOf(other));

function showGpuRows(cells) {
  const kinds = [...groupBy(cells, kindOf)].map(([kind, members]) => ({kind, ...scaleOf(members)}));
  const body = element("tbody", {});
  const headings = kinds.map(({kind, label}) => element("th", {scope: "col"}, kind, element("div", {class: "muted"}, label)));
  const table = element("table", {class: "fleet"}, element("thead", {}, element("tr", {}, element("td", {}), headings)), body);
  function row([name, own]) {
    const byKind = groupBy(own, kindOf);
    return element("tr", {}, element("th", {scope: "row"}, name),
      kinds.map(({kind, best}) => byKind.has(kind) ? reading(byKind.get(kind)[0], best) : element("td", {})));
  }
  showSection("gpus", "GPUs, the worst first", worstFirst(groupBy(cells, (cell) => unitOf(cell).name)), row, body, 16);
  body.replaceWith(element("div", {class: "card scroll"}, table));
  table.append(body);
}

function heatMap([title, cells], scales) {
  const endsOf = (cell) => unitOf(cell).gpus ?? unitOf(cell).nodes;
  const members = [...new Set(cells.flatMap(endsOf))]
    .sort((one, other) => one.localeCompare(other, "en", {numeric: true})).slice(0, mostNodesInMap);
  const between = new Map(cells.flatMap((cell) => [[endsOf(cell).join(), cell], [endsOf(cell).reverse().join(), cell]]));
  const {best, label} = scales.get(kindOf(cells[0]));
  const row = (one) => element("tr", {}, element("th", {scope: "row"}, one),
    members.map((other) => between.has(`${one},${other}`) ? reading(between.get(`${one},${other}`), best) : element("td", {})));
  return element("figure", {class: "card scroll"},
    element("figcaption", {}, title, " ", element("span", {class: "muted"}, label)),
    element("table", {class: "fleet"},
      element("tr", {}, element("td", {}), members.map((one) => element("th", {scope: "col"}, one))), members.map(row)));
}

function showFleet() {
  showLines("suspects", "Suspects", run.suspects);
  if (!unitAxis) return;
  const singles = allCells.filter((cell) => unitOf(cell).gpus?.length === 1);
  const pairs = allCells.filter((cell) => (unitOf(cell).gpus ?? unitOf(cell).nodes)?.length === 2);
  if (singles.length > 0) showGpuRows(singles);
  const scales = new Map([...groupBy(pairs, kindOf)].map(([kind, members]) => [kind, scaleOf(members)]));
  const maps = groupBy(pairs, (cell) => `${unitOf(cell).node ?? "Between nodes"}: ${kindOf(cell)}`);
  showSection("pairs", "Pairs, the worst first", worstFirst(maps), (map) => heatMap(map, scales), element("div", {class: "maps"}), 4);
}
