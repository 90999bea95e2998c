// Who is who in a resolved text: the cast, one person's mentions, and the mentions that are least sure.
import { button, element } from "./dom.js";
import { regroup } from "./editing.js";
import { isUnsure, paint } from "./prose.js";
import { reveal } from "./scrolling.js";

/** @import { ArrowView } from "./arrow_view.js" */

const SHOWN_ENTITIES = 12;
const SHOWN_UNSURE = 30;
const SHOWN_MENTIONS = 200;
const CONTEXT_LETTERS = 40;

/**
 * A click picks out the entity's mentions, and a second one lets go.
 * @param {ArrowView} view
 * @param {number} entity
 */
export function entityChip(view, entity) {
  const { data, facts, state } = view;
  const isChosen = state.entity === String(entity);
  const toggle = () => {
    view.update({ entity: isChosen ? "" : String(entity) });
    if (!isChosen && data.confidence) reveal(view, mentionsOf(view, entity)[0]);
  };
  const chip = button(`${facts.name(entity)} · ${facts.size(entity)}`, toggle, {
    class: "chip",
    "data-entity": entity,
    "aria-current": String(isChosen),
  });
  return paint(chip, facts.hue(entity));
}

/**
 * @param {ArrowView} view
 * @param {number} entity
 */
function mentionsOf({ data, facts }, entity) {
  return [...data.mentions.keys()].filter((mention) => facts.entityOf(mention) === entity);
}

/**
 * While a mention is being moved or its group merged: the other entities, to choose among.
 * @param {ArrowView} view
 * @param {number} mention
 */
export function destinations(view, mention) {
  const { facts } = view;
  /** @param {number} entity */
  const chip = (entity) => {
    const choose = () => {
      regroup(view, mention, mentionsOf(view, entity)[0]);
      view.select(mention);
    };
    return paint(button(facts.name(entity), choose, { class: "chip" }), facts.hue(entity));
  };
  const others = facts.entities.filter((entity) => entity !== facts.entityOf(mention));
  return element("div", { class: "chips destinations" }, others.slice(0, SHOWN_ENTITIES).map(chip));
}

/** @param {number | null | undefined} confidence */
export const asPercent = (confidence) => (confidence == null ? "" : `${Math.floor(100 * confidence)}%`);

/**
 * @param {ArrowView} view
 * @param {number} mention
 */
function wayTo(view, mention) {
  const [start, end] = view.data.mentions[mention];
  const title = `…${view.facts.letters.slice(Math.max(start - CONTEXT_LETTERS, 0), end + CONTEXT_LETTERS).join("")}…`;
  const chip = button(view.facts.words(mention, 24), () => view.goTo(mention), { class: "chip", title });
  return paint(chip, view.facts.hue(view.facts.entityOf(mention)));
}

/**
 * @param {ArrowView} view
 * @param {number} entity
 */
function ofEntity(view, entity) {
  const mentions = mentionsOf(view, entity);
  const rest = mentions.length - SHOWN_MENTIONS;
  return [
    element("h4", {}, `Mentions of ${view.facts.name(entity)}`),
    element(
      "div",
      { class: "chips of-entity" },
      mentions.slice(0, SHOWN_MENTIONS).map((mention) => wayTo(view, mention)),
    ),
    rest > 0 && element("p", { class: "note" }, `And ${rest} more, coloured in the text.`),
  ];
}

/** @param {ArrowView} view */
function leastSure(view) {
  const { data, facts } = view;
  /** @param {number} mention */
  const confidence = (mention) => data.confidence?.[mention] ?? 1;
  const unsure = [...data.mentions.keys()].filter((mention) => isUnsure(data, mention));
  /** @param {number} mention */
  const row = (mention) => {
    const entity = facts.entityOf(mention);
    const isNew = data.mentions.findIndex((one) => one[2] === entity) === mention;
    const earlier = facts.words(mention, 32) === facts.name(entity) ? "the earlier " : "";
    return element(
      "div",
      { class: "doubt" },
      wayTo(view, mention),
      element("small", {}, isNew ? "is first mentioned here?" : `is ${earlier}${facts.name(entity)}?`),
      element("span", { class: "weight", title: "Confidence" }, asPercent(confidence(mention))),
    );
  };
  unsure.sort((a, b) => confidence(a) - confidence(b));
  return unsure.length ? [element("h4", {}, "Least sure"), ...unsure.slice(0, SHOWN_UNSURE).map(row)] : [];
}

/** @param {ArrowView} view */
export function castPanel(view) {
  const { facts, state } = view;
  const chosen = state.entity === "" || !facts.size(Number(state.entity)) ? null : Number(state.entity);
  const shown = view.showsWholeCast ? facts.entities : facts.entities.slice(0, SHOWN_ENTITIES);
  const showAll = () => {
    view.showsWholeCast = !view.showsWholeCast;
    view.update({});
  };
  const rest = facts.entities.length - SHOWN_ENTITIES;
  return [
    element("h3", {}, "Who is who"),
    element(
      "div",
      { class: "chips cast" },
      shown.map((entity) => entityChip(view, entity)),
      rest > 0 && button(view.showsWholeCast ? "Fewer" : `${rest} more`, showAll, { class: "chip" }),
    ),
    ...(chosen === null ? leastSure(view) : ofEntity(view, chosen)),
  ];
}
