// What every saved figure shares: a caption under it, and the way from an SVG to a file.
import { element, shape } from "./dom.js";

export const SMALL_PRINT = { "font-family": "Helvetica, Arial, sans-serif", "font-size": 11, fill: "#555" };
const [MARGIN, CAPTION_LINE, PNG_SCALE] = [16, 16, 3];
// Another program may draw the caption in a somewhat wider font.
const SLACK = 0.94;

function captionLines(text, width) {
  const ruler = document.createElement("canvas").getContext("2d");
  ruler.font = `${SMALL_PRINT["font-size"]}px ${SMALL_PRINT["font-family"]}`;
  const fits = (line) => ruler.measureText(line.trimEnd()).width <= width * SLACK;
  const words = text.replace(/[\s\p{Cc}]+/gu, " ").split(/(?<= )/);
  const lines = [""];
  for (const piece of words.flatMap((word) => (fits(word) ? [word] : Array.from(word)))) {
    if (!fits(lines.at(-1) + piece)) lines.push("");
    lines[lines.length - 1] += piece;
  }
  return lines;
}

// The figure grows to make room, so the caption cannot run into anything.
function addCaption(svg, text) {
  const [width, top] = ["width", "height"].map((name) => parseFloat(svg.getAttribute(name)));
  const lines = captionLines(text, width - 2 * MARGIN);
  const height = top + CAPTION_LINE * (lines.length + 1);
  const written = lines.map((line, index) => shape("text", { x: MARGIN, y: top + CAPTION_LINE * (index + 1) }, line));
  svg.setAttribute("height", height);
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.prepend(shape("desc", {}, lines.join("")), shape("rect", { width, height, fill: "#fff" }));
  svg.append(shape("g", { class: "caption", ...SMALL_PRINT }, written));
}

async function asPng(url) {
  const image = Object.assign(new Image(), { src: url });
  await image.decode();
  const scale = Math.min(PNG_SCALE, 16000 / image.height); // browsers refuse a taller canvas
  const canvas = element("canvas", { width: image.width * scale, height: Math.floor(image.height * scale) });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return URL.createObjectURL(await new Promise((resolve) => canvas.toBlob(resolve)));
}

export async function saveSvg(svg, caption, name, format) {
  addCaption(svg, caption);
  const url = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}`;
  const download = `${name}.${format}`.replace(/[^\p{L}\p{N}.]+/gu, "-");
  element("a", { href: format === "png" ? await asPng(url) : url, download }).click();
}
