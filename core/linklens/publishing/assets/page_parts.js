// What both kinds of page need: menus that close, parts with a style of their own, and sentences with blanks.
import { element } from "../../figures/assets/dom.js";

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
