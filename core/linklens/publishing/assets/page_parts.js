// What both kinds of page need: menus that close, links that keep the view, styled parts, and sentences with blanks.
import { element } from "../../figures/assets/dom.js";

const CARRIED = ["head", "slice", "passage"];

export function closeMenusInTime() {
  const open = () => /** @type {HTMLDetailsElement[]} */ ([...document.querySelectorAll(".menu[open]")]);
  /** @param {Event} event */
  const closeOthers = (event) => open().forEach((menu) => (menu.open = event.composedPath().includes(menu)));
  addEventListener("pointerdown", closeOthers);
  addEventListener("focusin", closeOthers);
  addEventListener("pageshow", closeOthers);
  addEventListener("keydown", ({ key }) => {
    for (const menu of key === "Escape" ? open() : []) {
      menu.open = false;
      menu.querySelector("summary")?.focus();
    }
  });
}

/** A page that has no use for them passes them on, so that the passage is found again as it was left. */
export function carryTheViewAlong() {
  /** @param {Event} event */
  const carry = ({ target }) => {
    if (!(target instanceof HTMLAnchorElement) || !target.matches(".of-run")) return;
    const held = [...new URLSearchParams(location.search)].filter(([name]) => CARRIED.includes(name));
    target.search = String(new URLSearchParams(held));
  };
  for (const name of ["pointerdown", "focusin", "click"]) addEventListener(name, carry);
}

/**
 * As the dashboard mounts a component.
 * @param {Element} host
 * @param {string} style
 */
export function styledRoot(host, style) {
  const root = host.attachShadow({ mode: "open" });
  root.append(element("style", {}, style));
  return root;
}

/**
 * @param {string} form
 * @param {Record<string, string | number>} values
 */
export const filled = (form, values) => form.replace(/\{(\w+)\}/g, (_, name) => values[name].toLocaleString("en"));

/**
 * The form is Linklens's own HTML, and the values go in as text.
 * @param {string} form
 * @param {Record<string, string | number>} values
 */
export function filledMarkup(form, values) {
  const { content } = Object.assign(element("template"), { innerHTML: form });
  const texts = document.createTreeWalker(content, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) texts.currentNode.textContent = filled(texts.currentNode.textContent ?? "", values);
  return content;
}
