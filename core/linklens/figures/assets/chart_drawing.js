// A Plotly chart redrawn for print: dark on white at a set width, whatever the window and the theme.

/** @import { Drawing } from "./saving.js" */

/**
 * The parts of a Plotly figure that are used here. figures/charts.py gives every figure its layout.
 * @typedef {object} Chart
 * @property {{ selectedpoints?: number[] }[]} data
 * @property {{ height: number, margin: { l: number, r: number, b: number }, meta: { source: string } }} layout
 */
/** @typedef {{ toImage(chart: Chart, options: { format: "svg", width: number, height: number }): Promise<string> }} Plotly */

export const CHART_FONT = "Helvetica, Arial, sans-serif";
const CHART_WIDTH = 900;
const AXIS = { gridcolor: "#e3e6ea", zerolinecolor: "#aab1b9", linecolor: "#aab1b9", automargin: true };

export const loadedPlotly = () => /** @type {Window & { Plotly?: Plotly }} */ (window).Plotly;

/**
 * @param {Plotly} plotly
 * @param {{ data: unknown, layout: unknown }} chart
 * @returns {Promise<Drawing>}
 */
export async function chartDrawing(plotly, chart, width = CHART_WIDTH) {
  /** @type {Chart} */
  const { data, layout } = JSON.parse(JSON.stringify({ data: chart.data, layout: chart.layout }));
  for (const trace of data) delete trace.selectedpoints;
  Object.assign(layout, {
    template: { layout: { xaxis: AXIS, yaxis: AXIS } },
    paper_bgcolor: "#fff",
    plot_bgcolor: "#fff",
    font: { family: CHART_FONT, color: "#1b1f24", size: 13 },
    margin: {
      ...layout.margin,
      autoexpand: true,
      l: layout.margin.l + 10,
      b: layout.margin.b + 6,
      r: layout.margin.r + 10,
    },
  });
  const url = await plotly.toImage({ data, layout }, { format: "svg", width, height: layout.height });
  const markup = decodeURIComponent(url.slice(url.indexOf(",") + 1));
  return { svg: new DOMParser().parseFromString(markup, "image/svg+xml").documentElement, caption: layout.meta.source };
}
