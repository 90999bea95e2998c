// Buttons that save the chart above them, redrawn dark on white with its source underneath.
import { button, download, element, wrapWords } from "../../figures/assets/dom.js";

const WIDTH = 900;
const INK = "#1b1f24";

const asText = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll("$", "&#36;");

async function save(data, format) {
  const chart = document.querySelector(`.st-key-${data.key} .js-plotly-plot`);
  const layout = JSON.parse(JSON.stringify(chart.layout));
  const lines = wrapWords(data.source, 160).map(asText);
  const below = chart._fullLayout._size.b;
  const axis = { gridcolor: "#e3e6ea", zerolinecolor: "#aab1b9", linecolor: "#aab1b9", automargin: true };
  Object.assign(layout, {
    template: { layout: { xaxis: axis, yaxis: axis } },
    paper_bgcolor: "#fff",
    plot_bgcolor: "#fff",
    font: { family: "Helvetica, Arial, sans-serif", color: INK, size: 13 },
    margin: { ...layout.margin, autoexpand: true, r: 20, b: below + 20 + 14 * lines.length },
    annotations: [
      ...(layout.annotations ?? []),
      {
        text: lines.join("<br>"),
        xref: "paper",
        yref: "paper",
        x: 0,
        y: 0,
        yshift: -below - 8,
        xanchor: "left",
        yanchor: "top",
        align: "left",
        showarrow: false,
        font: { size: 10, color: "#555" },
      },
    ],
  });
  const traces = JSON.parse(JSON.stringify(chart.data));
  const size = {
    width: WIDTH,
    height: chart._fullLayout.height + 20 + 14 * lines.length,
    scale: format === "png" ? 3 : 1,
  };
  download(await window.Plotly.toImage({ data: traces, layout }, { format, ...size }), `${data.key}.${format}`);
}

export default function mount({ parentElement, data }) {
  parentElement.querySelector(".saving")?.remove();
  const saver = (format) =>
    button(format.toUpperCase(), () => save(data, format), { title: "Save this chart for print" });
  parentElement.append(element("div", { class: "saving" }, saver("svg"), saver("png")));
}
