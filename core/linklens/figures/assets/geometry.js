// Where arrows go. Pure functions from boxes to SVG paths.

/** @typedef {{ left: number, right: number, top: number, bottom: number }} Box */
/** @typedef {[x: number, y: number]} Point */

// A longer link would cross so much text that, with hundreds of them, none could be followed.
export const NEAR_LINES = 2;
const TURN = 44;

/** @type {(box: Box) => number} */
const middle = (box) => (box.left + box.right) / 2;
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
 * On one line an arc, lower the shorter it is. Across lines a curve from the top of the mention to the foot of
 * its antecedent. Each end leans towards the other, which keeps arrows that share a mention apart.
 * @param {Box} from
 * @param {Box} to
 * @param {number} lineHeight
 * @param {number} width
 */
export function fullArrow(from, to, lineHeight, width) {
  /** @type {(box: Box, towards: number) => number} */
  const lean = (box, towards) =>
    middle(box) + clamp((towards - middle(box)) / 14, -1, 1) * (box.right - box.left) * 0.24;
  /** @type {Point} */
  const start = [lean(from, middle(to)), from.top - 1];
  const x = lean(to, middle(from));
  const gap = lineHeight - (from.bottom - from.top);
  const across = x - start[0];
  const lines = linesBetween(from, to, lineHeight);
  if (lines < 1) {
    const rise = clamp(9 + Math.abs(across) * 0.045, 11, gap * 0.85);
    const inward = clamp(across * 0.16, -26, 26);
    return arrow(
      start,
      [start[0] + inward, start[1] - rise * 1.2],
      [x - inward, to.top - rise],
      [x, to.top - 1],
      width,
    );
  }
  /** @type {Point} */
  const end = [x, to.bottom + 1];
  if (lines > 1 && Math.abs(across) > 2 * TURN) {
    // Run along the gap above the mention first, and then cross the text steeply instead of striking it through.
    const [corner, y] = [x - Math.sign(across) * TURN, start[1] - gap * 0.55];
    const run = `M${point(...start)}C${point(start[0] + Math.sign(across) * 6, y - 3)} ${point((start[0] + corner) / 2, y)} ${point(corner, y)}`;
    const climb = arrow([corner, y], [x - Math.sign(across) * 8, y], [x, y - 6], end, width);
    return { ...climb, line: run + climb.line.replace(/^M[^C]+/, "") };
  }
  const bend = Math.min((start[1] - end[1]) * 0.62, 90);
  const sideways = clamp(across * 0.12, -22, 22);
  return arrow(start, [start[0] + sideways, start[1] - bend], [x - sideways, end[1] + bend * 0.8], end, width);
}

/**
 * The start of a long link: it rises and turns to the right, where a label names the antecedent.
 * @param {Box} from
 * @param {number} lineHeight
 * @param {number} width
 */
export function shortArrow(from, lineHeight, width, lift = 0) {
  const [x, y] = [Math.min(middle(from), from.left + 12), from.top - 1];
  const rise = (lineHeight - (from.bottom - from.top)) * 0.62 + lift;
  const paths = arrow([x, y], [x, y - rise * 0.3], [x + 1, y - rise * 0.55], [x + 4, y - rise], width);
  return { ...paths, label: [x + 9, y - rise + 9] };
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
