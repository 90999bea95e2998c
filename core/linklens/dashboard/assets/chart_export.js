// What every chart gets: taps that land, and buttons that save it.
import { chartDrawing, loadedPlotly } from "../../figures/assets/chart_drawing.js";
import { button, element } from "../../figures/assets/dom.js";
import { saveDrawing } from "../../figures/assets/saving.js";

/** @import { Format } from "../../figures/assets/saving.js" */
/** @import { Mounting } from "./mounting.d.ts" */
/** @import { ChartExportData } from "./payloads.d.ts" */

/**
 * @param {ChartExportData} chart
 * @param {Format} format
 */
async function save({ key, printed }, format) {
  const shown = printed ?? document.querySelector(`.st-key-${key} .js-plotly-plot`);
  const plotly = loadedPlotly();
  // The buttons can be on the page before Streamlit has loaded Plotly and drawn the chart.
  if (!plotly || !shown || !("data" in shown && "layout" in shown)) return;
  await saveDrawing(await chartDrawing(plotly, { data: shown.data, layout: shown.layout }), key, format);
}

/**
 * Plotly selects the point that is hovered over, and a finger hovers over nothing before it taps.
 * @param {PointerEvent} event
 */
function hoverUnderFinger({ pointerType, target, clientX, clientY }) {
  if (pointerType !== "touch" || !(target instanceof Element) || !target.closest(".js-plotly-plot")) return;
  target.dispatchEvent(new MouseEvent("mousemove", { bubbles: true, clientX, clientY }));
}

/** @param {Mounting<ChartExportData>} mounting */
export default function mount({ parentElement, data }) {
  document.addEventListener("pointerdown", hoverUnderFinger, true);
  parentElement.querySelector(".saving")?.remove();
  /** @param {Format} format */
  const saver = (format) =>
    button(format.toUpperCase(), () => save(data, format), { title: "Save this chart for print" });
  parentElement.append(element("div", { class: "saving" }, saver("svg"), saver("png")));
}
