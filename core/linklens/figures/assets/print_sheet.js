// A stretch of the passage set anew for print, out of sight and at a set width, so that the window has no say in it.
// A link that is not drawn in full gets a label in the line itself, where nothing else can be.
import { element } from "./dom.js";
import { linesBetween, within } from "./geometry.js";
import { FEW_LINKS, endsOf, linksOf, placedLinks } from "./layout.js";
import { renderProse } from "./prose.js";
import { routed } from "./routing.js";
import { isUnspaced } from "./writing.js";

/** @import { ArrowView } from "./arrow_view.js" */
/** @import { Box } from "./geometry.js" */
/** @import { Link } from "./layout.js" */
/** @import { Stretch } from "./prose.js" */

/** @typedef {Box & Stretch & { text: string, isReversed?: boolean }} Word */
/** @typedef {ReturnType<typeof printSheet>} Printed */

// An arrow to the line above crosses no text.
const PRINTED_LINES = 1;
const LABEL_LETTERS = 26;

/**
 * Where the direction changes, the next letter may be drawn far along the line.
 * @type {(word: Box, letter: Box) => boolean}
 */
const adjoins = (word, letter) =>
  Math.abs(word.top - letter.top) < 4 && letter.left < word.right + 1 && letter.right > word.left - 1;

/**
 * Every word with its place on the sheet. Each is placed alone, so another font cannot shift it off its arrow.
 * Text with no spaces is one word up to the next mention or line, unless it is wanted `byCharacter`.
 * @param {ArrowView} view
 */
export function placedWords(view, byCharacter = false) {
  const origin = view.sheet.getBoundingClientRect();
  const walker = document.createTreeWalker(view.prose, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  /** @type {Word[]} */
  const words = [];
  let offset = 0;
  /** @type {Word | null} */
  let previous = null;
  while (walker.nextNode()) {
    const node = /** @type {Text} */ (walker.currentNode);
    const isLabel = node.parentElement?.matches(".label");
    // Arabic letters join, also where a mention is only the end of a word.
    if (isLabel || view.facts.direction === "ltr") previous = null;
    if (isLabel) continue;
    let at = 0;
    for (const letter of node.data) {
      range.setStart(node, at);
      range.setEnd(node, (at += letter.length));
      const found = /[\s\p{Cc}]/u.test(letter) ? null : [...range.getClientRects()].at(-1);
      const box = found && within(origin, found);
      if (!box) previous = null;
      else if (previous && !(byCharacter && isUnspaced(letter)) && adjoins(previous, box)) {
        previous.text += letter;
        previous.isReversed ||= box.left < previous.left - 1;
        previous.left = Math.min(previous.left, box.left);
        previous.right = Math.max(previous.right, box.right);
        previous.end = offset + 1;
      } else words.push((previous = { ...box, text: letter, start: offset, end: offset + 1 }));
      offset++;
    }
  }
  // A bracket on its own has no direction to show, but is drawn mirrored.
  if (view.facts.direction === "rtl") for (const word of words) word.isReversed ||= !/[\p{L}\p{N}]/u.test(word.text);
  return words;
}

/**
 * @param {ArrowView} view
 * @param {Stretch} stretch
 * @param {number} [width]
 */
function setAnew(view, stretch, width) {
  const prose = element("div", { class: "prose" });
  const sheet = element("div", { class: "sheet for-print", "aria-hidden": "true" }, prose);
  if (width) sheet.style.width = `${width}px`;
  view.root.append(sheet);
  const spans = renderProse(prose, view.data, view.facts, stretch);
  if (stretch.start > 0) prose.prepend("… ");
  if (view.facts.letters.slice(stretch.end).join("").trim()) prose.append(" …");
  /** @type {ArrowView} */
  const printed = Object.create(view);
  printed.prose = prose;
  printed.sheet = sheet;
  printed.spans = spans;
  printed.measured = new Map();
  return printed;
}

/**
 * Returns the view as set for print, with its arrows and labels. The caller removes its sheet.
 * @param {ArrowView} view
 * @param {Stretch} stretch
 * @param {number} [width] in pixels, if not the style sheet's
 */
export function printSheet(view, stretch, width) {
  const printed = setAnew(view, stretch, width);
  /** @param {number} mention */
  const startsHere = (mention) => printed.spans[mention].length > 0 && view.data.mentions[mention][0] >= stretch.start;
  const mentions = view.linked
    .filter((one) => one === view.state.mention || view.shown.includes(one))
    .filter(startsHere);
  const links = mentions.flatMap((mention) => linksOf(view, mention));
  const always = view.state.long || mentions.length <= FEW_LINKS;
  const lineHeight = printed.lineHeight();
  /** @param {Link} link */
  const inFull = ({ mention, antecedent }) => {
    if (!startsHere(antecedent)) return false;
    if (always || mention === view.state.mention) return true;
    const [from, to] = endsOf(printed, mention, antecedent);
    return linesBetween(from, to, lineHeight) <= PRINTED_LINES;
  };

  // Labels push the words along, which can take another link out of reach.
  /** @type {Map<Link, HTMLElement>} */
  const labels = new Map();
  for (let more; (more = links.filter((link) => !labels.has(link) && (link.tag || !inFull(link)))).length;) {
    for (const link of more.toReversed()) {
      const words = view.facts.words(link.antecedent, LABEL_LETTERS);
      const label = element("span", { class: "label" }, link.tag ? `${link.tag}: ${words}` : words);
      labels.set(link, label);
      printed.spans[link.mention].at(-1)?.after(label);
    }
    printed.measured.clear();
  }
  const origin = printed.sheet.getBoundingClientRect();
  const drawn = links.filter((link) => (link.tag ? inFull(link) : !labels.has(link)));
  return Object.assign(printed, {
    printedMentions: mentions,
    fullArrows: routed(placedLinks(printed, drawn), lineHeight),
    labels: [...labels].map(([link, node]) => ({
      ...link,
      text: node.textContent,
      ...within(origin, node.getBoundingClientRect()),
    })),
  });
}
