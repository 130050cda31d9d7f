// For how long each unit worked, and each metadata cache kept accesses waiting.

/** @type {[heading: string, metrics: RegExp][]} */
const TIME_KINDS = [["Busy", /^(\S+)\.busy_ns$/], ["Waiting for a miss in", /^(\S+)\.stall_ns$/]];

/** @param {Run} run */
const hasSpentTime = run =>
  [...run.metrics].some(([name, value]) => Number(value) > 0 && TIME_KINDS.some(([, pattern]) => pattern.test(name)));

/** @param {Run[]} runs */
function timeTable(runs) {
  const valuesOf = (/** @type {string} */ metric) => runs.map(run => metricOf(run, metric));
  const longestOf = (/** @type {string} */ metric) => rangeOf(valuesOf(metric))[1];
  const phases = valuesOf("sim.time_ns");
  const spent = metricNames(runs).filter(name => TIME_KINDS.some(([, pattern]) => pattern.test(name)))
    .filter(name => longestOf(name) > 0).sort((a, b) => longestOf(b) - longestOf(a));
  const [, full] = rangeOf([...phases, ...spent.map(longestOf)]);

  const rows = [barRow("The measured phase", runs, { values: phases, format: formatTime, full })];
  for (const [heading, pattern] of TIME_KINDS) {
    const metrics = spent.filter(name => pattern.test(name));
    if (metrics.length > 0) rows.push(el("tr.heading", Object.assign(el("th", heading), { colSpan: runs.length + 1 })));
    for (const metric of metrics) {
      const values = valuesOf(metric);
      const remark = (/** @type {number} */ column) =>
        phases[column] > 0 && values[column] >= phases[column] / 200 &&
        `${WHOLE.format(100 * values[column] / phases[column])}%`;
      rows.push(barRow(metric.replace(pattern, "$1"), runs, { values, format: formatTime, full, remark }));
    }
  }
  return barTable(runs, rows);
}

/** @param {Results} results */
function timeSection({ studies }) {
  const busy = studies.filter(study => study.runs.some(hasSpentTime));
  return busy.length > 0 && [
    note("These do not add up to the measured phase. Units work at the same time, and each is summed over its parts " +
      "(cores, banks, dies) or over the accesses that waited, so one can pass 100% of the phase. All the bars of a " +
      "table share a scale."),
    studyGallery(busy, 3, study => atEachPoint(study, timeTable)),
  ];
}
