// Elements. A string is only ever a text node here, so no name in the results can become markup.

/** @typedef {Node | string | false | null | undefined} Part What is not there is left out */
/** @typedef {Part | Part[] | Part[][]} Content */

/**
 * @param {string} selector A tag and its classes: "td.number"
 * @param {...Content} content
 */
function el(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length > 0) element.className = classes.join(" ");
  for (const part of content.flat(2)) if (part) element.append(part);
  return element;
}

/**
 * Sets custom properties, for page.css to use.
 * @param {HTMLElement} element
 * @param {Record<string, string | number>} properties
 */
function styled(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(`--${name}`, String(value));
  return element;
}

/** @type {(id: string, ...content: Content[]) => HTMLElement} */
const linkTo = (id, ...content) => Object.assign(el("a", ...content), { href: `#${id}` });

/** @param {string} text With code between backticks */
function prose(text) {
  const parts = text.split("`");
  return parts.length % 2 === 0 ? [text] : parts.map((part, index) => index % 2 === 1 ? el("code", part) : part);
}

/** @param {string} command One click selects it */
const commandLine = command => command !== "" && el("pre.command", command);

/** @param {string} name */
const platformLabel = name => styled(el("span.platform", name), { colour: colourOf(name) });

/** @param {string} name With its colour, if it is a platform's */
const nameLabel = name => isPlatform(name) ? platformLabel(name) : name;

/**
 * @param {string} kind Its class
 * @param {Content[]} headings
 * @param {HTMLElement[]} rows
 */
function table(kind, headings, rows) {
  const head = headings.length > 0 && el("thead", el("tr", headings.map(heading => el("th", heading))));
  return el("div.scrolls", el(`table.${kind}`, head, el("tbody", rows)));
}

const absentCell = () => el("td.absent", "–");

/** @param {[string, string][]} pairs */
const pairTable = pairs => table("pairs", [], pairs.map(([name, value]) => el("tr", el("th", name), el("td", value))));

/** @type {(title: string, source: string, ...content: Content[]) => HTMLElement} */
const card = (title, source, ...content) =>
  el("article", el("header", el("h3", title), el("span.source", source)), ...content);

/** @param {...Content} content */
const note = (...content) => el("p.note", ...content);
