// Adding, removing and grouping mentions in the user's own text.

/** @import { ArrowView } from "./arrow_view.js" */
/** @import { Stretch } from "./prose.js" */
/** @import { Edit, Mention } from "./view_data.d.ts" */

/**
 * Edits show at once; the server is told afterwards, and sends new links when it has them.
 * @param {ArrowView} view
 * @param {Edit} edit
 * @param {Mention[]} mentions as they are after it
 */
function applyEdit(view, edit, mentions) {
  mentions.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const names = Object.fromEntries(
    mentions.toReversed().map(([start, end, entity]) => [entity, view.facts.letters.slice(start, end).join("")]),
  );
  view.show({ ...view.sent, mentions, names, systems: [], scored: false, slices: undefined });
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
  return Math.max(-1, ...view.facts.entities) + 1;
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
export function groupWith(view, mention, other) {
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
 */
export function ungroup(view, mention) {
  const [start, end] = view.data.mentions[mention];
  applyEdit(
    view,
    { edit: "ungroup", spans: [[start, end]] },
    view.data.mentions.with(mention, [start, end, newEntity(view)]),
  );
}
