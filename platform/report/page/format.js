// Numbers as text, and text as numbers.

/** @typedef {(value: number) => string} Format */

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const THREE_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const TWO_PLACES = new Intl.NumberFormat("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });

/** @type {Format} Every digit before the point, and at least three in all. */
const formatNumber = value => (Math.abs(value) >= 100 ? WHOLE : THREE_DIGITS).format(value);

/** @type {Format} */
const formatRatio = value => `${formatNumber(value)}×`;

/** @type {Format} For the top of a bar, where there is room for four letters. */
const formatBrief = value => value >= 0.01 && value < 10 ? TWO_PLACES.format(value) : formatNumber(value);

/** @type {Format} */
const formatShare = value => `${formatNumber(100 * value)}%`;

/**
 * Numbers that are read together get the same places after the point, as in the terminal.
 * @param {number[]} values
 * @returns {Format}
 */
function formatLike(values) {
  if (values.every(value => Number.isInteger(value) || Math.abs(value) >= 1000)) return WHOLE.format;
  return value => (value !== 0 && Math.abs(value) < 0.005 ? THREE_DIGITS : TWO_PLACES).format(value);
}

/**
 * @param {number} step From each unit to the next
 * @param {string[]} units
 * @returns {Format}
 */
function inUnits(step, units) {
  return value => {
    let unit = 0;
    for (; Math.abs(value) >= step - 0.5 && unit < units.length - 1; ++unit) value /= step;
    return value === 0 ? "0" : formatNumber(value) + units[unit];
  };
}

const formatCount = inUnits(1000, ["", "k", "M", "G", "T"]);
const formatTime = inUnits(1000, [" ns", " µs", " ms", " s"]);
const formatBytes = inUnits(1024, [" B", " KiB", " MiB", " GiB", " TiB"]);
const formatRate = inUnits(1000, [" B/s", " kB/s", " MB/s", " GB/s"]);

/**
 * A statistic's name ends in its unit.
 * @param {string} metric
 */
function formatFor(metric) {
  if (metric.endsWith("_ns")) return formatTime;
  if (metric.endsWith("bytes_per_s")) return formatRate;
  return metric.endsWith("_bytes") ? formatBytes : formatNumber;
}

/** @type {(count: number, noun: string) => string} */
const plural = (count, noun) => `${WHOLE.format(count)} ${noun}${count === 1 ? "" : "s"}`;

const UNITS = new Map(Object.entries({
  "": 1, "%": 0.01,
  b: 1, k: 2 ** 10, m: 2 ** 20, g: 2 ** 30, t: 2 ** 40, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30, tib: 2 ** 40,
  kb: 1e3, mb: 1e6, gb: 1e9, tb: 1e12,
  ps: 1e-3, ns: 1, us: 1e3, ms: 1e6, s: 1e9,
  hz: 1, khz: 1e3, mhz: 1e6, ghz: 1e9,
}));

/**
 * The size of a value such as "32KiB" or "1.5GB/s", or NaN for one such as "strict".
 * @param {string} text
 */
function magnitudeOf(text) {
  const [, digits, unit] = /^\s*(-?\d+(?:\.\d+)?) ?([a-z%]*)(?:\/s)?$/.exec(text.toLowerCase()) ?? [];
  return Number(digits) * (UNITS.get(unit) ?? NaN);
}
