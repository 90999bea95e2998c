// Buttons that save the chart above them, redrawn dark on white at a set size, whatever the window and the theme.
import { button, element } from "../../figures/assets/dom.js";
import { saveSvg } from "../../figures/assets/saving.js";

const WIDTH = 900;
const AXIS = { gridcolor: "#e3e6ea", zerolinecolor: "#aab1b9", linecolor: "#aab1b9", automargin: true };

async function save({ key, printed }, format) {
  const shown = printed ?? document.querySelector(`.st-key-${key} .js-plotly-plot`);
  const { data, layout } = JSON.parse(JSON.stringify({ data: shown.data, layout: shown.layout }));
  for (const trace of data) delete trace.selectedpoints;
  Object.assign(layout, {
    template: { layout: { xaxis: AXIS, yaxis: AXIS } },
    paper_bgcolor: "#fff",
    plot_bgcolor: "#fff",
    font: { family: "Helvetica, Arial, sans-serif", color: "#1b1f24", size: 13 },
    margin: { ...layout.margin, autoexpand: true, l: layout.margin.l + 10, b: layout.margin.b + 6, r: 20 },
  });
  const url = await window.Plotly.toImage({ data, layout }, { format: "svg", width: WIDTH, height: layout.height });
  const markup = decodeURIComponent(url.slice(url.indexOf(",") + 1));
  await saveSvg(new DOMParser().parseFromString(markup, "image/svg+xml").documentElement, layout.meta.source, key, format);
}

export default function mount({ parentElement, data }) {
  parentElement.querySelector(".saving")?.remove();
  const saver = (format) =>
    button(format.toUpperCase(), () => save(data, format), { title: "Save this chart for print" });
  parentElement.append(element("div", { class: "saving" }, saver("svg"), saver("png")));
}
