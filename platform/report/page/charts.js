// The kinds of chart, on Chart.js. One is drawn when it comes near the window, or when the page is printed.

/**
 * @typedef {object} Point
 * @property {number} x Among bars, the number of its group
 * @property {number} y
 * @property {[number, number]} [spread] The least and the greatest of which `y` is the mean
 * @property {number} [published]
 *
 * @typedef {{name: string, colour: string, points: Point[]}} Series
 *
 * @typedef {object} Axis
 * @property {string} [title]
 * @property {Format} format
 * @property {boolean} [log]
 * @property {number} [origin] Where a linear axis starts, if not at zero
 * @property {number[]} [ticks]
 * @property {number} [min]
 * @property {number} [max]
 *
 * @typedef {object} Plot
 * @property {string} title
 * @property {Series[]} series
 * @property {Axis} y
 * @property {number} [reference] Where a line is ruled across it
 * @property {boolean} [keyed] Whether it has a legend of its own
 * @property {number} [height]
 */

const [INK, MUTED, RULE] = ["#1c2430", "#5d6877", "#e6e9ee"];

Chart.defaults.set({ animation: false, maintainAspectRatio: false, color: MUTED });
Chart.defaults.devicePixelRatio = Math.max(2, devicePixelRatio); // Sharp on paper too
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;

/** @type {Map<Element, object>} The configuration of each canvas that is still blank. */
const undrawn = new Map();

const nearWindow = new IntersectionObserver(
  entries => entries.forEach(entry => entry.isIntersecting && draw(entry.target)), { rootMargin: "600px" });

/** @param {Element} canvas */
function draw(canvas) {
  const configuration = undrawn.get(canvas);
  nearWindow.unobserve(canvas);
  if (undrawn.delete(canvas) && canvas.isConnected) new Chart(canvas, configuration);
}

addEventListener("beforeprint", () => [...undrawn.keys()].forEach(draw));

/** Frees the charts that have been taken off the page. */
function releaseCharts() {
  for (const chart of Object.values(Chart.instances)) if (!chart.canvas.isConnected) chart.destroy();
}

/**
 * For a logarithmic axis: round bounds that enclose these values, and ticks between them.
 * @param {number[]} values
 */
function logSpan(values) {
  const positive = values.filter(value => value > 0);
  const [low, high] = rangeOf(positive.length > 0 ? positive : [1]);
  const round = [];
  for (let power = Math.floor(Math.log10(low)) - 1; power <= Math.log10(high) + 2; ++power)
    round.push(...[1, 2, 5].map(digit => Number(`${digit}e${power}`)));
  const first = round.findIndex(value => value > low) - 1;
  const span = round.slice(first, Math.max(first + 1, round.findIndex(value => value >= high)) + 1);
  const ticks = span.length > 8 ? span.filter(value => value.toExponential().startsWith("1")) : span;
  return { min: span[0], max: span[span.length - 1], ticks };
}

/**
 * An axis with a tick at each of these values: to scale if they are quantities, or else evenly spaced.
 * @param {string[]} labels
 * @param {string} [title]
 * @returns {Axis & {places: number[]}}
 */
function axisThrough(labels, title) {
  const sizes = labels.map(magnitudeOf);
  const toScale = sizes.every(Number.isFinite) && distinct(sizes).length === labels.length;
  const places = toScale ? sizes : labels.map((_, index) => index);
  const ticks = [...places].sort((a, b) => a - b);
  const evenSteps = distinct(ticks.slice(1).map((tick, index) => tick - ticks[index])).length === 1;
  const log = !evenSteps && ticks[0] > 0 && ticks[ticks.length - 1] >= 4 * ticks[0];
  return { title, places, ticks, log, format: place => labels[places.indexOf(place)] };
}

/** @param {Plot} plot */
const heightsIn = ({ series, reference }) => series.flatMap(each => each.points)
  .flatMap(point => [point.y, ...point.spread ?? [], point.published ?? NaN, reference ?? NaN]);

/**
 * @param {Axis} axis
 * @param {number[]} values
 */
function scaleOf(axis, values) {
  if (axis.log && !axis.ticks) axis = { ...logSpan(values), ...axis };
  const { title, format, log, origin = 0, ticks, min, max } = axis;
  const [low, high] = rangeOf([...values, ...ticks ?? [origin, 1.05 * origin]]);
  return {
    type: log ? "logarithmic" : "linear",
    ...ticks ? { min: min ?? low, max: max ?? high } : { suggestedMin: low, suggestedMax: high },
    afterBuildTicks: (/** @type {any} */ scale) => { if (ticks) scale.ticks = ticks.map(value => ({ value })); },
    title: { display: Boolean(title), text: title },
    grid: { color: RULE, drawBorder: false, tickLength: 6, tickColor: "transparent" },
    ticks: { callback: format, maxRotation: 0, maxTicksLimit: ticks ? undefined : 7, autoSkipPadding: 10 },
  };
}

/**
 * @param {Plot} plot
 * @param {"bar" | "line"} type
 * @param {object} own
 * @param {object} own.x The scale
 * @param {(x: number) => string} own.xLabel
 * @param {(series: Series, index: number) => object} own.style Of a dataset
 * @param {string[]} [own.labels]
 * @param {boolean} [own.tooltips]
 */
function chartOf(plot, type, { x, xLabel, style, labels, tooltips = true }) {
  const { title, series, y, keyed, height = 260 } = plot;
  /** @type {(name: string, point: Point) => string} */
  const describe = (name, point) => `${name}: ${y.format(point.y)}` +
    (point.spread ? ` (${point.spread.map(y.format).join(" to ")})` : "") +
    (point.published === undefined ? "" : `, the paper ${y.format(point.published)}`);
  const canvas = el("canvas");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", title);
  undrawn.set(canvas, {
    type,
    data: {
      labels,
      datasets: series.map((each, index) => ({
        label: each.name, data: each.points, borderColor: each.colour, backgroundColor: each.colour,
        ...style(each, index),
      })),
    },
    plugins: [annotations(plot)],
    options: {
      layout: { padding: { top: 16, right: 8 } },
      interaction: { mode: "nearest", intersect: false },
      scales: { x, y: scaleOf(y, heightsIn(plot)) },
      plugins: {
        legend: false,
        tooltip: {
          enabled: tooltips,
          callbacks: {
            title: (/** @type {any[]} */ [item]) => item ? xLabel(item.raw.x) : "",
            label: (/** @type {any} */ item) => describe(item.dataset.label, item.raw),
          },
        },
      },
    },
  });
  nearWindow.observe(canvas);
  return el("figure", el("figcaption", el("b", title), keyed && legend(series)),
    styled(el("div.plot", canvas), { height: `${height}px` }));
}

/**
 * Groups of bars. On a logarithmic axis they grow from the reference, as there is no zero to grow from.
 * @param {Plot & {groups: string[], groupTitle?: string}} plot
 */
function barChart(plot) {
  const lines = (/** @type {string} */ label) => label.match(/\S(?:.{0,18}\S)?(?=\s|$)|\S+/g) ?? [""];
  const callback = (/** @type {number} */ group) => lines(plot.groups[group]);
  // Chart.js puts a bar in the group that has its index, so a gap needs a point too.
  const series = plot.series.map(each =>
    ({ ...each, points: plot.groups.map((_, x) => each.points.find(point => point.x === x) ?? { x, y: NaN }) }));
  return chartOf({ ...plot, series }, "bar", {
    labels: plot.groups.map((_, group) => String(group)), // Their names may repeat.
    x: {
      title: { display: Boolean(plot.groupTitle), text: plot.groupTitle },
      grid: { display: false },
      ticks: { callback, autoSkip: plot.groups.length > 40, color: INK },
    },
    xLabel: group => plot.groups[group],
    style: () => ({
      base: plot.y.log ? plot.reference : undefined,
      categoryPercentage: 0.8, barPercentage: 0.92, maxBarThickness: 56,
    }),
  });
}

/** @param {Plot & {x: Axis, dots?: boolean}} plot */
function lineChart(plot) {
  const { x, series, dots = true } = plot;
  return chartOf(plot, "line", {
    x: scaleOf(x, series.flatMap(each => each.points.map(point => point.x))),
    xLabel: x.format,
    // A family ends with its paper's scheme, which should not lie under another's curve.
    style: (_, index) => ({ borderWidth: 2, pointRadius: dots ? 3 : 0, spanGaps: true, clip: 8, order: -index }),
  });
}

/**
 * Outlines above one another, each on a floor of its own.
 * @param {string} title
 * @param {Series[]} outlines With heights from 0 to 1
 * @param {Axis} x
 * @param {number} height
 */
function ridgeChart(title, outlines, x, height) {
  const floorOf = (/** @type {number} */ index) => outlines.length - 1 - index;
  const series = outlines.map((each, index) =>
    ({ ...each, points: each.points.map(point => ({ x: point.x, y: floorOf(index) + 0.85 * point.y })) }));
  /** @type {Axis} */
  const y = { ticks: outlines.map((_, floor) => floor), max: outlines.length, format: at => series[floorOf(at)].name };
  return chartOf({ title, series, y, height }, "line", {
    x: scaleOf(x, []), xLabel: x.format, tooltips: false,
    style: (_, index) => ({ borderWidth: 1, pointRadius: 0, pointHoverRadius: 0, fill: { value: floorOf(index) } }),
  });
}

/** @param {Series[]} series */
function legend(series) {
  const hasPublished = series.some(each => each.points.some(point => point.published !== undefined));
  return el("span.legend", series.map(({ name, colour }) => styled(el("span.platform", name), { colour })),
    hasPublished && el("span.published", "the paper"));
}
