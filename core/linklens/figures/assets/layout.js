// Which arrows are drawn, from which box to which, and with what label.
import { shape } from "./dom.js";
import { NEAR_LINES, gapAbove, linesBetween, middle, shortArrow, strokeWidth } from "./geometry.js";
import { lineOf, routed } from "./routing.js";

/** @import { ArrowView } from "./arrow_view.js" */
/** @import { Box } from "./geometry.js" */
/** @import { Verdict } from "./prose.js" */
/** @import { Placed } from "./routing.js" */

/** @typedef {{ mention: number, antecedent: number, width: number, verdict: Verdict, tag: string }} Link */
/** @typedef {Placed & { line: string, head: string, label: number[], text: string, short?: boolean }} Arrow */

// When the filters leave this few links, all are drawn in full.
export const FEW_LINKS = 12;
const LABEL_LETTER_WIDTH = 5.6;
const MOST_LETTERS = 22;
// How high a short arrow rises, as a share of the gap between lines. With two heads, A's labels lie above B's.
const RISES = { alone: 0.62, upper: 0.9, lower: 0.44 };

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
 * @param {Link[]} links
 * @returns {Placed[]}
 */
export function placedLinks(view, links) {
  return links.flatMap((link) => {
    const [from, to] = endsOf(view, link.mention, link.antecedent);
    return to ? { ...link, from, to } : [];
  });
}

/**
 * A label runs up to the next one in its row. Where there is no room for a head's letter, it is left out.
 * @param {ArrowView} view
 * @param {Arrow[]} row
 * @param {number} sheetWidth
 */
function fitLabels(view, row, sheetWidth) {
  row.sort((a, b) => a.label[0] - b.label[0]);
  row.forEach((arrow, place) => {
    const limit = place + 1 < row.length ? row[place + 1].label[0] - 12 : sheetWidth;
    const room = Math.min(MOST_LETTERS, Math.floor((limit - arrow.label[0]) / LABEL_LETTER_WIDTH));
    const prefix = arrow.tag && `${arrow.tag}: `;
    const letters = room - prefix.length;
    if (letters >= 3) arrow.text = prefix + view.facts.words(arrow.antecedent, letters);
    else if (room > 0) arrow.text = arrow.tag;
  });
}

/**
 * The arrows of these mentions. Unless `inFull`, those that reach far back are short.
 * @param {ArrowView} view
 * @param {number[]} mentions
 * @param {boolean} inFull
 * @returns {Arrow[]}
 */
export function layOut(view, mentions, inFull) {
  const lineHeight = view.lineHeight();
  const links = placedLinks(
    view,
    mentions.flatMap((mention) => linksOf(view, mention)),
  );
  /** @param {Placed} link */
  const isShort = ({ from, to }) => !inFull && linesBetween(from, to, lineHeight) > NEAR_LINES;
  /** @param {Link} link */
  const rowOf = ({ tag }) => (view.data.systems.length < 2 ? "alone" : tag === "B" ? "lower" : "upper");
  const full = routed(
    links.filter((link) => !isShort(link)),
    lineHeight,
  );
  const short = links.filter(isShort).map((link) => {
    const x = Math.min(middle(link.from), link.from.left + 12) + (link.tag === "A" ? -5 : link.tag ? 7 : 0);
    const [y, rise] = [link.from.top - 1, gapAbove(link.from, lineHeight) * RISES[rowOf(link)]];
    return { ...link, ...shortArrow([x, y], rise, link.width), label: [x + 9, y - rise + 9], text: "", short: true };
  });
  const rows = Map.groupBy(short, (arrow) => `${lineOf(arrow.from, lineHeight)} ${rowOf(arrow)}`);
  const sheetWidth = view.sheet.clientWidth;
  for (const row of rows.values()) fitLabels(view, row, sheetWidth);
  return [...full, ...short]; // labels last, so that no line covers them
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
