// A site's page of charts. Its words and its links are in the HTML, and work before Plotly has loaded.
import { CHART_FONT, loadedPlotly } from "../../figures/assets/chart_drawing.js";
import mountChartExport from "../../figures/assets/chart_export.js";
import { element, partOf } from "../../figures/assets/dom.js";
import { MOVES } from "../../figures/assets/head_links.js";
import { loadScript } from "./loading.js";
import { carryTheViewAlong, closeMenusInTime, styledRoot } from "./page_parts.js";

/** @typedef {{ x: number, y: number, customdata?: unknown }} Point */
/** @typedef {Element & { data?: unknown, on(name: string, listener: (event: { points: Point[] }) => void): void }} Plot */
/**
 * @typedef {object} DrawingPlotly
 * @property {(plot: Plot, data: unknown, layout: object, config: object) => Promise<void>} react
 * @property {{ hover(plot: Plot, points: object[]): void, unhover(plot: Plot): void }} Fx
 */

const SEE_THROUGH = "rgba(0,0,0,0)";
const GRID = { gridcolor: "#8883", zerolinecolor: "#8888", linecolor: "#8888" };
const CELL_TARGETS = 1; // the trace of figures/head_grid.py that has a point for each head

const drawingPlotly = () => /** @type {DrawingPlotly | undefined} */ (/** @type {unknown} */ (loadedPlotly()));

function pageTemplate() {
  const { color, backgroundColor } = getComputedStyle(document.body);
  const font = { color, family: CHART_FONT, size: 12 };
  const hoverlabel = { bgcolor: backgroundColor, bordercolor: "#888", font };
  return {
    layout: { font, hoverlabel, paper_bgcolor: SEE_THROUGH, plot_bgcolor: SEE_THROUGH, xaxis: GRID, yaxis: GRID },
  };
}

/**
 * A heatmap's point lies on its head, and any other names it.
 * @param {Point} point
 */
function headOf({ x, y, customdata }) {
  if (typeof customdata === "string") return customdata;
  return customdata === undefined ? undefined : `${Math.round(x)}.${Math.round(y)}`;
}

/**
 * Again whenever its width or the theme changes. One in a fold has no width until that is opened.
 * @param {HTMLElement} figure
 * @param {Plot} plot
 * @param {DrawingPlotly} plotly
 */
function keepDrawn(figure, plot, plotly) {
  async function draw() {
    if (!plot.clientWidth) return;
    const isFirst = !plot.data;
    const { data, layout } = JSON.parse(partOf(figure, "script").textContent);
    const fitted = { ...layout, width: plot.clientWidth, template: pageTemplate() };
    await plotly.react(plot, data, fitted, { displayModeBar: false });
    const { leads } = figure.dataset;
    if (!isFirst || !leads) return;
    plot.on("plotly_click", ({ points }) => {
      const head = headOf(points[0]);
      if (head) location.assign(leads + head);
    });
  }
  new ResizeObserver(draw).observe(plot);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
}

/**
 * The links over a heatmap are one stop for Tab, and show the chart's own reading of their cell.
 * @param {HTMLElement} grid
 * @param {Plot} plot
 */
function enliven(grid, plot) {
  const perLayer = Number(grid.style.getPropertyValue("--heads"));
  /** @param {Event} event */
  const placeOf = ({ target }) => (target instanceof HTMLElement ? target.dataset.head?.split(".").map(Number) : null);
  /** @param {Event} event */
  const read = (event) => {
    const place = placeOf(event);
    if (!place || !plot.data) return;
    drawingPlotly()?.Fx.hover(plot, [{ curveNumber: CELL_TARGETS, pointNumber: place[0] * perLayer + place[1] }]);
  };
  const stopReading = () => plot.data && drawingPlotly()?.Fx.unhover(plot);
  grid.addEventListener("pointerover", read);
  grid.addEventListener("focusin", read);
  grid.addEventListener("pointerleave", stopReading);
  grid.addEventListener("focusout", stopReading);
  grid.addEventListener("keydown", (event) => {
    const [move, place] = [MOVES[event.key], placeOf(event)];
    if (!move || !place || !event.key.startsWith("Arrow") || event.altKey || event.metaKey) return;
    event.preventDefault();
    const next = grid.querySelector(`[data-head="${place[0] + move[0]}.${place[1] + move[1]}"]`);
    if (!(next instanceof HTMLElement)) return;
    partOf(grid, '[tabindex="0"]').tabIndex = -1;
    next.tabIndex = 0;
    next.focus();
  });
}

/** Each slice has a heatmap page of its own, which the address and the page's links then agree with. */
function followTheSlice() {
  const { slice, files } = /** @type {HTMLElement | null} */ (document.querySelector("[data-files]"))?.dataset ?? {};
  if (!slice || !files) return;
  const url = new URL(location.href);
  const asked = new Map(Object.entries(JSON.parse(files))).get(url.searchParams.get("slice") ?? "");
  if (slice === "all") {
    if (asked) location.replace(asked + url.search);
    return;
  }
  url.searchParams.set("slice", slice);
  history.replaceState(history.state, "", url);
}

/** @param {string} savingStyle */
export default function start(savingStyle) {
  closeMenusInTime();
  followTheSlice();
  carryTheViewAlong();
  const figures = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".chart")]);
  const loading = loadScript("plotly.min.js");
  for (const figure of figures) {
    const name = figure.dataset.name ?? "";
    const holder = `#chart-${name}`;
    const plot = /** @type {Plot} */ (/** @type {Element} */ (partOf(figure, `${holder} > div`)));
    const grid = figure.querySelector(".grid");
    if (grid instanceof HTMLElement) enliven(grid, plot);
    const parentElement = styledRoot(figure.appendChild(element("div")), savingStyle);
    mountChartExport({ parentElement, data: { name, holder, printed: null } });
    loading.then(
      () => keepDrawn(figure, plot, /** @type {DrawingPlotly} */ (drawingPlotly())),
      (fault) => figure.append(element("p", { class: "doubt-about" }, fault.message)),
    );
  }
}
