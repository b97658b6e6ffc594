// A cell's metrics. Those that were measured at several sizes are plotted against the size.

const lineStyles = [["plain", "", "──"], ["warn", "6 4", "╌╌"], ["weak", "2 3", "┈┈"], ["gap", "9 3 2 3", "─·"]];
const sizeLabel = /(?:^|, )bytes=(\d+)(?=, |$)/;

const rounded = (value) => String(Number(Number(value).toPrecision(4)));

function sizeText(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(bytes) / 10));
  return `${rounded(bytes / 1024 ** power)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

// 1, 2 or 5 times a power of ten, such that four steps reach the value.
function stepFor(highest) {
  const power = 10 ** Math.floor(Math.log10(highest / 4));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => 4 * step >= highest);
}

function plot(title, points) {
  const [width, height, left, right, top, bottom] = [420, 220, 48, 390, 10, 196];
  const sizes = [...new Set(points.map(({bytes}) => bytes))].sort((a, b) => a - b);
  const highest = Math.max(...points.map(({value}) => value)) || 1;
  const step = stepFor(highest);
  const steps = Math.ceil(highest / step);
  const x = (bytes) => left + (right - left) * Math.log(bytes / sizes[0]) / Math.log(sizes.at(-1) / sizes[0]);
  const y = (value) => bottom - (bottom - top) * value / (steps * step);

  const rules = Array.from({length: steps + 1}, (_, count) => count * step).flatMap((value) => [
    svg("line", {class: "rule", x1: left, x2: right, y1: y(value), y2: y(value)}),
    svg("text", {x: left - 8, y: y(value) + 4, "text-anchor": "end"}, rounded(value))]);
  let lastTick = -Infinity;
  const ticks = sizes.filter((bytes) => x(bytes) - lastTick > 56 && (lastTick = x(bytes)))
    .map((bytes) => svg("text", {x: x(bytes), y: bottom + 18, "text-anchor": "middle"}, sizeText(bytes)));

  const series = [...groupBy(points, (point) => point.series)].map(([name, members], index) => {
    const [tone, dashes, sample] = lineStyles[index % lineStyles.length];
    members.sort((a, b) => a.bytes - b.bytes);
    return {
      key: name && element("span", {}, element("span", {class: `mark ${tone}`}, sample), ` ${name} `),
      line: svg("g", {class: tone},
        svg("polyline", {"stroke-dasharray": dashes, points: members.map((one) => `${x(one.bytes)},${y(one.value)}`).join(" ")}),
        members.map(({bytes, value, unit}) => svg("circle", {cx: x(bytes), cy: y(value), r: 3},
          svg("title", {}, `${sizeText(bytes)}: ${rounded(value)} ${unit}`)))),
    };
  });
  return element("figure", {}, element("figcaption", {}, title),
    svg("svg", {viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${title} against size`},
      rules, ticks, series.map(({line}) => line)),
    element("p", {class: "muted"}, series.map(({key}) => key)));
}

function metricsView(metrics) {
  const points = metrics
    .map((metric) => ({
      ...metric,
      bytes: Number(metric.labels.match(sizeLabel)?.[1]),
      series: metric.labels.replace(sizeLabel, "").replace(/^, /, ""),
    }))
    .filter(({bytes, value}) => bytes > 0 && value !== null && value >= 0);
  const plots = [...groupBy(points, ({name, unit}) => unit ? `${name} (${unit})` : name)]
    .filter(([, members]) => members.some(({bytes}) => bytes !== members[0].bytes))
    .map(([title, members]) => plot(title, members));
  const values = element("dl", {}, metrics.flatMap(({name, labels, value, noise, unit}) => [
    element("dt", {}, labels ? `${name} (${labels})` : name),
    element("dd", {}, `${value === null ? "not a number" : rounded(value)}${noise ? ` ± ${rounded(noise)}` : ""} ${unit}`)]));
  if (plots.length === 0) return [values];
  return [element("div", {class: "plots"}, plots), element("details", {}, element("summary", {}, "All values"), values)];
}
