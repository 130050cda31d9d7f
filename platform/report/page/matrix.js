// Each attack on each platform, from the runs of scenarios/protection/matrix.lua. Those are named "VICTIM: ATTACK".

/** In the order of the codes that it records, from 1. */
const VERDICTS = [
  { name: "hidden", kind: "hidden", meaning: "no plaintext is found" },
  { name: "detected", kind: "detected", meaning: "the owner gets an integrity error" },
  { name: "succeeded", kind: "succeeded", meaning: "the attacker reads or chooses the data" },
  { name: "succeeded*", kind: "garbled", meaning: "the owner reads noise, with no error" },
];

/** @param {Run} run */
const verdictOf = run => VERDICTS[metricOf(run, "verdict") - 1];

/** @param {Run} run */
const hasVerdict = run => /(^|\/)matrix\.lua$/.test(run.file) && run.scenario.includes(": ") &&
  !isCheck(run) && run.status !== "skipped";

/** @param {Run} run */
const victimOf = run => run.scenario.slice(0, run.scenario.indexOf(": "));

/** @param {Run[]} runs Of one attack on one platform: several if there was a sweep */
function verdictCell(runs) {
  if (runs.length === 0) return absentCell();
  const verdicts = distinct(runs.map(verdictOf));
  const kind = verdicts.length === 1 && verdicts[0]?.kind || "absent";
  return el(`td.${kind}${runs.some(hasFailed) ? ".unexpected" : ""}`,
    verdicts.map(verdict => verdict?.name ?? "no verdict").join(", "));
}

/** @param {Run[]} runs Of one victim */
function matrixCard(runs) {
  const victim = victimOf(runs[0]);
  const platforms = distinct(runs.map(run => run.platform));
  const rows = groupBy(runs, run => run.scenario).map(attack => el("tr",
    el("th", attack[0].scenario.slice(victim.length + 2)),
    platforms.map(platform => verdictCell(attack.filter(run => run.platform === platform)))));
  return card(victim, runs[0].file,
    styled(table("matrix", ["", ...platforms.map(platformLabel)], rows), { columns: platforms.length }));
}

/** @param {Results} results */
function matrixSection({ runs }) {
  const attacks = runs.filter(hasVerdict);
  return attacks.length > 0 && [
    note("Each verdict comes from running the attack on the simulated bytes.",
      attacks.some(hasFailed) && " One in a frame is not what the manual says, and its run failed."),
    el("p.legend.verdicts", VERDICTS.map(({ name, kind, meaning }) => el("span", el(`b.${kind}`, name), meaning))),
    ...groupBy(attacks, victimOf).map(matrixCard),
  ];
}
