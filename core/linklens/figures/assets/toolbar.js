// The legend above the passage, and the filters and the ways to save it underneath.
import { button, element, isPresent, shape } from "./dom.js";

/** @import { ArrowView } from "./arrow_view.js" */
/** @import { Verdict } from "./prose.js" */
/** @import { Format } from "./saving.js" */
/** @import { ViewData } from "./view_data.d.ts" */

/** @typedef {typeof NO_FILTERS} Filters */
/** @typedef {keyof typeof STRETCHES} StretchName */

export const NO_FILTERS = {
  errors: false,
  beyond: false,
  differ: false,
  entity: "",
  distance: "",
  slice: "all",
  long: false,
};

/** @type {(keyof Filters)[]} */
const FOLDED = ["beyond", "differ", "entity", "distance", "long"];
const STRETCHES = { lines: "Lines in view", selected: "Selected text", whole: "Whole passage" };

/**
 * @param {ArrowView} view
 * @param {number} mention
 */
export function passesFilters(view, mention) {
  const { data, facts, state } = view;
  const antecedent = data.systems[0].links[mention];
  return (
    facts.inSlice(state.slice, mention) &&
    (!state.errors || !data.scored || facts.verdict(mention, antecedent) === "wrong") &&
    (!state.beyond || !data.scored || facts.verdict(mention, data.rules?.[mention] ?? -1) === "wrong") &&
    (!state.differ || data.systems.length < 2 || view.differs(mention)) &&
    (state.entity === "" || facts.entityOf(mention) === Number(state.entity)) &&
    facts.distance(mention, antecedent) >= Number(state.distance)
  );
}

/** @param {ArrowView} view */
export function filtersInWords({ data, facts, state }) {
  return [
    state.errors && data.scored && "errors",
    state.beyond && data.scored && `anaphors that ${data.language ? "string matching gets" : "the rules get"} wrong`,
    state.differ && data.systems.length > 1 && "where A and B differ",
    state.entity !== "" && `the entity “${facts.name(Number(state.entity))}”`,
    state.slice !== "all" && data.slices?.find(([name]) => name === state.slice)?.[1].toLowerCase(),
    Number(state.distance) > 0 && `links of at least ${Number(state.distance)} words`,
  ].filter(Boolean);
}

/**
 * Returns the controls, and a function that makes them show the view's state. The rarer ones are in a fold.
 * @param {ArrowView} view
 */
export function makeToolbar(view) {
  const { data, facts } = view;
  /** @type {(() => void)[]} */
  const controls = [];
  /** @type {(name: "entity" | "slice" | "distance", node: HTMLInputElement | HTMLSelectElement) => HTMLElement} */
  const bound = (name, node) => {
    node.addEventListener("input", () => view.update({ [name]: node.value }));
    controls.push(() => {
      if (node.value !== view.state[name]) node.value = view.state[name];
    });
    return node;
  };
  /** @type {(name: "errors" | "beyond" | "differ" | "long", label: string, title?: string) => HTMLElement} */
  const toggle = (name, label, title) => {
    const box = element("input", { type: "checkbox", oninput: () => view.update({ [name]: box.checked }) });
    controls.push(() => (box.checked = view.state[name]));
    return element("label", { class: "toggle", title }, box, label);
  };
  /** @type {(name: "entity" | "slice", label: string, options: (string | number)[][]) => HTMLElement} */
  const choice = (name, label, options) =>
    bound(
      name,
      element(
        "select",
        { "aria-label": label },
        options.map(([value, text]) => element("option", { value }, text)),
      ),
    );
  const nextError = button("Next error", () => view.nextError(), { class: "primary", "aria-live": "polite" });
  const grouped = facts.entities.filter((entity) => facts.size(entity) > 1);
  const summary = element("summary");
  controls.push(() => {
    const inUse = FOLDED.filter((name) => view.state[name] !== NO_FILTERS[name]).length;
    summary.textContent = inUse ? `More · ${inUse} on` : "More";
    summary.classList.toggle("primary", inUse > 0);
  });
  const folded = element(
    "div",
    {},
    data.scored &&
      (data.language
        ? toggle("beyond", "String matching gets wrong", "Only anaphors that the same-string baseline gets wrong")
        : toggle("beyond", "Rules get wrong", "Only anaphors that the rules baseline gets wrong")),
    data.systems.length > 1 && toggle("differ", "A ≠ B", "Only where the two disagree"),
    grouped.length > 0 &&
      choice("entity", "Entity", [["", "Every entity"], ...grouped.map((entity) => [entity, facts.name(entity)])]),
    element(
      "label",
      { class: "distance" },
      "At least",
      bound(
        "distance",
        element("input", {
          type: "number",
          min: 0,
          step: 10,
          placeholder: 0,
          "aria-label": "Minimum distance in words",
        }),
      ),
      "words",
    ),
    toggle("long", "Long links in full", "Otherwise a long link is a short arrow with its antecedent's words"),
  );
  const more = element("details", { class: "more" }, summary, folded);
  const parts = [
    data.scored && nextError,
    data.scored && toggle("errors", "Errors only"),
    data.slices &&
      choice(
        "slice",
        "Slice",
        data.slices.map(([name, label, members]) => [name, `${label} (${members.length})`]),
      ),
    more,
  ].filter(isPresent);
  return { parts, more, nextError, sync: () => controls.forEach((control) => control()) };
}

/**
 * @param {ViewData} data
 * @returns {[verdict: Verdict, label: string][]}
 */
export function legendEntries(data) {
  return data.scored
    ? [
        ["right", "right"],
        ["wrong", "wrong"],
      ]
    : [["neutral", "link (not scored)"]];
}

/** @param {ViewData} data */
export function makeKeys(data) {
  /** @param {[Verdict, string]} entry */
  const key = ([verdict, label]) =>
    element(
      "span",
      { class: "key" },
      shape(
        "svg",
        { width: 26, height: 8, class: `link ${verdict}` },
        shape("path", { class: "line", d: "M1 4H25", "stroke-width": 2.2 }),
      ),
      label,
    );
  return [...legendEntries(data).map(key), element("span", { class: "key weights" }, "thicker = more weight")];
}

/** @param {(format: Format, stretch: StretchName) => void} save */
export function makeSaver(save) {
  const stretch = element(
    "select",
    { "aria-label": "Stretch to save" },
    Object.entries(STRETCHES).map(([value, text]) => element("option", { value }, text)),
  );
  /** @param {Format} format */
  const saver = (format) =>
    button(format.toUpperCase(), () => save(format, /** @type {StretchName} */ (stretch.value)), {
      title: "Save as a figure",
    });
  return element("span", { class: "save" }, stretch, saver("svg"), saver("png"));
}
