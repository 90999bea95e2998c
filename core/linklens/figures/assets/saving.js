// What every saved figure shares: a caption under it, and the way from an SVG to a file.
import { element, shape } from "./dom.js";

/** @typedef {"svg" | "png"} Format */
/** @typedef {{ svg: Element, caption: string }} Drawing */

export const SMALL_PRINT = { "font-family": "Helvetica, Arial, sans-serif", "font-size": 11, fill: "#555" };
const MARGIN = 16;
const CAPTION_LINE = 16;
const PNG_SCALE = 3;
// Another program may draw the caption in a somewhat wider font.
const SLACK = 0.94;

/** @param {HTMLCanvasElement} canvas */
export function penOf(canvas) {
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("The browser has no canvas to draw on.");
  return pen;
}

/**
 * @param {string} text
 * @param {number} width
 */
function captionLines(text, width) {
  const ruler = penOf(element("canvas"));
  ruler.font = `${SMALL_PRINT["font-size"]}px ${SMALL_PRINT["font-family"]}`;
  /** @param {string} line */
  const fits = (line) => ruler.measureText(line.trimEnd()).width <= width * SLACK;
  const words = text.replace(/[\s\p{Cc}]+/gu, " ").split(/(?<= )/);
  const lines = [""];
  for (const piece of words.flatMap((word) => (fits(word) ? [word] : Array.from(word)))) {
    if (!fits(lines.at(-1) + piece)) lines.push("");
    lines[lines.length - 1] += piece;
  }
  return lines;
}

/**
 * The figure grows to make room, so the caption cannot run into anything.
 * @param {Element} svg
 * @param {string} text
 * @param {boolean} isShown
 */
function addCaption(svg, text, isShown) {
  const [width, top] = ["width", "height"].map((name) => parseFloat(svg.getAttribute(name) ?? ""));
  const lines = captionLines(text, width - 2 * MARGIN);
  const shown = isShown ? lines : [];
  const height = top + CAPTION_LINE * (isShown ? lines.length + 1 : 0.5);
  const written = shown.map((line, index) => shape("text", { x: MARGIN, y: top + CAPTION_LINE * (index + 1) }, line));
  svg.setAttribute("height", String(height));
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.prepend(shape("desc", {}, lines.join("")), shape("rect", { width, height, fill: "#fff" }));
  svg.append(shape("g", { class: "caption", ...SMALL_PRINT }, written));
}

/** @param {Drawing} drawing */
export function captioned({ svg, caption }, isShown = true) {
  addCaption(svg, caption, isShown);
  return new XMLSerializer().serializeToString(svg);
}

/** @param {string} markup */
const svgUrl = (markup) => `data:image/svg+xml;charset=utf-8,${encodeURIComponent(markup)}`;

/** @param {string} markup */
export async function pngOf(markup) {
  const image = Object.assign(new Image(), { src: svgUrl(markup) });
  await image.decode();
  const scale = Math.min(PNG_SCALE, 16000 / image.height); // browsers refuse a taller canvas
  const canvas = element("canvas", { width: image.width * scale, height: Math.floor(image.height * scale) });
  penOf(canvas).drawImage(image, 0, 0, canvas.width, canvas.height);
  /** @type {Blob | null} */
  const png = await new Promise((resolve) => canvas.toBlob(resolve));
  if (!png) throw new Error("The browser could not make a PNG of this size.");
  return png;
}

/**
 * @param {Drawing} drawing
 * @param {string} name
 * @param {Format} format
 */
export async function saveDrawing(drawing, name, format) {
  const markup = captioned(drawing);
  const download = `${name}.${format}`.replace(/[^\p{L}\p{N}.]+/gu, "-");
  element("a", {
    href: format === "png" ? URL.createObjectURL(await pngOf(markup)) : svgUrl(markup),
    download,
  }).click();
}
