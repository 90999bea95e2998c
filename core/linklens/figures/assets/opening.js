// Which lines are in view when a passage opens: the first with arrows between several people, right and wrong.

/** @import { ArrowView } from "./arrow_view.js" */

const SEVERAL = 3;
const ENOUGH_ARROWS = 10;

/**
 * Each demand outweighs those after it, and none counts beyond what is enough, so that earlier lines win a tie.
 * @param {{ entity: number, isWrong: boolean, isWhole: boolean }[]} links
 */
function merit(links) {
  const whole = links.filter((link) => link.isWhole);
  const people = new Set(links.map((link) => link.entity)).size;
  const demands = [
    Number(people > 1),
    new Set(links.map((link) => link.isWrong)).size,
    new Set(whole.map((link) => link.isWrong)).size,
    Math.min(people, SEVERAL),
    Math.min(whole.length, ENOUGH_ARROWS),
  ];
  return demands.reduce((sum, met) => sum * (ENOUGH_ARROWS + 1) + met);
}

/**
 * How far the text is to be scrolled, in whole lines.
 * @param {ArrowView} view
 */
export function tellingPlace(view) {
  const lineHeight = view.lineHeight();
  const wrong = new Set(view.errors);
  const links = view.shown.flatMap((mention) => {
    const [[from], [to]] = [view.boxes(mention), view.boxes(view.data.systems[0].links[mention])];
    return from && to ? { entity: view.facts.entityOf(mention), isWrong: wrong.has(mention), from, to } : [];
  });
  // On a phone the end of the text's box may be below the window's.
  const { top: boxTop, height } = view.scroller.getBoundingClientRect();
  const seen = Math.min(height, Math.max(innerHeight - boxTop, height / 2));
  let best = { top: 0, merit: 0 };
  for (let top = 0; top < view.sheet.clientHeight; top += lineHeight) {
    const inView = links.filter(({ from }) => from.top - lineHeight / 2 >= top && from.bottom <= top + seen);
    const found = merit(inView.map((link) => ({ ...link, isWhole: link.to.top >= top })));
    if (found > best.merit) best = { top, merit: found };
  }
  return best.top;
}
