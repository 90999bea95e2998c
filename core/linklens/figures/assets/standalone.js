// Starts the arrow view on a page of its own, which figures/arrows.py writes.
import mount from "./arrow_view.js";

/** @import { SystemData, ViewData } from "./view_data.d.ts" */

/** @param {string} selector */
function partOfPage(selector) {
  const part = document.querySelector(selector);
  if (!part) throw new Error(`The page has no ${selector}.`);
  return part;
}

function startPage() {
  /** @type {ViewData} */
  const data = JSON.parse(partOfPage("#data").textContent);
  addEventListener("headchange", (event) => {
    const systems = /** @type {CustomEvent<SystemData[]>} */ (event).detail;
    const labels = systems.map((system) => system.label).join(" against ");
    document.title = partOfPage("h1").textContent = `${data.id}: ${labels}`;
  });
  mount({ parentElement: partOfPage("#view"), data });
}

startPage();
