// Adding, removing and grouping mentions in the user's own text.

/** @import { ArrowView } from "./arrow_view.js" */
/** @import { Stretch } from "./prose.js" */
/** @import { Edit, Mention, SystemData } from "./view_data.d.ts" */

/** @typedef {"gather" | "move" | "merge"} Grouping What a click on another mention does. */

/**
 * The links between mentions that are still there.
 * @param {ArrowView} view
 * @param {Mention[]} mentions
 * @returns {SystemData[]}
 */
function carriedLinks({ sent }, mentions) {
  /** @type {(all: Mention[]) => Map<string, number>} */
  const places = (all) => new Map(all.map(([start, end], place) => [`${start} ${end}`, place]));
  const [before, after] = [places(sent.mentions), places(mentions)];
  const oldPlaces = [...after.keys()].map((span) => before.get(span) ?? -1);
  const newPlaces = [...before.keys()].map((span) => after.get(span) ?? -1);
  return sent.systems.slice(0, 1).map(({ label, coarse, links, weights }) => ({
    label,
    coarse,
    links: oldPlaces.map((old) => newPlaces[links[old]] ?? -1),
    weights: oldPlaces.map((old) => weights[old] ?? 0),
    notes: [],
  }));
}

/**
 * Edits show at once; the server is told afterwards, and sends new links when it has them.
 * @param {ArrowView} view
 * @param {Edit} edit
 * @param {Mention[]} mentions as they are after it
 */
function applyEdit(view, edit, mentions) {
  mentions.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const { sent, facts } = view;
  const firsts = mentions
    .toReversed()
    .map(([start, end, entity]) => [entity, facts.letters.slice(start, end).join("")]);
  const names = { ...Object.fromEntries(firsts), ...sent.names };
  const sure = new Map(sent.mentions.map((mention, place) => [String(mention), sent.confidence?.[place]]));
  const confidence = sent.confidence && mentions.map((mention) => sure.get(String(mention)) ?? null);
  const systems = carriedLinks(view, mentions);
  view.show({ ...sent, mentions, names, confidence, systems, scored: false, slices: undefined });
  view.onEdit(edit);
}

/**
 * @param {ArrowView} view
 * @param {number} mention
 * @returns {[number, number]}
 */
function spanOf(view, mention) {
  const [start, end] = view.data.mentions[mention];
  return [start, end];
}

/** @param {ArrowView} view */
function newEntity(view) {
  return Math.max(-1, ...Object.keys(view.sent.names).map(Number)) + 1;
}

/**
 * @param {ArrowView} view
 * @param {Stretch} stretch
 */
export function addMention(view, { start, end }) {
  const find = () => view.data.mentions.findIndex((mention) => mention[0] === start && mention[1] === end);
  document.getSelection()?.removeAllRanges();
  if (find() < 0)
    applyEdit(view, { edit: "add", spans: [[start, end]] }, [...view.data.mentions, [start, end, newEntity(view)]]);
  view.select(find());
}

/**
 * @param {ArrowView} view
 * @param {number} mention
 */
export function removeMention(view, mention) {
  applyEdit(view, { edit: "remove", spans: [spanOf(view, mention)] }, view.data.mentions.toSpliced(mention, 1));
}

/**
 * @param {ArrowView} view
 * @param {number} mention
 * @param {number} other
 */
function mergeGroups(view, mention, other) {
  const [joining, entity] = [view.facts.entityOf(other), view.facts.entityOf(mention)];
  applyEdit(
    view,
    { edit: "group", spans: [spanOf(view, mention), spanOf(view, other)] },
    view.data.mentions.map(([start, end, own]) => [start, end, own === joining ? entity : own]),
  );
}

/**
 * @param {ArrowView} view
 * @param {number} mention
 * @param {number} other
 */
function moveTo(view, mention, other) {
  const [start, end] = view.data.mentions[mention];
  applyEdit(
    view,
    { edit: "move", spans: [[start, end], spanOf(view, other)] },
    view.data.mentions.with(mention, [start, end, view.facts.entityOf(other)]),
  );
}

/**
 * Lone mentions can be gathered one after another. A click on a grouped one is the last, so that the next click
 * selects again, and only "merge" ever joins two groups.
 * @param {ArrowView} view
 * @param {number} mention the selected one
 * @param {number} clicked
 */
export function regroup(view, mention, clicked) {
  const { facts, state } = view;
  if (facts.entityOf(mention) === facts.entityOf(clicked)) return;
  const [isGrouped, clickedIsGrouped] = [mention, clicked].map((one) => facts.size(facts.entityOf(one)) > 1);
  if (state.grouping === "move") moveTo(view, mention, clicked);
  else if (state.grouping === "gather" && isGrouped && clickedIsGrouped) moveTo(view, clicked, mention);
  else mergeGroups(view, mention, clicked);
  if (state.grouping === "move" || clickedIsGrouped) view.select(mention);
}

/**
 * @param {ArrowView} view
 * @param {number} mention
 */
export function ungroup(view, mention) {
  const [start, end] = view.data.mentions[mention];
  applyEdit(
    view,
    { edit: "ungroup", spans: [[start, end]] },
    view.data.mentions.with(mention, [start, end, newEntity(view)]),
  );
}
