// Small helpers for the browser side. Text only ever enters the page as text nodes.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

/** @typedef {Node | string | number | false | null | undefined} Child One that is false or missing is left out. */
/** @typedef {string | number | boolean | null | undefined} AttributeValue */
/** @typedef {{ [Name in keyof HTMLElementEventMap as `on${Name}`]?: (event: HTMLElementEventMap[Name]) => void }} Listeners */
/** @typedef {Listeners & Record<string, AttributeValue | ((event: never) => void)>} Attributes */

/**
 * @template T
 * @param {T | false | "" | null | undefined} value
 * @returns {value is T}
 */
export const isPresent = (value) => Boolean(value) || value === 0;

/**
 * @template {Element} Filled
 * @param {Filled} node
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children.flat()) {
    if (isPresent(child)) node.append(typeof child === "number" ? String(child) : child);
  }
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export const element = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export const shape = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS(SVG_NAMESPACE, tag), attributes, children);

/**
 * @param {Child | Child[]} label
 * @param {() => void} onclick
 * @param {Attributes} attributes
 */
export const button = (label, onclick, attributes = {}) =>
  element("button", { type: "button", onclick, ...attributes }, label);

/**
 * One that the page is known to have.
 * @param {ParentNode} parent
 * @param {string} selector
 */
export function partOf(parent, selector) {
  const part = parent.querySelector(selector);
  if (!(part instanceof HTMLElement)) throw new Error(`The page has no ${selector}.`);
  return part;
}
