// Each platform's colour, and what it is measured against.

/** No protection is grey, the papers' own schemes are blue or green, and what they are compared with is warm. */
const STOCK_COLOURS = [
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
].flatMap(family => Object.entries(family));

const SPARE_COLOURS = [
  "#44546f", "#b08bc9", "#c9a45e", "#5bb8c9", "#a34a6e", "#6f7fd8", "#77772e", "#e59a9a", "#a8c7a0", "#5a3a2e",
  "#b9c6e8", "#c43fa0",
];

const platformColours = new Map(STOCK_COLOURS);

/** @type {Map<string, string>} The platforms of a family are one machine, and its name is that of their baseline. */
const platformFamilies = new Map();

/** @param {number} index Of a series that is not a platform */
const spareColour = index => SPARE_COLOURS[index % SPARE_COLOURS.length];

/** @param {string} name */
const isPlatform = name => platformColours.has(name);

/** @param {string} platform */
const isUnprotected = platform => platformFamilies.get(platform) === platform;

/** @param {string} platform One with no family is a machine of its own */
const machineOf = platform => platformFamilies.get(platform) || platform;

/**
 * Learns each platform's family, and gives a colour to each that was built with the SDK.
 * @param {Run[]} runs
 */
function adoptPlatforms(runs) {
  for (const run of runs) platformFamilies.set(run.platform, run.family);
  [...platformFamilies.keys()].filter(name => !isPlatform(name))
    .forEach((name, index) => platformColours.set(name, spareColour(index)));
}

/** @param {string} platform */
const colourOf = platform => platformColours.get(platform) ?? spareColour(0);

/**
 * The unprotected platform of its family if that ran, or else the first of the family that did.
 * @param {string} platform
 * @param {string[]} present
 */
function baseOf(platform, present) {
  const family = present.filter(name => machineOf(name) === machineOf(platform));
  return family.find(isUnprotected) ?? family[0];
}
