// Keeping arrows apart: each gets a place of its own on its two mentions, and a lane between the lines.
import { fullArrow, lean, letterPlace, linesBetween, middle } from "./geometry.js";

/** @import { Box } from "./geometry.js" */
/** @import { Link } from "./layout.js" */

/** @typedef {Link & { from: Box, to: Box }} Placed */
/** @typedef {{ box: Box, side: string, order: number, x: number }} End */

const HEAD_ROOM = 11;
const MOST_ROOM = 24;
const LANE_MARGIN = 6;
// As shares of the gap between lines.
const USUAL_LANE = 0.32;
const HIGHEST_LANE = 0.8;
const LANE_STEP = 0.21;
const LANES_DEPTH = 0.6;

/**
 * Their order along a side is the one in which the fewest cross.
 * @param {Placed} link
 * @param {number} lineHeight
 * @returns {[start: End, end: End]}
 */
function twoEnds({ mention, antecedent, from, to }, lineHeight) {
  const across = middle(to) - middle(from);
  const isBelow = linesBetween(from, to, lineHeight) > 0;
  return [
    { box: from, side: `${mention} ${from.top} top`, order: across < 0 ? -Infinity : Infinity, x: lean(from, to) },
    {
      box: to,
      side: `${antecedent} ${to.top} ${isBelow ? "foot" : "top"}`,
      order: isBelow ? -across : across,
      x: lean(to, from),
    },
  ];
}

/**
 * The ends at one side of a mention share it out, so that no arrowhead hides another.
 * @param {End[]} ends
 */
function shareOut(ends) {
  if (ends.length < 2) return;
  const { box } = ends[0];
  const width = box.right - box.left;
  const wanted = Math.max(width / ends.length, HEAD_ROOM);
  const room = Math.min(wanted, MOST_ROOM, (width + 2 * HEAD_ROOM) / ends.length);
  ends.sort((a, b) => a.order - b.order || 0);
  ends.forEach((end, place) => (end.x = middle(box) + room * (place - (ends.length - 1) / 2)));
}

/**
 * Of the arrows that leave one line, the shortest run lowest. The lanes close up as far as they must.
 * @param {{ start: End, end: End, lane: number }[]} routes
 */
function giveLanes(routes) {
  const runs = routes.map((route) => ({
    route,
    left: Math.min(route.start.x, route.end.x) - LANE_MARGIN,
    right: Math.max(route.start.x, route.end.x),
    level: 0,
  }));
  runs.sort((a, b) => a.right - a.left - (b.right - b.left));
  runs.forEach((run, place) => {
    const beneath = runs.slice(0, place).filter((other) => other.left < run.right && run.left < other.right);
    const taken = new Set(beneath.map((other) => other.level));
    while (taken.has(run.level)) run.level++;
  });
  const steps = Math.max(...runs.map((run) => run.level), 1);
  const step = Math.min(LANE_STEP, LANES_DEPTH / steps);
  const lowest = Math.min(USUAL_LANE, HIGHEST_LANE - step * steps);
  for (const { route, level } of runs) route.lane = lowest + step * level;
}

/**
 * Each link with the paths of its arrow, and its head's letter if there are two.
 * @param {Placed[]} links
 * @param {number} lineHeight
 */
export function routed(links, lineHeight) {
  const routes = links.map((link) => {
    const [start, end] = twoEnds(link, lineHeight);
    return { link, start, end, lane: 0 };
  });
  const ends = routes.flatMap(({ start, end }) => [start, end]);
  Map.groupBy(ends, ({ side }) => side).forEach(shareOut);
  Map.groupBy(routes, ({ link }) => lineOf(link.from, lineHeight)).forEach(giveLanes);
  return routes.map(({ link, start, end, lane }) => ({
    ...link,
    label: letterPlace(start, end, lane, lineHeight, link.tag === "B"),
    text: link.tag,
    ...fullArrow(start, end, lane, lineHeight, link.width),
  }));
}

/** @type {(box: Box, lineHeight: number) => number} */
export const lineOf = (box, lineHeight) => Math.floor((box.top + box.bottom) / 2 / lineHeight);
