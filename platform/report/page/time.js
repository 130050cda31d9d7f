// For how long each unit worked, and each metadata cache kept accesses waiting.

/** @type {[heading: string, metrics: RegExp][]} */
const TIME_KINDS = [["Busy", /^(\S+)\.busy_ns$/], ["Waiting for a miss in", /^(\S+)\.stall_ns$/]];

/** A smaller share of the measured phase is folded away. */
const SLIGHT = 0.01;

/** @param {string} metric */
const isTimeSpent = metric => TIME_KINDS.some(([, pattern]) => pattern.test(metric));

/** @param {Run} run */
const hasSpentTime = run => [...run.metrics].some(([name, value]) => Number(value) > 0 && isTimeSpent(name));

/** @type {(run: Run, metric: string) => number} */
const shareOfPhase = (run, metric) => metricOf(run, metric) / metricOf(run, "sim.time_ns");

/**
 * @param {Run[]} runs
 * @param {string[]} metrics
 */
function timeRows(runs, metrics) {
  /** @type {(run: Run, metric: string) => HTMLElement} */
  function cell(run, metric) {
    const [time, share] = [metricOf(run, metric), shareOfPhase(run, metric)];
    const percent = Number.isFinite(share) && share >= SLIGHT && el("small", `${Math.round(100 * share)}%`);
    return Number.isFinite(time) ? barCell(run, share, formatTime(time), percent) : absentCell();
  }
  return TIME_KINDS.flatMap(([heading, pattern]) => {
    const rows = metrics.filter(metric => pattern.test(metric))
      .map(metric => el("tr", el("th", metric.replace(pattern, "$1")), runs.map(run => cell(run, metric))));
    const head = el("tr.heading", Object.assign(el("th", heading), { colSpan: runs.length + 1 }));
    return rows.length > 0 ? [head, ...rows] : [];
  });
}

/** @param {Run[]} runs */
function timeTables(runs) {
  const mostOf = (/** @type {string} */ metric) => rangeOf(runs.map(run => shareOfPhase(run, metric)))[1];
  const spent = metricNames(runs).filter(name => isTimeSpent(name) && mostOf(name) > 0);
  spent.sort((a, b) => mostOf(b) - mostOf(a));
  const [major, minor] = [spent.filter(name => mostOf(name) >= SLIGHT), spent.filter(name => mostOf(name) < SLIGHT)];
  return [
    barTable(runs, [barRow("The measured phase", runs, "sim.time_ns"), ...timeRows(runs, major)]),
    minor.length > 0 &&
      fold(`${minor.length} more, under ${formatShare(SLIGHT)}`, () => barTable(runs, timeRows(runs, minor))),
  ];
}

/** @param {Results} results */
function timeSection({ studies }) {
  const busy = studies.filter(study => study.runs.some(hasSpentTime));
  return busy.length > 0 && [
    note("Each bar is a share of its platform's measured phase. They do not add up: units work at the same time, and " +
      "each is summed over its parts (cores, banks, dies) or over the accesses that waited, so one can pass 100%."),
    studyGallery(busy, 3, study => atEachPoint(study, timeTables)),
  ];
}
