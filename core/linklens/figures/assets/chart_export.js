// What every chart gets: taps that land, and buttons that save it.
import { chartDrawing, loadedPlotly } from "./chart_drawing.js";
import { button, element } from "./dom.js";
import { saveDrawing } from "./saving.js";

/** @import { Format } from "./saving.js" */
/** @import { ChartExportData } from "./view_data.d.ts" */

/**
 * @param {ChartExportData} chart
 * @param {Format} format
 */
async function save({ name, holder, printed }, format) {
  const shown = printed ?? document.querySelector(`${holder} .js-plotly-plot`);
  const plotly = loadedPlotly();
  // The buttons can be on the page before Plotly has loaded and drawn the chart.
  if (!plotly || !shown || !("data" in shown && "layout" in shown)) return;
  await saveDrawing(await chartDrawing(plotly, { data: shown.data, layout: shown.layout }), name, format);
}

/**
 * Plotly selects the point that is hovered over, and a finger hovers over nothing before it taps.
 * @param {PointerEvent} event
 */
function hoverUnderFinger({ pointerType, target, clientX, clientY }) {
  if (pointerType !== "touch" || !(target instanceof Element) || !target.closest(".js-plotly-plot")) return;
  target.dispatchEvent(new MouseEvent("mousemove", { bubbles: true, clientX, clientY }));
}

/** @param {{ data: ChartExportData, parentElement: ParentNode }} mounting */
export default function mountChartExport({ parentElement, data }) {
  document.addEventListener("pointerdown", hoverUnderFinger, true);
  parentElement.querySelector(".saving")?.remove();
  /** @param {Format} format */
  const saver = (format) =>
    button(format.toUpperCase(), () => save(data, format), { title: "Save this chart for print" });
  parentElement.append(element("div", { class: "saving" }, saver("svg"), saver("png")));
}
