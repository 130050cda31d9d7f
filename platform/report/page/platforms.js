// Each platform's colour, and what it is measured against.

/**
 * The platforms of a family are one machine with different protection, and the first has none. Those are grey, the
 * papers' own schemes are blue or green, and what the papers compare them with is warm.
 */
const FAMILIES = [
  { "ssd-plain": "#a9b1bb", "ssd-encrypted": "#e8963a", "fessd": "#2272b9" },
  {
    "nvme-plain": "#7b8592", "nvme-crypt": "#e9c04f", "nvme-crypt-integrity": "#c9503c",
    "dshield": "#86cdb6", "dshield-hyb": "#2fa08d", "dshield-pro": "#135f5c",
  },
  {
    "nvm-plain": "#9aa2ad", "nvm-smac": "#d9bd57", "nvm-bmt": "#b23432", "nvm-plp": "#ef8d5b", "nvm-triad": "#d97fa8",
    "nvm-promt": "#8d6a4b", "nvm-sbmf": "#9aa84f", "imiv-serial": "#7fb8e3", "imiv": "#1a5596",
  },
  { "dax-plain": "#a2a9b1", "dax-memcrypt": "#e2ad3f", "dax-swcrypt": "#cf5f38", "fsencr": "#148a9c" },
  { "pmo-plain": "#939ca6", "pmo-wed": "#d6703f", "loapp-bp": "#8cc47e", "loapp-sp": "#2e7d46" },
  { "full": "#6b449b" },
].map(family => new Map(Object.entries(family)));

const SPARE_COLOURS = [
  "#44546f", "#b08bc9", "#c9a45e", "#5bb8c9", "#a34a6e", "#6f7fd8", "#77772e", "#e59a9a", "#a8c7a0", "#5a3a2e",
  "#b9c6e8", "#c43fa0",
];

const platformColours = new Map(FAMILIES.flatMap(family => [...family]));

/** @param {number} index Of a series that is not a platform */
const spareColour = index => SPARE_COLOURS[index % SPARE_COLOURS.length];

/** @param {string} name */
const isPlatform = name => platformColours.has(name);

/** @param {string} platform */
const isUnprotected = platform => platform.endsWith("-plain");

/**
 * Gives a colour to each platform that was built with the SDK.
 * @param {string[]} platforms
 */
function adoptPlatforms(platforms) {
  platforms.filter(name => !isPlatform(name)).forEach((name, index) => platformColours.set(name, spareColour(index)));
}

/** @param {string} platform */
const colourOf = platform => platformColours.get(platform) ?? spareColour(0);

/**
 * The first of its family that ran, which is the unprotected one if that did. For a stranger, the first that ran.
 * @param {string} platform
 * @param {string[]} present
 */
function baseOf(platform, present) {
  const family = FAMILIES.find(each => each.has(platform));
  return [...family?.keys() ?? []].find(name => present.includes(name)) ?? present[0];
}
