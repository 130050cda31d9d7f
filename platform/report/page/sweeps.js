// Curves over a swept parameter, and what each byte on the chip buys. Seeds are shown as the spread about a mean.

/** @param {Run} run */
const bytesOnChip = run => metricOf(run, "protection.on_chip_bytes");

/**
 * The runs of those schemes that have more on the chip in one run than in another.
 * @param {Run[]} runs
 */
const movingOnChip = runs => groupBy(runs.filter(run => bytesOnChip(run) > 0), run => run.platform)
  .filter(own => !isUnprotected(own[0].platform) && varies(own.map(bytesOnChip))).flat();

/**
 * The mean of some runs that differ only in their seeds.
 * @param {number} x
 * @param {number[]} all
 * @returns {Point[]} One, or none
 */
function meanAt(x, all) {
  const values = all.filter(Number.isFinite);
  if (values.length === 0 || !Number.isFinite(x)) return [];
  return [{ x, y: sum(values) / values.length, spread: values.length > 1 ? rangeOf(values) : undefined }];
}

/**
 * A curve for each platform.
 * @param {Run[]} runs
 * @param {(run: Run) => number} xOf
 * @param {(run: Run) => number} yOf
 * @returns {Series[]}
 */
function curvesOf(runs, xOf, yOf) {
  return groupBy(runs, run => run.platform).map(own => ({
    name: own[0].platform, colour: colourOf(own[0].platform),
    points: groupBy(own, xOf).flatMap(seeds => meanAt(xOf(seeds[0]), seeds.map(yOf))).sort((a, b) => a.x - b.x),
  })).filter(curve => curve.points.length > 0);
}

/**
 * The metrics that are worth a curve, the scenario's own first.
 * @param {Study} study
 */
function metricsToPlot(study) {
  const usual = isReplay(study) ? [`${requestKindOf(study)}.mean_ns`, "sim.time_ns"] : ["sim.time_ns"];
  const names = metricNames(study.runs);
  const moving = distinct([...study.headline, ...usual, ...names])
    .filter(name => varies(study.runs.map(run => metricOf(run, name))));
  return moving.length > 0 ? moving : ["sim.time_ns"];
}

/**
 * How many times as long a run took as the unprotected platform did at the same point and seed. With no such platform,
 * it is compared with its own run that had the most on the chip.
 * @param {Run[]} runs
 * @param {string} metric
 * @returns {{of: (run: Run) => number, over: string}}
 */
function slowdownIn(runs, metric) {
  const platforms = distinct(runs.map(run => run.platform));
  const bases = platforms.map(name => baseOf(name, platforms));
  const ofPlatform = (/** @type {string} */ name) => runs.filter(run => run.platform === name);
  /** @param {Run} run */
  function baseFor(run) {
    const base = baseOf(run.platform, platforms);
    if (isUnprotected(base)) return runsAt(ofPlatform(base), run.sweep)[0];
    return ofPlatform(run.platform).filter(each => each.seed === run.seed)
      .reduce((most, each) => bytesOnChip(each) > bytesOnChip(most) ? each : most);
  }
  return {
    of: run => metricOf(run, metric) / metricOf(baseFor(run), metric),
    over: distinct(bases.map(base => isUnprotected(base) ? base : "its own with the most on the chip")).join(" or "),
  };
}

/**
 * Powers of two that enclose the runs' bytes on the chip, or round numbers if those are close together.
 * @param {Run[]} runs
 * @returns {Axis}
 */
function onChipAxis(runs) {
  const [low, high] = rangeOf(runs.map(bytesOnChip));
  const log = high >= 4 * low;
  const step = log ? 1 : 2 ** Math.floor(Math.log2((high - low) / 2));
  const [first, last] = log ? [Math.log2(low), Math.log2(high)] : [low / step, high / step];
  const ticks = [];
  for (let at = Math.floor(first + 0.1); at <= Math.ceil(last - 0.1); ++at) ticks.push(log ? 2 ** at : at * step);
  return { title: "protection's memory on the chip", format: formatBytes, log, ticks };
}

/**
 * A row of hits, misses and stall time for each metadata cache that was used. Those that stalled for less than a tenth
 * as long as the worst are folded away.
 * @param {Run[]} runs
 * @param {Axis} x
 */
function cacheCharts(runs, x) {
  const caches = metricNames(runs).flatMap(metric => /^\S+(?=\.stall_ns$)/.exec(metric) ?? []).map(name => ({
    name,
    users: runs.filter(run => metricOf(run, `${name}.hits`) + metricOf(run, `${name}.misses`) > 0),
    stall: rangeOf(runs.map(run => metricOf(run, `${name}.stall_ns`)))[1],
  })).filter(cache => cache.users.length > 0).sort((a, b) => b.stall - a.stall);

  /** @param {typeof caches[0]} cache */
  function row({ name, users }) {
    /** @type {(statistic: string, title: string, format: Format) => HTMLElement} */
    const chart = (statistic, title, format) => lineChart({
      title: `${name}: ${title}`, x: { ...x, title: "" }, y: { format }, height: 160,
      series: curvesOf(users, bytesOnChip, run => metricOf(run, `${name}.${statistic}`)),
    });
    return el("div.charts.thirds", chart("hits", "hits", formatCount), chart("misses", "misses", formatCount),
      chart("stall_ns", "stall time", formatTime));
  }
  const minor = caches.filter(cache => cache.stall < caches[0].stall / 10);
  return [
    ...caches.filter(cache => !minor.includes(cache)).map(row),
    minor.length > 0 && fold(`${plural(minor.length, "cache")} that stalled far less`, () => minor.map(row)),
  ];
}

/**
 * Curves, or bars if the values are choices or only two.
 * @param {Run[]} runs They differ only in platform, seed and the swept parameter
 * @param {string} metric
 * @param {string} parameter
 * @param {string[]} values
 */
function metricChart(runs, metric, parameter, values) {
  const placeOf = (/** @type {Run} */ run) => values.findIndex(value => value === run.sweep.get(parameter));
  const plot = (/** @type {number[]} */ places) => ({
    title: metric, y: { format: formatFor(metric) }, keyed: true,
    series: curvesOf(runs, run => places[placeOf(run)], run => metricOf(run, metric)),
  });
  const x = axisThrough(values, parameter);
  if (values.length > 2 && values.map(magnitudeOf).every(Number.isFinite)) return lineChart({ ...plot(x.places), x });
  return barChart({ ...plot([...values.keys()]), groups: values, groupTitle: parameter });
}

/**
 * @param {Run[]} runs As for metricChart
 * @param {string} time The metric that the slowdown is of
 * @param {HTMLElement} beside
 */
function onChipCharts(runs, time, beside) {
  const slowdown = slowdownIn(runs, time);
  const guarded = movingOnChip(runs);
  const x = onChipAxis(guarded);
  return [
    el("div.charts", beside, lineChart({
      title: `Slowdown: ${time} over ${slowdown.over}`, series: curvesOf(guarded, bytesOnChip, slowdown.of),
      x, y: { format: formatRatio, origin: 1 }, reference: 1,
    })),
    ...cacheCharts(guarded, x),
  ];
}

/**
 * For a sweep of seeds alone.
 * @param {Run[]} runs
 * @param {string} metric
 */
function seedChart(runs, metric) {
  const series = curvesOf(runs, () => 0, run => metricOf(run, metric));
  return barChart({ title: metric, series, groups: [""], y: { format: formatFor(metric) }, keyed: true });
}

/** @param {Study} study */
function sweepCard(study) {
  const metrics = metricsToPlot(study);
  const parameters = [...study.axes.keys()].filter(name => name !== "seed");
  const seeds = study.axes.get("seed");
  const usualTime = isReplay(study) ? `${requestKindOf(study)}.mean_ns` : "sim.time_ns";
  /** @type {(metric: string, parameter: string) => Content} */
  function along(metric, parameter) {
    const others = new Map([...study.axes].filter(([name]) => name !== parameter && name !== "seed"));
    const time = formatFor(metric) === formatTime ? metric : usualTime;
    return chooser(others, point => byFamily(runsAt(study.runs, point), runs => {
      const chart = metricChart(runs, metric, parameter, study.axes.get(parameter) ?? []);
      return movingOnChip(runs).length > 0 ? onChipCharts(runs, time, chart) : chart;
    }));
  }
  return [
    chooser(new Map([["Metric", metrics], ["Against", parameters]]), chosen => {
      const [metric = "", parameter] = [chosen.get("Metric"), chosen.get("Against")];
      return parameter === undefined ? byFamily(study.runs, runs => seedChart(runs, metric))
        : along(metric, parameter);
    }),
    seeds && note(`Each value is the mean of ${seeds.length} seeds, with a whisker from the least to the greatest.`),
  ];
}

/** @param {Results} results */
function sweepsSection({ studies }) {
  const swept = studies.filter(study => study.axes.size > 0);
  /** @param {Study} study */
  function rangeOnChip(study) {
    const [low, high] = rangeOf(movingOnChip(study.runs).map(bytesOnChip));
    return high / low || 0;
  }
  swept.sort((a, b) => rangeOnChip(b) - rangeOnChip(a));
  return swept.length > 0 && [
    note("Where a sweep changes what the protection keeps on trusted chips, the slowdown and each metadata cache are " +
      "also drawn against those bytes. Statistics are of a run's last measured phase."),
    studyGallery(swept, 5, sweepCard),
  ];
}
