// Starts the arrow view on a page of its own, which figures/arrows.py writes.
import mount from "./arrow_view.js";
import { partOf } from "./dom.js";

/** @import { SystemData, ViewData } from "./view_data.d.ts" */

function startPage() {
  /** @type {ViewData} */
  const data = JSON.parse(partOf(document, "#data").textContent);
  addEventListener("headchange", (event) => {
    const systems = /** @type {CustomEvent<SystemData[]>} */ (event).detail;
    const labels = systems.map((system) => system.label).join(" against ");
    document.title = partOf(document, "h1").textContent = `${data.id}: ${labels}`;
  });
  mount({ parentElement: partOf(document, "#view"), data });
}

startPage();
