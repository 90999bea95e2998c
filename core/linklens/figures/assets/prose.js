// The passage as text with a span for each mention, and the sums that the rest of the view needs.
import { element } from "./dom.js";
import { directionOf, isolated, shorten } from "./writing.js";

/** @import { ArrowView } from "./arrow_view.js" */
/** @import { SystemData, ViewData } from "./view_data.d.ts" */

/** @typedef {{ start: number, end: number }} Stretch In code points. */
/** @typedef {"right" | "wrong" | "neutral"} Verdict */
/** @typedef {ReturnType<typeof describe>} Facts */

// Hues for entities, the commonest first. Red and blue come late, since the arrows use them.
const HUES = [42, 165, 285, 100, 325, 192, 22, 250, 66, 138, 305, 215];

/**
 * Once the hues run out they repeat, but never those of the four commonest entities.
 * @param {number} rank
 */
const hueOfRank = (rank) => HUES[rank < 4 ? rank : 4 + ((rank - 4) % (HUES.length - 4))];

const UNSURE_BELOW = 0.7; // as in reports/resolving.py

/** @type {(data: ViewData, mention: number) => boolean} */
export const isUnsure = (data, mention) => (data.confidence?.[mention] ?? 1) < UNSURE_BELOW;

/** @type {WeakMap<EventTarget, number>} */
const mentionsOfSpans = new WeakMap();

/** @param {EventTarget | null} span */
export const mentionOf = (span) => (span ? mentionsOfSpans.get(span) : undefined);

/**
 * Each entity's place among the hues. One keeps the place that its name had, so that a correction swaps no colours.
 * @param {number[]} entities the commonest first
 * @param {ViewData["names"]} names
 * @param {[string, number][]} earlier
 */
function rankForHues(entities, names, earlier) {
  /** @type {Map<number, number>} */
  const ranks = new Map();
  for (const [name, rank] of earlier) {
    const heir = entities.find((entity) => names[entity] === name && !ranks.has(entity));
    if (heir !== undefined) ranks.set(heir, rank);
  }
  const taken = new Set(ranks.values());
  const free = [...entities.keys()].filter((rank) => !taken.has(rank));
  entities.filter((entity) => !ranks.has(entity)).forEach((entity, place) => ranks.set(entity, free[place]));
  return ranks;
}

/**
 * @param {ViewData} data
 * @param {[string, number][]} [earlierHues] `namedHues` from before an edit
 */
export function describe(data, earlierHues = []) {
  const letters = Array.from(data.text); // offsets count code points, not UTF-16 units
  /** @type {Map<number, number>} */
  const sizes = new Map();
  for (const [, , entity] of data.mentions) sizes.set(entity, (sizes.get(entity) ?? 0) + 1);
  /** @param {number} entity */
  const size = (entity) => sizes.get(entity) ?? 0;
  const entities = [...sizes.keys()].sort((a, b) => size(b) - size(a));
  const coloured = entities.filter((entity) => size(entity) > 1);
  const ranks = rankForHues(coloured, data.names, earlierHues);
  const slices = new Map(data.slices?.map(([name, , members]) => [name, new Set(members)]));
  const wordsBefore = [0];
  // Words are as `word_positions` in Python counts them, since the server looks for links of a given length too.
  /** @param {number} at */
  const inWord = (at) => /[\p{L}\p{N}_]/u.test(letters[at] ?? " ");
  /** @param {number} at */
  const startsWord = (at) => inWord(at) && !inWord(at - 1) && !(/['’]/.test(letters[at - 1] ?? "") && inWord(at - 2));
  const ownStarts = data.wordStarts && new Set(data.wordStarts);
  letters.forEach((_, at) => wordsBefore.push(wordsBefore[at] + Number(ownStarts?.has(at) ?? startsWord(at))));
  /** @param {number} mention */
  const entityOf = (mention) => data.mentions[mention][2];
  /** @param {number} mention */
  const shown = (mention) => !data.scored || data.anaphors?.[mention];
  return {
    letters,
    direction: directionOf(data.text),
    baseline: data.language ? "string matching" : "simple rules",
    entities,
    size,
    entityOf,
    /** @type {[string, number][]} */
    namedHues: [...ranks].map(([entity, rank]) => [data.names[entity], rank]),
    /** @type {(entity: number) => number | null} */
    hue: (entity) => (size(entity) > 1 ? hueOfRank(ranks.get(entity) ?? 0) : null),
    /** @type {(entity: number, length?: number) => string} */
    name: (entity, length = 32) => isolated(shorten(data.names[entity] ?? "", length)),
    /** @type {(name: string, mention: number) => boolean} */
    inSlice: (name, mention) => slices.get(name)?.has(mention) ?? true,
    /** @type {(mention: number, length?: number) => string} */
    words: (mention, length = 40) =>
      isolated(shorten(letters.slice(...data.mentions[mention].slice(0, 2)).join(""), length)),
    /** @type {(mention: number, other: number) => number} */
    distance: (mention, other) => wordsBefore[data.mentions[mention][0]] - wordsBefore[data.mentions[other][0]],
    /** @type {(system: SystemData | undefined, mention: number) => number} */
    antecedent: (system, mention) => (system && (shown(mention) || system.unaided) ? system.links[mention] : -1),
    /** @type {(mention: number, other: number) => Verdict} */
    verdict: (mention, other) =>
      !data.scored ? "neutral" : other >= 0 && entityOf(mention) === entityOf(other) ? "right" : "wrong",
  };
}

/**
 * @param {HTMLElement} node
 * @param {number | null} hue
 */
export function paint(node, hue) {
  node.classList.add(hue === null ? "alone" : "tinted");
  if (hue !== null) node.style.setProperty("--hue", String(hue));
  return node;
}

/**
 * Fills `container` with the passage or a stretch of it, and returns each mention's spans.
 * A mention that crosses another's end needs several, and one outside the stretch has none.
 * @param {HTMLElement} container
 * @param {ViewData} data
 * @param {Facts} facts
 * @param {Stretch} [stretch]
 */
export function renderProse(container, data, facts, stretch) {
  const { start, end } = stretch ?? { start: 0, end: facts.letters.length };
  const places = data.mentions.map(([from, to]) => [Math.max(from, start), Math.min(to, end)]);
  const hits = stretch ? [] : (data.navigation?.hits ?? []);
  /** @type {HTMLElement[][]} */
  const spans = places.map(() => []);
  const order = [...places.keys()].filter((mention) => places[mention][0] < places[mention][1]);
  order.sort((a, b) => places[a][0] - places[b][0] || places[b][1] - places[a][1]);
  const edges = [...new Set([start, end, ...order.flatMap((mention) => places[mention]), ...hits.flat()])];
  edges.sort((a, b) => a - b);
  /** @type {number[]} */
  const stack = [];
  const innermost = () => spans[stack.at(-1) ?? -1]?.at(-1) ?? container;
  /** @param {number} mention */
  const open = (mention) => {
    const first = { "data-mention": mention, role: "button", "aria-pressed": "false", tabindex: mention ? -1 : 0 };
    const span = element("span", { class: "mention", ...(spans[mention].length || stretch ? {} : first) });
    mentionsOfSpans.set(span, mention);
    innermost().append(paint(span, facts.hue(facts.entityOf(mention))));
    spans[mention].push(span);
    stack.push(mention);
  };
  container.replaceChildren();
  container.dir = facts.direction;
  container.lang = data.language ?? "en"; // it chooses between the Japanese and the Chinese form of a character
  let next = 0;
  edges.forEach((edge, index) => {
    const ending = stack.findIndex((mention) => places[mention][1] === edge);
    if (ending >= 0)
      stack
        .splice(ending)
        .filter((mention) => places[mention][1] > edge)
        .forEach(open);
    while (next < order.length && places[order[next]][0] === edge) open(order[next++]);
    // A blank line is kept in the text but takes no room: lines are far apart already.
    const pieces = facts.letters
      .slice(edge, edges[index + 1] ?? edge)
      .join("")
      .split(/(?<=\n)(\s*\n)/)
      .map((piece, n) => (n % 2 ? element("span", { hidden: true }, piece) : piece));
    const isHit = hits.some(([from, to]) => from <= edge && edge < to);
    innermost().append(...(isHit ? [element("mark", {}, pieces)] : pieces));
  });
  return spans;
}

/**
 * Shows on the mentions what is selected, filtered out or disputed.
 * @param {ArrowView} view
 */
export function markMentions(view) {
  const { data, facts, state } = view;
  const { mention } = state;
  const antecedents = mention === null ? [] : data.systems.map((system) => facts.antecedent(system, mention));
  const filtering = mention === null && view.shown.length < view.linked.length;
  const involved = new Set(filtering ? view.shown.flatMap((one) => [one, data.systems[0].links[one]]) : []);
  view.spans.forEach((spans, index) => {
    const mate = mention !== null && facts.entityOf(index) === facts.entityOf(mention);
    const antecedent = antecedents.includes(index);
    const isOfAnother = state.entity !== "" && facts.entityOf(index) !== Number(state.entity);
    const isLeftOut = data.confidence && state.entity !== "" ? isOfAnother : filtering && !involved.has(index);
    const faded = mention === null ? isLeftOut : !mate && !antecedent && !state.grouping;
    const differs = data.systems.length > 1 && facts.antecedent(data.systems[0], index) >= 0 && view.differs(index);
    const [pressed, tabIndex] = [String(index === mention), index === (mention ?? 0) ? 0 : -1];
    if (spans[0].ariaPressed !== pressed) spans[0].ariaPressed = pressed;
    if (spans[0].tabIndex !== tabIndex) spans[0].tabIndex = tabIndex;
    for (const { classList } of spans) {
      classList.toggle("antecedent", antecedent);
      classList.toggle("mate", mate);
      classList.toggle("faded", faded);
      classList.toggle("differs", differs);
      if (data.confidence || data.editable) classList.toggle("unsure", isUnsure(data, index));
    }
  });
}

/**
 * Chromium alone lets a shadow root say what is selected in it.
 * @param {Node & { getSelection?: () => Selection | null }} root
 */
function selectedRange(root) {
  const selection = root.getSelection?.() ?? document.getSelection();
  if (selection?.getComposedRanges && root instanceof ShadowRoot && !("getSelection" in root))
    return selection.getComposedRanges({ shadowRoots: [root] }).at(0);
  return selection?.rangeCount ? selection.getRangeAt(0) : undefined;
}

/**
 * The selected stretch of the passage, without spaces at its ends.
 * @param {HTMLElement} container
 * @param {Facts} facts
 */
export function selectedStretch(container, facts) {
  const range = selectedRange(container.getRootNode());
  if (!range || !container.contains(range.startContainer) || !container.contains(range.endContainer)) return null;
  /** @type {(node: Node, within: number) => number} */
  const offset = (node, within) => {
    const before = document.createRange();
    before.setStart(container, 0);
    before.setEnd(node, within);
    return Array.from(before.toString()).length;
  };
  let [start, end] = [offset(range.startContainer, range.startOffset), offset(range.endContainer, range.endOffset)];
  while (start < end && /\s/.test(facts.letters[start])) start++;
  while (start < end && /\s/.test(facts.letters[end - 1])) end--;
  return start < end ? { start, end } : null;
}
