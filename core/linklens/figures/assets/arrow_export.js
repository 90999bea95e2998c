// A stretch of the arrow view as a figure: plain SVG shapes and text, dark on white whatever the theme.
import { shape } from "./dom.js";
import { labelArrow } from "./geometry.js";
import { placedWords, printSheet } from "./print_sheet.js";
import { selectedStretch } from "./prose.js";
import { SMALL_PRINT, saveSvg } from "./saving.js";
import { filtersInWords, legendEntries } from "./toolbar.js";

const INK = { right: "#1f62c4", wrong: "#d1342f", neutral: "#59636e" };
const LABEL_INDENT = 18; // as in the style sheet
const FADED = 0.3;

const tidy = (number) => Number(number.toFixed(1));

// In whole words. Null if it is empty.
function stretchOf(view, which) {
  const { scrollTop, clientHeight } = view.scroller;
  const selected = selectedStretch(view.prose, view.facts);
  const isChosen = {
    lines: (word) => word.top >= scrollTop && word.bottom <= scrollTop + clientHeight,
    selected: (word) => selected && word.end > selected.start && word.start < selected.end,
    whole: () => true,
  }[which];
  const chosen = placedWords(view).filter(isChosen);
  return chosen.length ? { start: chosen[0].start, end: chosen.at(-1).end } : null;
}

function arrowShapes({ line, head, width, verdict }, dashes = "5 3") {
  const ink = INK[verdict];
  const wrong = verdict === "wrong";
  return [
    shape("path", { d: line, fill: "none", stroke: ink, "stroke-width": tidy(width), "stroke-dasharray": wrong && dashes }),
    head && shape("path", { d: head, fill: wrong ? "#fff" : ink, stroke: ink }),
  ];
}

function placedText({ left, right, top, bottom, text }, attributes = {}) {
  const place = { x: tidy(left), y: tidy(bottom - (bottom - top) * 0.22), textLength: tidy(right - left) };
  return shape("text", { ...place, lengthAdjust: "spacingAndGlyphs", ...attributes }, text);
}

function labelShapes(label) {
  const look = { ...SMALL_PRINT, fill: INK[label.verdict], "font-style": label.verdict === "wrong" && "italic" };
  return [
    ...arrowShapes({ ...label, ...labelArrow(label, label.width), width: Math.min(label.width, 2.2) }, "2 1.5"),
    placedText({ ...label, left: label.left + LABEL_INDENT, right: label.right - 2 }, look),
  ];
}

function mentionBoxes(printed) {
  const { data, facts, state } = printed;
  const length = (mention) => data.mentions[mention][1] - data.mentions[mention][0];
  const outerFirst = [...data.mentions.keys()].sort((a, b) => length(b) - length(a));
  return outerFirst.flatMap((mention) =>
    printed.boxes(mention).map(({ left, right, top, bottom }) => {
      const place = { x: tidy(left), y: tidy(top), width: tidy(right - left), height: tidy(bottom - top), rx: 4 };
      const edge = mention === state.mention ? { stroke: "#1b1f24", "stroke-width": 2 } : { stroke: "#fff" };
      return shape("rect", { ...place, fill: printTint(facts.hue(facts.entityOf(mention))), ...edge });
    }),
  );
}

function legend(printed, y) {
  const keys = legendEntries(printed.data).flatMap(([verdict, label], index) => [
    ...arrowShapes({ line: `M${16 + index * 80} ${y - 4}h26`, width: 2, verdict }),
    shape("text", { x: 48 + index * 80, y }, label),
  ]);
  const sample = { left: 310, top: y - 10, bottom: y + 3, verdict: "neutral", width: 1.5 };
  const labelled = printed.labels.length > 0 && [
    ...arrowShapes({ ...sample, ...labelArrow(sample, sample.width) }),
    shape("text", { x: sample.left + LABEL_INDENT, y }, "small words: the earlier mention that it links to"),
  ];
  return shape("g", { class: "legend", ...SMALL_PRINT }, keys, shape("text", { x: 180, y }, "thicker = more weight"), labelled);
}

const isSelected = (printed) => printed.spans[printed.state.mention]?.length > 0;

function figure(printed) {
  const { data, state } = printed;
  const isFaded = ({ mention, tag }) => (isSelected(printed) ? mention !== state.mention : data.systems.length > 1 && !tag);
  const group = (link, shapes) =>
    shape("g", { "data-link": `${link.mention}-${link.antecedent}`, opacity: isFaded(link) ? FADED : 0.9 }, shapes);
  const style = getComputedStyle(printed.prose);
  const words = placedWords(printed).map((word) => placedText(word));
  const [width, bottom] = [printed.sheet.clientWidth, printed.sheet.clientHeight];
  return shape(
    "svg",
    { width, height: bottom + 16 },
    mentionBoxes(printed),
    shape("g", { class: "arrows" }, printed.fullArrows.map((arrow) => group(arrow, arrowShapes(arrow)))),
    shape("g", { class: "labels" }, printed.labels.map((label) => group(label, labelShapes(label)))),
    shape("g", { class: "words", "font-family": style.fontFamily, "font-size": style.fontSize, fill: "#1b1f24" }, words),
    legend(printed, bottom + 10),
  );
}

// Says what is compared, filtered and selected.
function caption(printed) {
  const { data, facts, state } = printed;
  const [first, second] = data.systems;
  const filters = filtersInWords(printed);
  const antecedent = isSelected(printed) ? facts.antecedent(first, state.mention) : -1;
  const count = printed.printedMentions.length;
  return [
    `${second ? `A: ${first.label}, against B: ${second.label},` : first.label} on ${data.id}.`,
    second && !isSelected(printed) && "Where they agree, A's link is faded.",
    `${count} link${count === 1 ? "" : "s"}${filters.length ? `, limited to: ${filters.join("; ")}` : ""}.`,
    isSelected(printed) && `Selected and outlined: “${facts.words(state.mention)}”`,
    isSelected(printed) && (antecedent < 0 ? "(no link)." : `→ “${facts.words(antecedent)}”; other links are faded.`),
    data.systems.some((system) => system.coarse) && "Weights are coarse.",
    data.source,
  ]
    .filter(Boolean)
    .join(" ");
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
export async function saveFigure(view, format, which) {
  const stretch = stretchOf(view, which);
  if (!stretch) return false;
  const printed = printSheet(view, stretch);
  const [svg, about] = [figure(printed), caption(printed)];
  printed.sheet.remove();
  await saveSvg(svg, about, view.data.id, format);
  return true;
}
