// Where arrows go. Pure functions from boxes to SVG paths.

/** @typedef {{ left: number, right: number, top: number, bottom: number }} Box */
/** @typedef {[x: number, y: number]} Point */

// A longer link would cross so much text that, with hundreds of them, none could be followed.
export const NEAR_LINES = 2;
const TURN = 26;

/** @type {(box: Box) => number} */
export const middle = (box) => (box.left + box.right) / 2;
/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
/** @type {(x: number, y: number) => string} */
const point = (x, y) => `${x.toFixed(1)} ${y.toFixed(1)}`;

/** @type {(origin: Box, box: Box) => Box} */
export const within = (origin, box) => ({
  left: box.left - origin.left,
  right: box.right - origin.left,
  top: box.top - origin.top,
  bottom: box.bottom - origin.top,
});

/** @type {(from: Box, to: Box, lineHeight: number) => number} */
export const linesBetween = (from, to, lineHeight) => Math.round((from.top - to.top) / lineHeight);

/** @type {(box: Box, lineHeight: number) => number} */
export const gapAbove = (box, lineHeight) => lineHeight - (box.bottom - box.top);

/**
 * A lane is a share of the gap between lines.
 * @type {(from: Box, lane: number, lineHeight: number) => number}
 */
const laneHeight = (from, lane, lineHeight) => from.top - 1 - gapAbove(from, lineHeight) * lane;

/** @param {number} weight */
export const strokeWidth = (weight) => 0.9 + 3.1 * Math.sqrt(clamp(weight, 0, 1));

/**
 * A cubic curve that stops short of (x, y), so that its head ends exactly there.
 * @param {Point} start
 * @param {Point} firstControl
 * @param {Point} secondControl
 * @param {Point} end
 * @param {number} width
 */
function arrow([x0, y0], [x1, y1], [x2, y2], [x, y], width) {
  const size = 4.6 + width * 1.15;
  const length = Math.hypot(x - x2, y - y2) || 1;
  const [dx, dy] = [(x - x2) / length, (y - y2) / length];
  const [bx, by] = [x - dx * size, y - dy * size];
  const [nx, ny] = [-dy * size * 0.52, dx * size * 0.52];
  return {
    line: `M${point(x0, y0)}C${point(x1, y1)} ${point(x2 - dx * size * 0.6, y2 - dy * size * 0.6)} ${point(bx, by)}`,
    head: `M${point(x, y)}L${point(bx + nx, by + ny)}L${point(bx - nx, by - ny)}Z`,
  };
}

/**
 * Where an arrow meets a mention: a little towards its other end.
 * @param {Box} box
 * @param {Box} other
 */
export const lean = (box, other) =>
  middle(box) + clamp((middle(other) - middle(box)) / 14, -1, 1) * (box.right - box.left) * 0.24;

/**
 * From the top of a mention to the top of an antecedent on its line, or to the foot of one above. It runs along its
 * lane first, and so crosses any text steeply instead of striking it through.
 * @param {{ box: Box, x: number }} start
 * @param {{ box: Box, x: number }} end
 * @param {number} lane
 * @param {number} lineHeight
 * @param {number} width
 */
export function fullArrow({ box: from, x: x0 }, { box: to, x }, lane, lineHeight, width) {
  const y0 = from.top - 1;
  const y = laneHeight(from, lane, lineHeight);
  const across = x - x0;
  const lines = linesBetween(from, to, lineHeight);
  /** @type {Point} */
  const tip = [x, lines < 1 ? to.top - 1 : to.bottom + 1];
  if (Math.abs(across) > 2 * TURN) {
    const turn = Math.sign(across) * TURN;
    const run = `M${point(x0, y0)}Q${point(x0 + turn * 0.15, y)} ${point(x0 + turn, y)}`;
    /** @type {Point} */
    const control = lines > 1 ? [x, y - 6] : [x - turn * 0.2, y + (tip[1] - y) * 0.3];
    const last = arrow([x - turn, y], [x - turn * 0.5, y], control, tip, width);
    return { ...last, line: run + last.line.replace("M", "L") };
  }
  const sideways = across * 0.14;
  if (lines < 1) return arrow([x0, y0], [x0 + sideways, y - 5], [x - sideways, y - 2], tip, width);
  const bend = Math.min((y0 - tip[1]) * 0.62, 90);
  return arrow([x0, y0], [x0 + sideways, y0 - bend], [x - sideways, tip[1] + bend * 0.8], tip, width);
}

/**
 * Where a head's letter goes: on its arrow's lane, or beside an arrow that has none. B's is further out than A's.
 * @param {{ box: Box, x: number }} start
 * @param {{ x: number }} end
 * @param {number} lane
 * @param {number} lineHeight
 * @param {boolean} isSecond
 */
export function letterPlace(start, end, lane, lineHeight, isSecond) {
  const across = end.x - start.x;
  if (Math.abs(across) <= 2 * TURN) return [start.x + (start.x < middle(start.box) ? -12 : 5), start.box.top - 3];
  const along = Math.sign(across) * (isSecond ? TURN + 8 : TURN - 6);
  return [start.x + along - 3, laneHeight(start.box, lane, lineHeight) + 4];
}

/**
 * The start of a long link: it rises and turns to the right, where a label names the antecedent.
 * @param {Point} start
 * @param {number} rise
 * @param {number} width
 */
export function shortArrow([x, y], rise, width) {
  return arrow([x, y], [x, y - rise * 0.3], [x + 1, y - rise * 0.55], [x + 4, y - rise], width);
}

/**
 * In print, the little arrow before a label in the line. It points back and up.
 * @param {Omit<Box, "right">} label
 * @param {number} width
 */
export function labelArrow({ left, top, bottom }, width) {
  const [x, y] = [left + 15, bottom - 1];
  return arrow([x, y], [x - 1, y - 1], [x - 5, y - 6], [left + 3, top - 3], Math.min(width, 2.2));
}
