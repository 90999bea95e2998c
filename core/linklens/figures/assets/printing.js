// What figures/printing.py runs in a browser with no window. It draws with the scripts of the buttons that save.
import { arrowDrawing, linesInView } from "./arrow_export.js";
import { ArrowView } from "./arrow_view.js";
import { chartDrawing, loadedPlotly } from "./chart_drawing.js";
import { element } from "./dom.js";
import { captioned, penOf, pngOf } from "./saving.js";

/** @import { ArrowPrint, ChartPrint, Print } from "./view_data.d.ts" */

/** @param {ChartPrint} job */
function drawChart({ chart, width }) {
  const plotly = loadedPlotly();
  if (!plotly) throw new Error("Plotly was not loaded.");
  return chartDrawing(plotly, { data: chart.data, layout: chart.layout }, width ?? undefined);
}

/** @param {ArrowPrint} job */
function drawArrows({ data, style, stretch, width }) {
  document.head.append(element("style", {}, style));
  document.body.className = "standalone";
  const view = new ArrowView(document.body);
  // The lines that are in view are then the figure's own, and about as many at either width.
  if (width) view.scroller.style.width = `${width}px`;
  view.show(data);
  const chosen = stretch ? { start: stretch[0], end: stretch[1] } : linesInView(view);
  if (!chosen) throw new Error("The passage has no words.");
  return arrowDrawing(view, chosen, width ?? undefined);
}

/**
 * Leaves the figure alone on a page of its own size, for the browser to print.
 * @param {Element} svg
 * @param {number} millimetres
 * @param {number} tall
 */
function layOutPage(svg, millimetres, tall) {
  const rules = `@page { size: ${millimetres}mm ${tall}mm; margin: 0 } body { margin: 0 }
    svg:only-child { position: absolute; top: 0; left: 0; width: ${millimetres}mm; height: ${tall}mm }`;
  document.head.replaceChildren(element("title", {}, "Linklens figure"), element("style", {}, rules));
  document.body = element("body", {}, svg);
}

/** @param {Blob} blob */
async function asBase64(blob) {
  const reader = new FileReader();
  reader.readAsDataURL(blob);
  await new Promise((resolve) => reader.addEventListener("load", resolve));
  return String(reader.result).split(",")[1];
}

/**
 * Those that no installed font has, and that are drawn as a noncharacter is.
 * @param {string} text
 */
function lackingLetters(text) {
  const canvas = element("canvas", { width: 24, height: 24 });
  const pen = penOf(canvas);
  pen.font = "16px sans-serif";
  /** @param {string} letter */
  const drawn = (letter) => {
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.fillText(letter, 2, 18);
    return canvas.toDataURL();
  };
  const box = drawn("\u{10ffff}");
  return [...new Set(text.match(/\p{L}/gu))].filter((letter) => drawn(letter) === box).join("");
}

/**
 * The file in Base64, or none for a PDF.
 * @param {Print} job
 */
export default async function printFigure({ figure, format, millimetres, hasCaption }) {
  const drawing = "chart" in figure ? await drawChart(figure) : drawArrows(figure);
  const markup = captioned(drawing, hasCaption);
  const [width, height] = ["width", "height"].map((name) => Number(drawing.svg.getAttribute(name)));
  const tall = Math.ceil((millimetres * height) / width);
  const lacking = lackingLetters(drawing.svg.textContent);
  if (format !== "pdf")
    return { lacking, tall, file: await asBase64(format === "png" ? await pngOf(markup) : new Blob([markup])) };
  layOutPage(drawing.svg, millimetres, tall);
  return { lacking, tall };
}
