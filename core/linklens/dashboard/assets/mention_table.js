// A table of mentions. Choosing a row selects its mention in the arrow view, and scrolls there.
import { element } from "../../figures/assets/dom.js";

/** @import { Mounting } from "./mounting.d.ts" */
/** @import { MentionRow, MentionTableData } from "./payloads.d.ts" */

/** @param {number} mention */
function show(mention) {
  const hosts = [...document.querySelectorAll(".st-key-editor *")];
  const found = hosts.map((host) => host.shadowRoot?.querySelector(`[data-mention="${mention}"]`)).find(Boolean);
  if (!(found instanceof HTMLElement)) return;
  document.getSelection()?.removeAllRanges();
  if (found.getAttribute("aria-pressed") !== "true") found.click();
  found.scrollIntoView({ block: "center" });
}

/** @param {MentionRow} row */
function tableRow({ mention, before, text, after, entity, confidence, start }) {
  return element(
    "tr",
    { onclick: () => show(mention) },
    element("td", { dir: "auto" }, before, element("button", { type: "button" }, text), after),
    element("td", { dir: "auto" }, entity),
    element("td", { class: "number" }, confidence),
    element("td", { class: "number" }, start),
  );
}

/** @param {Mounting<MentionTableData, { table: HTMLElement }>} mounting */
export default function mount({ parentElement, data }) {
  const table = (parentElement.table ??= element("div", { class: "ll-table long ll-mentions" }));
  const titles = element(
    "tr",
    {},
    element("th", {}, "Mention"),
    element("th", {}, "Entity"),
    element("th", { class: "number" }, "Confidence"),
    element("th", { class: "number" }, "Start"),
  );
  table.replaceChildren(
    element("table", {}, element("thead", {}, titles), element("tbody", {}, data.rows.map(tableRow))),
  );
  if (!table.isConnected) parentElement.append(table);
}
