// A scenario's own metrics on each platform, as they are and as multiples of the unprotected platform's.

/**
 * The bars of one family. A metric that is ever zero, such as a yes or a no, has no useful ratio.
 * @param {Run} base
 * @param {Run[]} others
 * @param {Map<string, string>} labels
 */
function normalisedChart(base, others, labels) {
  /** @type {(run: Run, metric: string) => number} */
  const ratio = (run, metric) => metricOf(run, metric) / metricOf(base, metric);
  const metrics = [...labels.keys()].filter(metric => metricOf(base, metric) > 0 &&
    !others.some(run => ratio(run, metric) <= 0) && others.some(run => Math.abs(ratio(run, metric) - 1) > 0));
  if (metrics.length * others.length < 2) return null;
  const series = others.map(run => ({
    name: run.platform, colour: colourOf(run.platform),
    points: metrics.map((metric, x) => ({ x, y: ratio(run, metric) })),
  }));
  const log = series.some(each => each.points.some(point => point.y > 15));
  const chart = barChart({
    title: `Times ${base.platform}${log ? ", on a logarithmic scale" : ""}`, series, keyed: true, height: 220,
    groups: metrics.map(metric => labels.get(metric) ?? metric), y: { format: formatNumber, log }, reference: 1,
  });
  chart.classList.toggle("wide", metrics.length > 3 || metrics.length * others.length > 9);
  return chart;
}

/**
 * @param {Run[]} runs Of one family, with its baseline first
 * @param {Map<string, string>} labels
 */
function sideBySide(runs, labels) {
  const [base, ...others] = runs;
  const numbers = el(runs.length > 3 ? "div.wide" : "div",
    barTable(runs, [...labels].map(([metric, label]) => barRow(label, runs, metric))),
    distinct(runs.flatMap(run => run.notes)).map(text => note(text)));
  return el("div.charts.compared", numbers, normalisedChart(base, others, labels));
}

/** @param {Results} results */
function sideBySideSection({ studies }) {
  const measured = studies.filter(study => headlineOf(study).size > 0);
  return measured.length > 0 && [
    note("The bars in a row share a scale. The charts divide each metric by that of the same machine with no " +
      "protection, or with the first that ran, so a taller bar is worse for a time and better for a rate."),
    studyGallery(measured, 6, study => atEachPoint(study, runs => sideBySide(runs, headlineOf(study)))),
  ];
}
