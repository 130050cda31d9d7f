// What it takes to get the same results again, and all that each run recorded.

/** @param {Run} run */
function runDetails(run) {
  /** @type {(title: string, pairs: [string, string][]) => Part} */
  const listing = (title, pairs) => pairs.length > 0 && el("div", el("h4", title), pairTable(pairs));
  return [
    run.message && el("pre.message", run.message),
    ...run.notes.map(text => note(text)),
    commandLine(run.command),
    el("div.listings",
      listing("Parameters", [["timing", run.timing], ["seed", String(run.seed)], ...Object.entries(run.parameters)]),
      listing("Metrics", [...run.metrics].map(([name, value]) => [name, String(value ?? "–")]))),
    listing("Firmware", Object.entries(run.firmware)),
  ];
}

/** @type {(title: string, all: [string, string][]) => Part} */
function inputs(title, all) {
  const pairs = groupBy(all.filter(([, value]) => value !== ""), pair => pair).map(([pair]) => pair);
  return pairs.length > 0 && fold(`${title} (${pairs.length})`, () => pairTable(pairs));
}

/** @param {Results} results */
function repeatSection({ version, command, runs }) {
  return [
    note("The same version, inputs and seed give the same results, to the byte."),
    card(`Coffer ${version}`, "",
      commandLine(command),
      inputs("Environment variables", runs.flatMap(run => Object.entries(run.environment))),
      inputs("SHA-256 of the scenarios and traces", runs.map(run => [run.file, run.file_hash])),
      inputs("SHA-256 of their modules", runs.flatMap(run => Object.entries(run.modules))),
      inputs("SHA-256 of the firmware", runs.flatMap(run => Object.entries(run.firmware)))),
    card("Every run", "", gallery(runs, {
      noun: "run", first: 12, textOf: run => `${labelOf(run)} ${run.file} ${run.status}`,
      build: shown => shown.map(run =>
        fold([el(`span.status.${run.status}`, run.status), labelOf(run)], () => runDetails(run))),
    })),
  ];
}
