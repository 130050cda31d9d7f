// How it went, with the failures first.

/** @type {(kind: string, section: string, figure: string, caption: string) => HTMLElement} */
const tile = (kind, section, figure, caption) => el(`li.${kind}`, linkTo(section, el("b", figure), caption));

/** @param {Results} results */
function tiles({ runs, figures, claims, changes }) {
  const count = (/** @type {string} */ status) => runs.filter(run => run.status === status).length;
  const simulated = runs.filter(run => !isCheck(run));
  /** @type {(kind: string, section: string, amount: number, noun: string, verb?: string) => Part} */
  const ifAny = (kind, section, amount, noun, verb = "") =>
    amount > 0 && tile(kind, section, formatNumber(amount), `${noun}${amount === 1 ? "" : "s"} ${verb}`);
  return el("ul.tiles",
    ifAny("bad", "summary", count("failed"), "run", "failed"),
    ifAny("bad", "summary", count("error"), "run", "ended in an error"),
    ifAny("bad", "summary", changes.length, "metric", "left the baseline"),
    ifAny("good", "repeat", count("passed"), "run", "passed"),
    ifAny("plain", "repeat", count("skipped"), "run", "skipped"),
    ifAny("plain", "repeat", groupBy(simulated, run => [run.file, run.scenario]).length, "scenario"),
    ifAny("plain", "repeat", distinct(simulated.map(run => run.platform)).length, "platform"),
    figures.length > 0 && tile("plain", "published", medianError(figures),
      `median error of ${plural(errorsOf(figures).length, "published figure")}`),
    claimsByKind(claims).map(([kind, own]) => tile("plain", "claims", countReproduced(own), `${kind} reproduced`)));
}

/** @param {Run} run */
function failure(run) {
  return el("article.failure",
    el("header", el("h3", el(`span.status.${run.status}`, run.status), labelOf(run)), el("span.source", run.file)),
    el("pre.message", run.message),
    commandLine(run.command),
    run.evidence && note("Its logs and state are in ", el("code", run.evidence)));
}

/** @param {Change} change */
function changeRow({ run, metric, old, new: now, tolerance }) {
  const exact = (/** @type {number | null} */ value) =>
    value?.toLocaleString("en", { maximumSignificantDigits: 12 }) ?? "missing";
  const moved = old && now !== null ? `${now > old ? "+" : ""}${formatShare((now - old) / Math.abs(old))}` : "";
  return el("tr", el("th", run), el("th", el("code", metric)),
    el("td", exact(old)), el("td", exact(now)), el("td", el("b", moved)), el("td", tolerance));
}

/** @param {Results} results */
function summarySection(results) {
  const { runs, changes, shard } = results;
  return [
    shard && note(`This is only shard ${shard.number} of ${shard.count}.`),
    tiles(results),
    gallery(runs.filter(hasFailed), {
      noun: "failure", first: 10, textOf: run => `${labelOf(run)} ${run.message}`, build: shown => shown.map(failure),
    }),
    changes.length > 0 && card("Changes from the baseline", "", gallery(changes, {
      noun: "change", first: 20, textOf: change => `${change.run} ${change.metric}`,
      build: shown => table("changes", ["Run", "Metric", "Old", "New", "Change", "Tolerance"], shown.map(changeRow)),
    })),
  ];
}
