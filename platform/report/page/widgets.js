// What keeps the page small when the results are large: nothing is built until it is asked for.

/**
 * @param {Content} summary
 * @param {() => Content} build
 */
function fold(summary, build) {
  const details = el("details", el("summary", summary));
  details.addEventListener("toggle", () => details.append(el("div", build())), { once: true });
  return details;
}

/**
 * Shows the first few items, with a filter and a button for the others.
 * @template T
 * @param {T[]} items
 * @param {object} how
 * @param {string} how.noun
 * @param {number} how.first
 * @param {(item: T) => string} how.textOf What the filter searches
 * @param {(items: T[]) => Content} how.build
 */
function gallery(items, { noun, first, textOf, build }) {
  if (items.length <= first) return items.length > 0 && el("div", build(items));
  const filter = Object.assign(document.createElement("input"),
    { type: "search", placeholder: `Filter ${plural(items.length, noun)}`, ariaLabel: `Filter the ${noun}s` });
  const [shown, count, more] = [el("div"), el("span"), el("button", "Show more")];
  let limit = first;

  function refresh() {
    const words = filter.value.toLowerCase().split(" ");
    const found = items.filter(item => words.every(word => textOf(item).toLowerCase().includes(word)));
    shown.replaceChildren(el("div", build(found.slice(0, limit))));
    count.textContent = `${formatNumber(Math.min(limit, found.length))} of ${plural(found.length, noun)}`;
    more.hidden = limit >= found.length;
    releaseCharts();
  }
  filter.addEventListener("input", () => { limit = first; refresh(); });
  more.addEventListener("click", () => { limit += Math.max(limit, 10); refresh(); });
  refresh();
  return el("div", filter, shown, el("p.more", count, more));
}

/**
 * A menu for each choice that has several values, over what `build` makes of those that are chosen.
 * @param {Map<string, string[]>} choices
 * @param {(chosen: Map<string, string>) => Content} build
 */
function chooser(choices, build) {
  const chosen = new Map([...choices].map(([name, values]) => [name, values[0]]));
  const shown = el("div", build(chosen));
  const menus = [...choices].filter(([, values]) => values.length > 1).map(([name, values]) => {
    const menu = document.createElement("select");
    for (const value of values) menu.add(new Option(value));
    menu.addEventListener("change", () => {
      chosen.set(name, values[menu.selectedIndex]);
      shown.replaceChildren(el("div", build(chosen)));
      releaseCharts();
    });
    return el("label", name, menu);
  });
  return el("div.chooser", menus.length > 0 && el("div.menus", menus), shown);
}

/**
 * A card for each study.
 * @param {Study[]} studies
 * @param {number} first
 * @param {(study: Study) => Content} build
 */
function studyGallery(studies, first, build) {
  return gallery(studies, {
    noun: "scenario", first,
    textOf: study => [study.name, study.file, ...study.platforms].join(" "),
    build: shown => shown.map(study => card(study.name, `${study.file} · ${timingsOf(study)}`, build(study))),
  });
}

/** @param {Study} study */
const timingsOf = study => distinct(study.runs.map(run => run.timing)).join(", ");

/**
 * Each family is another machine, so it is shown apart, with its baseline first.
 * @param {Run[]} runs
 * @param {(runs: Run[]) => Content} build
 */
function byFamily(runs, build) {
  const families = groupBy(runs, run => machineOf(run.platform));
  return el("div", families.map(own => {
    const [plain, others] = [true, false].map(wanted => own.filter(run => isUnprotected(run.platform) === wanted));
    const baseline = own[0].family;
    const caption = baseline ? `Baseline: ${baseline}${plain.length > 0 ? "" : " (not shown)"}` : "No baseline";
    return el("div", families.length > 1 && el("h4.family", caption), build([...plain, ...others]));
  }));
}

/**
 * Shows one point of a study's sweep at a time.
 * @param {Study} study
 * @param {(runs: Run[]) => Content} build Is given one run of each platform of a family
 */
function atEachPoint(study, build) {
  return chooser(study.axes, point => {
    const runs = runsAt(study.runs, point);
    return runs.length > 0 ? byFamily(runs, build) : note("No run passed at this point.");
  });
}

/**
 * A cell with a bar in a platform's colour.
 * @param {Run} run
 * @param {number} share Of the cell that the bar fills. Past 1 it ends in a point.
 * @param {...Content} content
 */
function barCell(run, share, ...content) {
  const bar = styled(el(share > 1.005 ? "i.beyond" : "i"), { colour: colourOf(run.platform), share });
  return el("td", el("div", ...content), share > 0 && bar);
}

/**
 * One metric of each run, with bars if they differ.
 * @param {string} label
 * @param {Run[]} runs
 * @param {string} metric
 */
function barRow(label, runs, metric) {
  const values = runs.map(run => metricOf(run, metric));
  const format = formatFor(metric) === formatNumber ? formatLike(values.filter(Number.isFinite)) : formatFor(metric);
  const full = varies(values) ? rangeOf(values)[1] : NaN;
  return el("tr", el("th", label), values.map((value, column) =>
    Number.isFinite(value) ? barCell(runs[column], Math.max(0, value) / full, format(value)) : absentCell()));
}

/** @type {(runs: Run[], rows: HTMLElement[]) => HTMLElement} */
const barTable = (runs, rows) =>
  styled(table("bars", ["", ...runs.map(run => platformLabel(run.platform))], rows), { columns: runs.length });
