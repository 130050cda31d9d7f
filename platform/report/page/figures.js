// The tables that scenarios make with report.table, and their charts.

/** @type {(cell: unknown) => number} */
const numberIn = cell => typeof cell === "number" ? cell : NaN;

/** @param {Figure} figure */
function figureTable({ unit, columns, rows }) {
  return table("numbers", [unit, ...columns.map(nameLabel)], rows.map(({ label, cells }) => {
    const format = formatLike(cells.map(numberIn).filter(Number.isFinite));
    const texts = cells.map(cell => typeof cell === "number" ? format(cell) : cell);
    return el(label.startsWith(" ") ? "tr.aside" : "tr", el("th", nameLabel(label.trim())),
      texts.map(text => text === null ? absentCell() : el("td", text)));
  }));
}

/**
 * Platforms are the series wherever they stand, so that they keep their colours. Failing that, lines run along the
 * quantities, and a group of bars is a row.
 * @param {Figure} figure
 * @param {string[]} labels Of the rows that are plotted
 */
function rowsAreSeries({ chart, columns }, labels) {
  if (columns.some(isPlatform) || labels.some(isPlatform)) return !columns.some(isPlatform);
  const areQuantities = (/** @type {string[]} */ names) => names.every(name => Number.isFinite(magnitudeOf(name)));
  return chart === "lines" && (areQuantities(columns) || !areQuantities(labels));
}

/** @type {Map<string, string[]>} The series of each file's figures that are not platforms. */
const otherSeries = new Map();

/** @type {(name: string, file: string) => string} The same in all the figures of a file. */
function seriesColour(name, file) {
  if (isPlatform(name)) return colourOf(name);
  const known = distinct([...otherSeries.get(file) ?? [], name]);
  otherSeries.set(file, known);
  return spareColour(known.indexOf(name));
}

/**
 * What a figure plots. A row "the paper" that is not plotted itself is marked on the row above it.
 * @param {Figure} figure
 * @returns {{groups: string[], series: Series[]}}
 */
function plottedIn(figure) {
  const rows = figure.rows.flatMap((row, index) => {
    const next = figure.rows[index + 1];
    const paper = next && !next.plotted && next.label.trim() === "the paper" ? next.cells : [];
    const cells = row.cells.map((cell, column) => {
      const published = paper[column];
      return { y: numberIn(cell), published: typeof published === "number" ? published : undefined };
    });
    return row.plotted ? [{ label: row.label.trim(), cells }] : [];
  });
  const labels = rows.map(row => row.label);
  const byRow = rowsAreSeries(figure, labels);
  const [names, groups] = byRow ? [labels, figure.columns] : [figure.columns, labels];
  const series = names.map((name, index) => ({
    name, colour: seriesColour(name, figure.file),
    points: groups.map((_, x) => ({ x, ...byRow ? rows[index].cells[x] : rows[x].cells[index] })),
  }));
  return { groups, series: series.filter(each => each.points.some(point => Number.isFinite(point.y))) };
}

/** @param {Figure} figure */
const sourceOf = ({ file, variant }) => `${file} ${variant}`.trim();

/** @param {Figure} figure */
function figureCard(figure) {
  const { groups, series } = plottedIn(figure);
  const points = series.flatMap(each => each.points);
  const [low, high] = rangeOf(points.map(point => point.y));
  const isRatio = /^times\b/.test(figure.unit);
  const log = low > 0 && high > 30 * low && (isRatio || figure.chart === "lines");
  const reference = isRatio ? 1 : undefined;
  const nanoseconds = /^[num]s$/.test(figure.unit) && magnitudeOf(`1${figure.unit}`);
  /** @type {Format} */
  const format = nanoseconds ? value => formatTime(value * nanoseconds) : formatNumber;
  const y = { format, log, origin: figure.chart === "lines" ? reference : 0 };
  const plot = { title: nanoseconds ? "time" : figure.unit, series, y, reference, keyed: true };

  let chart;
  if (figure.chart === "lines") {
    const x = axisThrough(groups);
    for (const each of series)
      each.points = each.points.map(point => ({ ...point, x: x.places[point.x] })).sort((a, b) => a.x - b.x);
    chart = lineChart({ ...plot, x });
  } else {
    chart = barChart({ ...plot, groups });
  }
  const result = card(figure.title, figure.variant, chart,
    fold(`The numbers, from ${figure.file}`, () => figureTable(figure)));
  result.classList.toggle("wide", figure.chart === "bars" && (points.length > 16 || groups.length > 6));
  return result;
}

/** @param {Figure} figure */
function tableCard(figure) {
  const result = card(figure.title, sourceOf(figure), figureTable(figure));
  result.classList.toggle("wide", figure.columns.length > 4);
  return result;
}

/** @param {Results} results */
function figuresSection({ tables, runs }) {
  const matrices = new Set(runs.filter(hasVerdict).map(run => run.file));
  const figures = tables.filter(figure => !matrices.has(figure.file));
  const isDrawn = (/** @type {Figure} */ figure) => figure.chart !== "" && plottedIn(figure).series.length > 0;
  const textOf = (/** @type {Figure} */ figure) => [figure.title, sourceOf(figure), ...figure.columns].join(" ");
  return figures.length > 0 && [
    gallery(figures.filter(isDrawn),
      { noun: "figure", first: 60, textOf, build: shown => el("div.cards", shown.map(figureCard)) }),
    gallery(figures.filter(figure => !isDrawn(figure)),
      { noun: "table", first: 6, textOf, build: shown => el("div.cards", shown.map(tableCard)) }),
  ];
}
