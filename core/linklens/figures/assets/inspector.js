// The panel beside the passage: a summary, or everything about the selected mention.
import { button, element, isPresent } from "./dom.js";
import { removeMention, ungroup } from "./editing.js";
import { paint } from "./prose.js";

/** @import { ArrowView } from "./arrow_view.js" */
/** @import { SystemData, ViewData } from "./view_data.d.ts" */

export const MARKS = { right: "✓", wrong: "✗", neutral: "" };

/** @type {(count: number, noun: string) => string} */
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
/** @param {string} text */
const heading = (text) => element("h4", {}, text);
/** @param {string} text */
const note = (text) => element("p", { class: "note" }, text);

/**
 * @param {ArrowView} view
 * @param {number} mention
 */
function mentionChip(view, mention) {
  const chip = button(view.facts.words(mention, 30), () => view.reveal(mention), { class: "chip", title: "Show it" });
  return paint(chip, view.facts.hue(view.facts.entityOf(mention)));
}

/**
 * @param {number} weight
 * @param {boolean} coarse
 */
function weightText(weight, coarse) {
  if (weight < 0.001 && (weight > 0 || coarse)) return "<0.001";
  return coarse ? `≈${Number(weight.toPrecision(2))}` : weight.toFixed(3);
}

/**
 * @param {ArrowView} view
 * @param {number} mention
 * @param {number} candidate
 * @param {number} [weight]
 */
function candidateRow(view, mention, candidate, weight, scale = 0, coarse = false) {
  const verdict = view.facts.verdict(mention, candidate);
  const bar = weight === undefined ? null : element("span", { class: `bar ${verdict}` });
  bar?.style.setProperty("width", `${(100 * (weight ?? 0)) / (scale || 1)}%`);
  return element(
    "div",
    { class: "candidate" },
    element("span", { class: `mark ${verdict}`, title: verdict }, MARKS[verdict]),
    element(
      "span",
      {},
      mentionChip(view, candidate),
      element("small", {}, ` ${plural(view.facts.distance(mention, candidate), "word")} back`),
    ),
    element("span", { class: "weight" }, weight !== undefined && weightText(weight, coarse)),
    bar,
  );
}

/**
 * @param {ArrowView} view
 * @param {SystemData} system
 * @param {number} mention
 * @param {boolean} isMain
 */
function systemSection(view, system, mention, isMain) {
  const antecedent = view.facts.antecedent(system, mention);
  if (antecedent < 0) return [];
  const weight = system.weights[mention];
  const others = isMain ? (system.candidates?.[mention] ?? []).slice(1) : [];
  return [
    heading(`${view.data.systems.length > 1 ? (isMain ? "A: " : "B: ") : ""}${system.label} links to`),
    candidateRow(view, mention, antecedent, weight, weight, system.coarse),
    system.hidden?.includes(mention) && note("Every antecedent lies outside this layer's sliding window."),
    system.coarse && note("A coarse weight, with no runners-up."),
    system.notes[mention] && note(system.notes[mention]),
    isMain && button("", () => view.jump(), { class: "jump", hidden: true }),
    others.length > 0 && heading("Runners-up"),
    ...others.map(([candidate, score]) => candidateRow(view, mention, candidate, score, weight)),
  ];
}

/**
 * @param {ArrowView} view
 * @param {number} mention
 */
function editingSection(view, mention) {
  const grouping = view.state.grouping;
  return element(
    "div",
    { class: "actions" },
    button(grouping ? "Done grouping" : "Group with…", () => view.update({ grouping: !grouping }), {
      class: "primary",
    }),
    view.facts.size(view.facts.entityOf(mention)) > 1 && button("Ungroup", () => ungroup(view, mention)),
    button("Remove", () => removeMention(view, mention)),
    grouping && note("Click each mention of the same entity."),
  );
}

/**
 * @param {ViewData} data
 * @param {number} mention
 */
function whyUnlinked(data, mention) {
  if (!data.scored) return "No mention comes before it.";
  if (!data.systems[0].unaided) return "Its entity's first mention: there is no antecedent to find.";
  return data.anaphors?.[mention]
    ? "✗ The resolver starts a new entity here, but this one was mentioned before."
    : "✓ The resolver starts a new entity here, and it is one.";
}

/**
 * @param {ArrowView} view
 * @param {number} mention
 */
function mentionPanel(view, mention) {
  const { data, facts } = view;
  const entity = facts.entityOf(mention);
  const linked = facts.antecedent(data.systems[0], mention) >= 0;
  const ruled = data.rules?.[mention] ?? -1;
  return [
    element(
      "h3",
      {},
      `“${facts.words(mention, 60)}”`,
      button("×", () => view.select(null), { "aria-label": "Clear the selection" }),
    ),
    (data.scored || facts.size(entity) > 1) && note(`${facts.name(entity)}, ${plural(facts.size(entity), "mention")}`),
    data.editable && editingSection(view, mention),
    !linked && data.systems.length > 0 && note(whyUnlinked(data, mention)),
    ...data.systems.flatMap((system, index) => systemSection(view, system, mention, index === 0)),
    ...(linked && data.scored
      ? [heading("The rules baseline chose"), ruled < 0 ? note("No link.") : candidateRow(view, mention, ruled)]
      : []),
  ];
}

/** @param {ArrowView} view */
function summaryPanel(view) {
  const { data, facts } = view;
  const linked = view.linked;
  // Not `linked`: a resolver may leave an anaphor without a link.
  const anaphors = (data.anaphors ?? []).flatMap((flag, mention) => (flag ? [mention] : []));
  /** @param {number[]} links */
  const right = (links) => anaphors.filter((mention) => facts.verdict(mention, links[mention]) === "right").length;
  /** @type {(label: string, links: number[]) => HTMLElement} */
  const tally = (label, links) =>
    element(
      "p",
      { class: "tally" },
      element("span", {}, label),
      element("b", {}, `${right(links)} of ${anaphors.length}`),
    );
  /** @param {number} index */
  const prefix = (index) => (data.systems.length > 1 ? `${"AB"[index]}: ` : "");
  /** @param {number} entity */
  const entityChip = (entity) => {
    const toggle = () => view.update({ entity: view.state.entity === String(entity) ? "" : String(entity) });
    return paint(button(`${facts.name(entity)} · ${facts.size(entity)}`, toggle, { class: "chip" }), facts.hue(entity));
  };
  const grouped = facts.entities.filter((entity) => facts.size(entity) > 1).slice(0, 12);
  const scored = data.scored && data.systems.length > 0;
  return [
    element("h3", {}, data.editable ? "Select words to add a mention" : "Click a mention"),
    data.editable && note("Click a mention to group or remove it."),
    ...(scored
      ? [
          heading("Right in this passage"),
          ...data.systems.map((system, n) => tally(prefix(n) + system.label, system.links)),
          tally("rules baseline", data.rules ?? []),
        ]
      : []),
    data.systems.length > 1 &&
      note(
        `A and B ${data.editable ? "differ" : "pick different entities"} on ${plural(linked.filter((mention) => view.differs(mention)).length, "link")}, outlined in the text.`,
      ),
    grouped.length > 0 && heading("Entities"),
    element("div", { class: "chips" }, grouped.map(entityChip)),
    heading("Keys"),
    note("← → move between mentions, A shows the antecedent, N goes to the next error, Esc clears."),
  ];
}

/**
 * @param {HTMLElement} panel
 * @param {ArrowView} view
 */
export function renderInspector(panel, view) {
  const mention = view.state.mention;
  panel.replaceChildren(...(mention === null ? summaryPanel(view) : mentionPanel(view, mention)).filter(isPresent));
}
