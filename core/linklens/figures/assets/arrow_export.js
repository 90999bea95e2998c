// A stretch of the arrow view as a figure: plain SVG shapes and text, dark on white whatever the theme.
import { isPresent, shape } from "./dom.js";
import { labelArrow } from "./geometry.js";
import { placedWords, printSheet } from "./print_sheet.js";
import { selectedStretch } from "./prose.js";
import { SMALL_PRINT, saveDrawing } from "./saving.js";
import { filtersInWords, legendEntries } from "./toolbar.js";

/** @import { ArrowView } from "./arrow_view.js" */
/** @import { Attributes } from "./dom.js" */
/** @import { Box } from "./geometry.js" */
/** @import { Link } from "./layout.js" */
/** @import { Printed, Word } from "./print_sheet.js" */
/** @import { Stretch, Verdict } from "./prose.js" */
/** @import { Drawing, Format } from "./saving.js" */
/** @import { StretchName } from "./toolbar.js" */

const INK = { right: "#1f62c4", wrong: "#d1342f", neutral: "#59636e" };
const LABEL_INDENT = 18; // as in the style sheet
const FADED = { arrow: 0.3, label: 0.6 };
const LEGEND_WIDTH = 600;
const LEGEND_LINE = 18;

/** @param {number} number */
const tidy = (number) => Number(number.toFixed(1));

/**
 * Widened until no mention is cut: a part of one would pass for another, as “her” would for “her uncle”.
 * @param {ArrowView} view
 * @param {Stretch} stretch
 * @returns {Stretch}
 */
function withWholeMentions(view, { start, end }) {
  const touched = view.data.mentions.filter(([from, to]) => from < end && to > start);
  const wider = {
    start: Math.min(start, ...touched.map(([from]) => from)),
    end: Math.max(end, ...touched.map(([, to]) => to)),
  };
  return wider.start === start && wider.end === end ? wider : withWholeMentions(view, wider);
}

/**
 * In whole words. Null if it is empty.
 * @param {ArrowView} view
 * @param {StretchName} which
 */
function stretchOf(view, which) {
  const { scrollTop, clientHeight } = view.scroller;
  const selected = selectedStretch(view.prose, view.facts);
  /** @type {Record<StretchName, (word: Word) => boolean>} */
  const isChosen = {
    lines: (word) => word.top >= scrollTop && word.bottom <= scrollTop + clientHeight,
    selected: (word) => selected !== null && word.end > selected.start && word.start < selected.end,
    whole: () => true,
  };
  const chosen = placedWords(view, true).filter(isChosen[which]);
  const last = chosen.at(-1);
  return last ? { start: chosen[0].start, end: last.end } : null;
}

/** @param {ArrowView} view */
export const linesInView = (view) => stretchOf(view, "lines");

/** @param {{ line: string, head?: string, width: number, verdict: Verdict }} arrow */
function arrowShapes({ line, head, width, verdict }, dashes = "5 3") {
  const ink = INK[verdict];
  const wrong = verdict === "wrong";
  return [
    shape("path", {
      d: line,
      fill: "none",
      stroke: ink,
      "stroke-width": tidy(width),
      "stroke-dasharray": wrong && dashes,
    }),
    head && shape("path", { d: head, fill: wrong ? "#fff" : ink, stroke: ink }),
  ].filter(isPresent);
}

/**
 * @param {Box & { text: string, isReversed?: boolean }} word
 * @param {Attributes} attributes
 */
function placedText({ left, right, top, bottom, text, isReversed }, attributes = {}) {
  const place = { x: tidy(left), y: tidy(bottom - (bottom - top) * 0.22), textLength: tidy(right - left) };
  // An embedding keeps punctuation on its side. Drawing programs disagree on where `direction` puts a word.
  return shape(
    "text",
    { ...place, lengthAdjust: "spacingAndGlyphs", ...attributes },
    isReversed ? `\u202b${text}\u202c` : text,
  );
}

/** @param {Printed["labels"][number]} label */
function labelShapes(label) {
  const look = { ...SMALL_PRINT, fill: INK[label.verdict], "font-style": label.verdict === "wrong" && "italic" };
  return [
    ...arrowShapes({ ...label, ...labelArrow(label, label.width), width: Math.min(label.width, 2.2) }, "2 1.5"),
    placedText({ ...label, left: label.left + LABEL_INDENT, right: label.right - 2 }, look),
  ];
}

/** @param {Printed} printed */
function mentionBoxes(printed) {
  const { data, facts, state } = printed;
  /** @param {number} mention */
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

/** @param {Printed} printed */
const legendWraps = (printed) => printed.labels.length > 0 && printed.sheet.clientWidth < LEGEND_WIDTH;

/**
 * @param {Printed} printed
 * @param {number} y
 */
function legend(printed, y) {
  const keys = legendEntries(printed.data).flatMap(([verdict, label], index) => [
    ...arrowShapes({ line: `M${16 + index * 80} ${y - 4}h26`, width: 2, verdict }),
    shape("text", { x: 48 + index * 80, y }, label),
  ]);
  const [left, line] = legendWraps(printed) ? [16, y + LEGEND_LINE] : [310, y];
  const sample = { left, top: line - 10, bottom: line + 3, width: 1.5 };
  const labelled = printed.labels.length > 0 && [
    ...arrowShapes({ ...sample, ...labelArrow(sample, sample.width), verdict: "neutral" }),
    shape("text", { x: left + LABEL_INDENT, y: line }, "small words: the earlier mention that it links to"),
  ];
  return shape(
    "g",
    { class: "legend", ...SMALL_PRINT },
    keys,
    shape("text", { x: 180, y }, "thicker = more weight"),
    labelled,
  );
}

/**
 * Null also if it lies outside the stretch.
 * @param {Printed} printed
 */
const selectedMention = ({ spans, state }) =>
  state.mention !== null && spans[state.mention].length > 0 ? state.mention : null;

/** @param {Printed} printed */
function figure(printed) {
  const { data } = printed;
  const selected = selectedMention(printed);
  /** @param {Link} link */
  const isFaded = ({ mention, tag }) => (selected !== null ? mention !== selected : data.systems.length > 1 && !tag);
  /** @type {(link: Link, shapes: SVGElement[], faded: number) => SVGElement} */
  const group = (link, shapes, faded) =>
    shape("g", { "data-link": `${link.mention}-${link.antecedent}`, opacity: isFaded(link) ? faded : 0.9 }, shapes);
  const style = getComputedStyle(printed.prose);
  const words = placedWords(printed).map((word) => placedText(word));
  const [width, bottom] = [printed.sheet.clientWidth, printed.sheet.clientHeight];
  return shape(
    "svg",
    { width, height: bottom + 16 + (legendWraps(printed) ? LEGEND_LINE : 0), lang: printed.prose.lang },
    mentionBoxes(printed),
    shape(
      "g",
      { class: "arrows" },
      printed.fullArrows.map((arrow) => group(arrow, arrowShapes(arrow), FADED.arrow)),
    ),
    shape(
      "g",
      { class: "labels" },
      printed.labels.map((label) => group(label, labelShapes(label), FADED.label)),
    ),
    shape(
      "g",
      {
        class: "words",
        "font-family": style.fontFamily,
        "font-size": style.fontSize,
        fill: "#1b1f24",
      },
      words,
    ),
    legend(printed, bottom + 10),
  );
}

/**
 * Says what is compared, filtered and selected.
 * @param {Printed} printed
 */
function caption(printed) {
  const { data, facts } = printed;
  const selected = selectedMention(printed);
  const [first, second] = data.systems;
  const filters = filtersInWords(printed);
  const antecedent = selected !== null ? facts.antecedent(first, selected) : -1;
  const count = printed.printedMentions.length;
  return [
    `${second ? `A: ${first.label}, against B: ${second.label},` : first.label} on ${data.name}.`,
    second && selected === null && "Where they agree, A's link is faded.",
    `${count} link${count === 1 ? "" : "s"}${filters.length ? `, limited to: ${filters.join("; ")}` : ""}.`,
    selected !== null && `Selected and outlined: “${facts.words(selected)}”`,
    selected !== null && (antecedent < 0 ? "(no link)." : `→ “${facts.words(antecedent)}”; other links are faded.`),
    data.systems.some((system) => system.coarse) && "Weights are coarse.",
    data.source,
  ]
    .filter(Boolean)
    .join(" ");
}

/**
 * As hex, since drawing programs and LaTeX converters do not all read hsl().
 * @param {number | null} hue
 */
function printTint(hue) {
  if (hue === null) return "#e9ebee";
  /** @param {number} n */
  const channel = (n) => {
    const k = (n + hue / 30) % 12;
    return Math.round(255 * (0.86 - 0.11 * Math.max(-1, Math.min(k - 3, 9 - k, 1)))).toString(16);
  };
  return `#${channel(0)}${channel(8)}${channel(4)}`;
}

/**
 * @param {ArrowView} view
 * @param {Stretch} stretch
 * @param {number} [width]
 * @returns {Drawing}
 */
export function arrowDrawing(view, stretch, width) {
  const printed = printSheet(view, withWholeMentions(view, stretch), width);
  const drawing = { svg: figure(printed), caption: caption(printed) };
  printed.sheet.remove();
  return drawing;
}

/**
 * Resolves to false if the stretch is empty.
 * @param {ArrowView} view
 * @param {Format} format
 * @param {StretchName} which
 */
export async function saveFigure(view, format, which) {
  const stretch = stretchOf(view, which);
  if (!stretch) return false;
  await saveDrawing(arrowDrawing(view, stretch), view.data.name, format);
  return true;
}
