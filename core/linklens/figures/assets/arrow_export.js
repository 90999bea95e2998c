// A stretch of the arrow view as a figure: plain SVG shapes and text, dark on white whatever the theme.
import { download, shape, wrapWords } from "./dom.js";
import { layOut } from "./layout.js";
import { selectedStretch } from "./prose.js";
import { legendEntries } from "./toolbar.js";

const INK = { right: "#1f62c4", wrong: "#d1342f", neutral: "#59636e" };
const CAPTION = { "font-family": "Helvetica, Arial, sans-serif", "font-size": 11, fill: "#555" };
const PNG_SCALE = 3;

// Every word with its place on the sheet. Each is placed alone, so another font cannot shift it off its arrow.
function placedWords(view) {
  const origin = view.sheet.getBoundingClientRect();
  const walker = document.createTreeWalker(view.prose, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  const words = [];
  let offset = 0;
  while (walker.nextNode()) {
    const node = walker.currentNode;
    let previous = null;
    let at = 0;
    for (const letter of node.data) {
      range.setStart(node, at);
      range.setEnd(node, (at += letter.length));
      const box = /[\s\p{Cc}]/u.test(letter) ? null : [...range.getClientRects()].at(-1);
      if (!box) previous = null;
      else if (previous && Math.abs(previous.top + origin.top - box.top) < 4) {
        Object.assign(previous, { text: previous.text + letter, right: box.right - origin.left, end: offset + 1 });
      } else {
        previous = {
          text: letter,
          start: offset,
          end: offset + 1,
          left: box.left - origin.left,
          right: box.right - origin.left,
          top: box.top - origin.top,
          bottom: box.bottom - origin.top,
        };
        words.push(previous);
      }
      offset++;
    }
  }
  return words;
}

function wordsOfStretch(view, stretch) {
  const words = placedWords(view);
  const selected = stretch === 1 && selectedStretch(view.prose, view.facts);
  const { scrollTop, clientHeight } = view.scroller;
  let chosen = words;
  if (stretch === 0) chosen = words.filter((word) => word.top >= scrollTop && word.bottom <= scrollTop + clientHeight);
  if (stretch === 1)
    chosen = selected ? words.filter((word) => word.end > selected.start && word.start < selected.end) : [];
  return chosen.length ? words.filter((word) => word.bottom > chosen[0].top && word.top < chosen.at(-1).bottom) : [];
}

function arrowShapes({ line, head, width, verdict, label, text }) {
  const dashes = verdict === "wrong" ? "5 3" : null;
  return [
    shape("path", {
      d: line,
      fill: "none",
      stroke: INK[verdict],
      "stroke-width": width,
      "stroke-dasharray": dashes,
      opacity: 0.8,
    }),
    shape("path", { d: head, fill: verdict === "wrong" ? "#fff" : INK[verdict], stroke: INK[verdict] }),
    text &&
      shape("rect", {
        x: label[0] - 1,
        y: label[1] - 9,
        width: text.length * 4.9 + 2,
        height: 11,
        fill: "#fff",
        opacity: 0.9,
      }),
    text && shape("text", { x: label[0], y: label[1], ...CAPTION, "font-size": 10, fill: INK[verdict] }, text),
  ];
}

function figure(view, words) {
  const { data, facts } = view;
  const width = view.sheet.clientWidth;
  const [top, bottom] = [words[0].top - view.lineHeight() * 0.7, words.at(-1).bottom + 10];
  const inside = (box) => box.top >= top && box.bottom <= bottom;
  const style = getComputedStyle(view.prose);
  const length = (mention) => data.mentions[mention][1] - data.mentions[mention][0];
  const outerFirst = [...data.mentions.keys()].sort((a, b) => length(b) - length(a));
  const boxes = outerFirst.flatMap((mention) =>
    view
      .boxes(mention)
      .filter(inside)
      .map((box) => {
        const hue = facts.hue(facts.entityOf(mention));
        const size = { width: box.right - box.left, height: box.bottom - box.top };
        return shape("rect", { x: box.left, y: box.top, ...size, rx: 4, fill: printTint(hue), stroke: "#fff" });
      }),
  );
  const arrows = layOut(view, (mention) => view.boxes(mention).some(inside)).flatMap(arrowShapes);
  const text = words.map((word) =>
    shape(
      "text",
      {
        x: word.left,
        y: word.bottom - (word.bottom - word.top) * 0.22,
        textLength: word.right - word.left,
        lengthAdjust: "spacingAndGlyphs",
      },
      word.text,
    ),
  );
  const legend = legendEntries(data).flatMap(([verdict, label], index) => [
    ...arrowShapes({ line: `M${16 + index * 90} ${bottom + 12}h26`, head: "", width: 2, verdict }),
    shape("text", { x: 48 + index * 90, y: bottom + 16, ...CAPTION }, label),
  ]);
  const coarse = data.systems.some((system) => system.coarse) ? ", with coarse weights" : "";
  const about = `${data.systems.map((system) => system.label).join(" against ")} on ${data.id}${coarse}. ${data.source}`;
  const caption = wrapWords(about, width / 6).map((line, index) =>
    shape("text", { x: 16, y: bottom + 36 + 14 * index, ...CAPTION }, line),
  );
  const height = Math.ceil(bottom - top + 36 + 14 * caption.length);
  return shape(
    "svg",
    { width, height, viewBox: `0 ${top} ${width} ${height}` },
    shape("desc", {}, about),
    shape("rect", { y: top, width, height, fill: "#fff" }),
    arrows,
    boxes,
    shape("g", { "font-family": style.fontFamily, "font-size": style.fontSize, fill: "#1b1f24" }, text),
    legend,
    caption,
  );
}

// As hex, since drawing programs and LaTeX converters do not all read hsl().
function printTint(hue) {
  const channel = (n) => {
    const k = (n + hue / 30) % 12;
    return Math.round(255 * (0.86 - 0.11 * Math.max(-1, Math.min(k - 3, 9 - k, 1)))).toString(16);
  };
  return hue === null ? "#e9ebee" : `#${channel(0)}${channel(8)}${channel(4)}`;
}

// Resolves to false if the stretch is empty.
export async function saveFigure(view, format, stretch) {
  const words = wordsOfStretch(view, stretch);
  if (!words.length) return false;
  const svg = figure(view, words);
  let url = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}`;
  if (format === "png") {
    const image = Object.assign(new Image(), { src: url });
    await image.decode();
    const scale = Math.min(PNG_SCALE, 16000 / image.height); // browsers refuse a taller canvas
    const canvas = Object.assign(document.createElement("canvas"), {
      width: image.width * scale,
      height: image.height * scale,
    });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    url = URL.createObjectURL(await new Promise((resolve) => canvas.toBlob(resolve)));
  }
  download(url, `${view.data.id}.${format}`);
  return true;
}
