// The panel beside the passage: a summary, or everything about the selected mention.
import { asPercent, castPanel, destinations, entityChip } from "./cast.js";
import { button, element, isPresent } from "./dom.js";
import { removeMention, ungroup } from "./editing.js";
import { paint } from "./prose.js";
import { jump, reveal } from "./scrolling.js";

/** @import { ArrowView } from "./arrow_view.js" */
/** @import { Grouping } from "./editing.js" */
/** @import { ViewData } from "./view_data.d.ts" */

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
  const chip = button(view.facts.words(mention, 30), () => reveal(view, mention), { class: "chip", title: "Show it" });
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
 * @param {string} [weight]
 */
function candidateRow(view, mention, candidate, weight) {
  const verdict = view.facts.verdict(mention, candidate);
  return element(
    "div",
    { class: "candidate" },
    element("span", { class: `mark ${verdict}`, title: verdict }, MARKS[verdict]),
    mentionChip(view, candidate),
    element("small", {}, `${plural(view.facts.distance(mention, candidate), "word")} back`),
    element("span", { class: "weight", title: "The weight of attention" }, weight),
  );
}

/**
 * With its letter, if there are two.
 * @param {ViewData} data
 * @param {number} index
 */
const systemName = ({ systems }, index) => (systems.length > 1 ? `${"AB"[index]}: ` : "") + systems[index].label;

/**
 * What each head and the rules chose, one under the other, before anything else about them.
 * @param {ArrowView} view
 * @param {number} mention
 */
function choices(view, mention) {
  const { data, facts } = view;
  const ofSystems = data.systems.flatMap((system, index) => {
    const antecedent = facts.antecedent(system, mention);
    const weight = weightText(system.weights[mention], system.coarse);
    if (antecedent < 0) return [];
    return [heading(`${systemName(data, index)} links to`), candidateRow(view, mention, antecedent, weight)];
  });
  if (!data.scored || !data.anaphors?.[mention] || !data.systems.length) return ofSystems;
  const ruled = data.rules?.[mention] ?? -1;
  return [
    ...ofSystems,
    heading(data.language ? "String matching links to" : "Simple rules link to"),
    ruled < 0 ? note(`${MARKS.wrong} Nothing.`) : candidateRow(view, mention, ruled),
  ];
}

/**
 * @param {ArrowView} view
 * @param {number} mention
 */
function particulars(view, mention) {
  const { data } = view;
  const [first] = data.systems;
  const runnersUp = (first.candidates?.[mention] ?? []).slice(1);
  /** @type {(index: number, text: string) => HTMLElement} */
  const noteOn = (index, text) => note(data.systems.length > 1 ? `${"AB"[index]}: ${text}` : text);
  return [
    button("", () => jump(view), { class: "jump", hidden: true }),
    ...data.systems.flatMap((system, index) => [
      system.hidden?.includes(mention) && noteOn(index, "Every antecedent lies outside this layer's sliding window."),
      system.coarse && noteOn(index, "A coarse weight, with no runners-up."),
      system.notes[mention] && noteOn(index, system.notes[mention]),
    ]),
    runnersUp.length > 0 && heading(data.systems.length > 1 ? "Runners-up of A" : "Runners-up"),
    ...runnersUp.map(([candidate, weight]) => candidateRow(view, mention, candidate, weightText(weight, false))),
  ];
}

/**
 * @param {ArrowView} view
 * @param {number} mention
 */
function editingSection(view, mention) {
  const { grouping } = view.state;
  const size = view.facts.size(view.facts.entityOf(mention));
  /** @type {(label: string, wanted: Grouping | null, look?: string) => HTMLElement} */
  const switcher = (label, wanted, look) => button(label, () => view.update({ grouping: wanted }), { class: look });
  const hints = {
    gather: "Click each mention of the same entity.",
    move: "Click whom it belongs to, here or in the text. The rest of its group stays.",
    merge: `Click a name here or a mention in the text. That whole group and these ${size} become one entity.`,
  };
  const remove = button("Remove", () => removeMention(view, mention));
  /** @param {HTMLElement[]} parts */
  const actions = (...parts) => element("div", { class: "actions" }, parts);
  if (grouping)
    return actions(switcher(grouping === "move" ? "Cancel" : "Done grouping", null, "primary"), note(hints[grouping]));
  if (size === 1) return actions(switcher("Group with…", "gather", "primary"), remove);
  return actions(
    switcher("Move to…", "move", "primary"),
    button("Ungroup", () => ungroup(view, mention)),
    remove,
    switcher("Merge group with…", "merge"),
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
  const group =
    (data.scored || facts.size(entity) > 1) && `${facts.name(entity)}, ${plural(facts.size(entity), "mention")}`;
  const title = element(
    "h3",
    {},
    element("span", {}, `“${facts.words(mention, 60)}”`),
    element("small", { title: group }, group),
    button("×", () => view.select(null), { "aria-label": "Clear the selection" }),
  );
  const answers = element(
    "div",
    { class: "answers" },
    title,
    data.confidence?.[mention] != null && note(`Confidence ${asPercent(data.confidence[mention])}`),
    data.editable && editingSection(view, mention),
    ["move", "merge"].includes(view.state.grouping ?? "") && destinations(view, mention),
    !linked && data.systems.length > 0 && note(whyUnlinked(data, mention)),
    choices(view, mention),
  );
  return [answers, ...(linked ? particulars(view, mention) : [])];
}

/**
 * In the chosen slice. Not of `view.linked`: a resolver may leave an anaphor without a link.
 * @param {ArrowView} view
 */
function tallies({ data, facts, state }) {
  const anaphors = data.slices?.find(([name]) => name === state.slice)?.[2] ?? [];
  /** @type {(label: string, links: number[]) => HTMLElement} */
  const tally = (label, links) => {
    const right = anaphors.filter((mention) => facts.verdict(mention, links[mention]) === "right");
    return element(
      "p",
      { class: "tally" },
      element("span", {}, label),
      element("b", {}, `${right.length} of ${anaphors.length}`),
    );
  };
  return [
    heading(state.slice === "all" ? "Right in this passage" : "Right in this slice"),
    ...data.systems.map((system, index) => tally(systemName(data, index), system.links)),
    tally(facts.baseline, data.rules ?? []),
  ];
}

/** @param {ArrowView} view */
function summaryPanel(view) {
  const { data, facts } = view;
  const grouped = facts.entities.filter((entity) => facts.size(entity) > 1).slice(0, 12);
  const scored = data.scored && data.systems.length > 0;
  const names = data.systems.map((_, index) => systemName(data, index));
  const differing = names.length > 1 ? view.linked.filter((mention) => view.differs(mention)) : null;
  const difference =
    differing &&
    note(
      data.systems[1].changed
        ? `The edit changed ${plural(differing.length, "link")}, outlined in the text. A is now, and B was before.`
        : `A and B pick different entities on ${plural(differing.length, "link")}, outlined in the text.`,
    );
  if (data.confidence)
    return [
      ...castPanel(view),
      difference,
      data.editable && note("Click a mention to correct it, or select words to add one."),
    ];
  return [
    element("h3", {}, data.editable ? "Select words to add a mention" : "Click a mention"),
    data.editable && note("Click a mention to group or remove it."),
    // A page has the tallies in its answer.
    ...(scored
      ? data.navigation
        ? [note(`See what ${names.join(", ")} and ${facts.baseline} link it to.`)]
        : tallies(view)
      : []),
    difference,
    grouped.length > 0 && heading("Entities"),
    element(
      "div",
      { class: "chips" },
      grouped.map((entity) => entityChip(view, entity)),
    ),
    element("p", { class: "note keys" }, "Keys: ← → mentions, A antecedent, N next error, Esc clears."),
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
