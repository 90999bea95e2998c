// Which arrows are drawn, from which box to which, and with what label.
import { shape } from "./dom.js";
import { NEAR_LINES, fullArrow, linesBetween, shortArrow, strokeWidth } from "./geometry.js";

/** @import { ArrowView } from "./arrow_view.js" */
/** @import { Box } from "./geometry.js" */
/** @import { Verdict } from "./prose.js" */

/** @typedef {{ mention: number, antecedent: number, width: number, verdict: Verdict, tag: string }} Link */
/** @typedef {Link & { from: Box, line: string, head: string, label: number[], text: string, short?: boolean }} Arrow */

// When the filters leave this few links, all are drawn in full.
export const FEW_LINKS = 12;
const LABEL_LETTER_WIDTH = 5.6;

/**
 * Where its arrows attach: a mention with others inside it uses words of its own, so that theirs stay apart.
 * @param {ArrowView} view
 * @param {number} mention
 */
function anchors(view, mention) {
  const boxes = view.boxes(mention);
  const [span] = view.spans[mention];
  const own =
    span.querySelector(".mention") && [...span.childNodes].findLast((node) => node instanceof Text && node.data.trim());
  if (!own) return boxes;
  const range = document.createRange();
  range.selectNode(own);
  const [words, origin] = [range.getClientRects()[0], view.sheet.getBoundingClientRect()];
  const line = words && boxes.find((box) => box.bottom > words.top - origin.top);
  return line ? [{ ...line, left: words.left - origin.left, right: words.right - origin.left }] : boxes;
}

/**
 * The boxes that a link's arrow runs between.
 * @param {ArrowView} view
 * @param {number} mention
 * @param {number} antecedent
 */
export function endsOf(view, mention, antecedent) {
  const [from] = anchors(view, mention);
  /** @param {Box} box */
  const above = (box) => box.top <= from.top + 6;
  return from ? [from, anchors(view, antecedent).findLast(above) ?? view.boxes(antecedent)[0]] : [];
}

/**
 * The links of one mention: the second system's only where it disagrees, and then each has its letter.
 * @param {ArrowView} view
 * @param {number} mention
 * @returns {Link[]}
 */
export function linksOf(view, mention) {
  const both = view.data.systems.length > 1 && view.differs(mention);
  return view.data.systems.slice(0, both ? 2 : 1).flatMap((system, index) => {
    const antecedent = view.facts.antecedent(system, mention);
    const [width, verdict] = [strokeWidth(system.weights[mention]), view.facts.verdict(mention, antecedent)];
    return antecedent < 0 ? [] : { mention, antecedent, width, verdict, tag: both ? "AB"[index] : "" };
  });
}

/**
 * @param {ArrowView} view
 * @param {number} mention
 * @param {(lines: number) => boolean} inFull
 * @param {number} lineHeight
 * @returns {Arrow[]}
 */
export function arrowsOf(view, mention, inFull, lineHeight) {
  return linksOf(view, mention).flatMap((link) => {
    const [from, to] = endsOf(view, mention, link.antecedent);
    if (!to) return [];
    const { tag, width } = link;
    const second = tag === "B";
    if (inFull(linesBetween(from, to, lineHeight))) {
      const label = [(from.left + from.right) / 2 + (second ? 7 : -13), from.top - 4];
      return { ...link, from, ...fullArrow(from, to, lineHeight, width), label, text: tag };
    }
    const start = second ? { ...from, left: from.right + 2, right: from.right - 10 } : from;
    const short = shortArrow(start, lineHeight, width, second ? -9 : 0);
    return { ...link, from, ...short, short: true, text: tag && `${tag}: ` };
  });
}

/**
 * Every arrow that passes the filters.
 * @param {ArrowView} view
 */
export function layOut(view) {
  const { shown } = view;
  const always = view.state.long || shown.length <= FEW_LINKS;
  const [lineHeight, sheetWidth] = [view.lineHeight(), view.sheet.clientWidth];
  /** @param {number} lines */
  const inFull = (lines) => always || lines <= NEAR_LINES;
  const arrows = shown.flatMap((mention) => arrowsOf(view, mention, inFull, lineHeight));
  // A label runs up to the next short arrow on its line.
  const short = arrows.filter((arrow) => arrow.short);
  const lines = Map.groupBy(short, (arrow) => Math.floor((arrow.from.top + arrow.from.bottom) / 2 / lineHeight));
  for (const { arrow, neighbours } of [...lines.values()].flatMap((line) =>
    line.map((one) => ({ arrow: one, neighbours: line })),
  )) {
    const [x, y] = arrow.label;
    const limits = neighbours
      .filter(({ label }) => Math.abs(label[1] - y) < 4 && label[0] > x)
      .map(({ label }) => label[0] - 14);
    const letters =
      Math.min(22, Math.floor((Math.min(sheetWidth, ...limits) - x) / LABEL_LETTER_WIDTH)) - arrow.text.length;
    if (letters >= 3) arrow.text += view.facts.words(arrow.antecedent, letters);
  }
  return [...arrows.filter((arrow) => !arrow.short), ...short]; // labels last, so that no line covers them
}

/**
 * @param {Arrow} arrow
 * @param {string} extra
 * @param {boolean} counted
 */
export function arrowNode({ mention, antecedent, verdict, line, head, width, label, text, short }, extra, counted) {
  return shape(
    "g",
    {
      class: `link ${verdict} ${extra} ${short ? "short" : ""}`,
      "data-link": counted && `${mention}-${antecedent}`,
    },
    shape("path", { class: "line", d: line, "stroke-width": width.toFixed(2) }),
    shape("path", { class: "head", d: head }),
    text && shape("text", { x: label[0].toFixed(1), y: label[1].toFixed(1) }, text),
  );
}
