// Bringing a mention, its antecedent or its answers into view.
import { within } from "./geometry.js";

/** @import { ArrowView } from "./arrow_view.js" */
/** @import { Box } from "./geometry.js" */

/**
 * @param {ArrowView} view
 * @param {number} mention
 */
export function isOnScreen({ spans, scroller }, mention) {
  const [box, frame] = [spans[mention][0].getBoundingClientRect(), scroller.getBoundingClientRect()];
  return box.top >= Math.max(frame.top, 0) && box.bottom <= Math.min(frame.bottom, innerHeight);
}

/**
 * @param {ArrowView} view
 * @param {Box} box on the sheet
 * @param {ScrollBehavior} behavior
 */
function scrollToMiddle({ scroller }, box, behavior) {
  scroller.scrollTo({ top: box.top - scroller.clientHeight * 0.45, behavior });
}

/**
 * @param {ArrowView} view
 * @param {number} mention
 * @param {ScrollBehavior} behavior
 */
export function reveal(view, mention, behavior = "smooth") {
  if (!isOnScreen(view, mention)) scrollToMiddle(view, view.boxes(mention)[0], behavior);
  view.spans[mention][0].animate({ boxShadow: ["0 0 0 7px #f5b301aa", "0 0 0 0 #f5b30100"] }, 1100);
}

/** @param {ArrowView} view */
export function revealFirstHit(view) {
  const hit = view.prose.querySelector("mark");
  if (hit) scrollToMiddle(view, within(view.sheet.getBoundingClientRect(), hit.getBoundingClientRect()), "auto");
}

/**
 * On a phone they are under the text, and the page moves just far enough to show both.
 * @param {ArrowView} view
 */
export function revealAnswers({ panel }) {
  panel.scrollTop = 0;
  panel.querySelector(".answers")?.scrollIntoView({ block: "nearest" });
}

/** @param {ArrowView} view */
export function offerJump(view) {
  const { mention } = view.state;
  const offer = view.panel.querySelector(".jump");
  if (!(offer instanceof HTMLElement) || mention === null) return;
  const away = !isOnScreen(view, view.data.systems[0].links[mention]);
  const back = !away && !isOnScreen(view, mention);
  offer.hidden = !away && !back;
  offer.textContent = back ? "↓ Back to the mention" : "↑ Jump to the antecedent";
}

/** @param {ArrowView} view */
export function jump(view) {
  const { mention } = view.state;
  if (mention === null) return;
  const antecedent = view.facts.antecedent(view.data.systems[0], mention);
  if (antecedent >= 0) reveal(view, isOnScreen(view, antecedent) && !isOnScreen(view, mention) ? mention : antecedent);
}
