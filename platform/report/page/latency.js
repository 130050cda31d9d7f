// The distribution of the requests' latencies, and its tail.

const LATENCY_KINDS = /** @type {const} */ ([["io", "the drive"], ["mem", "memory"]]);

/** @param {Histogram} histogram */
const requestsIn = histogram => sum(histogram.map(([, count]) => count));

/**
 * Each octave of picoseconds is cut into 16 equal buckets. What took under a nanosecond has no place on the axis.
 * @param {Histogram} [histogram]
 */
const bucketsOf = (histogram = []) => histogram.filter(([upper]) => upper > 1).map(([upper, count]) =>
  ({ lower: upper - 2 ** (Math.ceil(Math.log2(Math.round(1000 * upper))) - 5) / 1000, upper, count }));

/** @param {Run} run */
const bucketCount = run => sum(LATENCY_KINDS.map(([kind]) => bucketsOf(run.latencies[kind]).length));

/**
 * On a logarithmic axis a bucket's area is its count. The tallest is 1.
 * @param {Histogram} histogram
 */
function outlineOf(histogram) {
  const buckets = bucketsOf(histogram);
  const heights = buckets.map(({ lower, upper, count }) => count / Math.log(upper / lower));
  const [, tallest] = rangeOf(heights);
  return buckets.flatMap(({ lower, upper }, index) => {
    const y = heights[index] / tallest;
    return [{ x: lower, y: 0 }, { x: lower, y }, { x: upper, y }, { x: upper, y: 0 }];
  });
}

/**
 * The share of the requests that took at least as long as each latency.
 * @param {Histogram} histogram
 */
function tailOf(histogram) {
  const [buckets, total] = [bucketsOf(histogram), requestsIn(histogram)];
  let left = sum(buckets.map(({ count }) => count));
  return buckets.flatMap(({ lower, upper, count }) => {
    const before = left / total;
    left -= count;
    return [{ x: lower, y: before }, { x: upper, y: Math.max(left, 1) / total }];
  });
}

/**
 * @param {Run[]} all
 * @param {"io" | "mem"} kind
 * @param {string} device
 */
function latencyCharts(all, kind, device) {
  const histogramOf = (/** @type {Run} */ run) => run.latencies[kind] ?? [];
  const runs = all.filter(run => bucketsOf(histogramOf(run)).length > 0);
  if (runs.length === 0) return null;
  const seriesOf = (/** @type {(histogram: Histogram) => Point[]} */ shape) =>
    runs.map(run => ({ name: run.platform, colour: colourOf(run.platform), points: shape(histogramOf(run)) }));
  const tails = seriesOf(tailOf);
  const x = { format: formatTime, log: true, ...logSpan(tails.flatMap(tail => tail.points.map(at => at.x))) };
  const height = Math.max(240, 60 + 30 * runs.length);
  const counts = distinct(rangeOf(runs.map(run => requestsIn(histogramOf(run)))));
  const percentiles = () => barTable(runs, ["mean_ns", "p50_ns", "p99_ns", "p999_ns", "max_ns"].map(name =>
    barRow(USUAL_METRICS.get(name) ?? "longest", runs, `${kind}.${name}`)));
  return el("div",
    el("div.charts",
      ridgeChart(`${counts.map(formatNumber).join(" to ")} requests to ${device}`, seriesOf(outlineOf), x, height),
      lineChart({
        title: "The share that took at least so long", series: tails, x, y: { format: formatShare, log: true, max: 1 },
        dots: false, height,
      })),
    fold("Percentiles", percentiles));
}

/** @param {Results} results */
function latencySection({ studies }) {
  /** @param {Study} study How much there is to see at one point */
  const detailOf = study => sum(study.runs.slice(0, study.platforms.length).map(bucketCount));
  const timed = studies.filter(study => study.runs.some(run => bucketCount(run) > 0));
  timed.sort((a, b) => detailOf(b) - detailOf(a));
  return timed.length > 0 && [
    note("Of each read and write in the measured phase, in 16 buckets to the octave. Each platform's histogram is " +
      "scaled to its own tallest bucket, so look to the right for what is rare."),
    studyGallery(timed, 3, study => atEachPoint(study, runs =>
      LATENCY_KINDS.map(([kind, device]) => latencyCharts(runs, kind, device)))),
  ];
}
