// The filters above the passage and the legend under it.
import { button, element, shape } from "./dom.js";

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
    state.beyond && data.scored && "anaphors that the rules get wrong",
    state.differ && data.systems.length > 1 && "where A and B differ",
    state.entity !== "" && `the entity “${facts.name(Number(state.entity))}”`,
    state.slice !== "all" && data.slices?.find(([name]) => name === state.slice)?.[1].toLowerCase(),
    Number(state.distance) > 0 && `links of at least ${Number(state.distance)} words`,
  ].filter(Boolean);
}

/**
 * Returns the bar, and a function that makes its controls show the view's state.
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
  const bar = element(
    "div",
    { class: "toolbar" },
    data.scored && toggle("errors", "Errors only"),
    data.scored && toggle("beyond", "Rules get wrong", "Only anaphors that the rules baseline gets wrong"),
    data.systems.length > 1 && toggle("differ", "A ≠ B", "Only where the two disagree"),
    grouped.length > 0 &&
      choice("entity", "Entity", [["", "Every entity"], ...grouped.map((entity) => [entity, facts.name(entity)])]),
    data.slices &&
      choice(
        "slice",
        "Slice",
        data.slices.map(([name, label, members]) => [name, `${label} (${members.length})`]),
      ),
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
    data.scored && nextError,
  );
  return { bar, nextError, sync: () => controls.forEach((control) => control()) };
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

/**
 * @param {ArrowView} view
 * @param {(format: Format, stretch: StretchName) => void} save
 */
export function makeFooter(view, save) {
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
  const stretch = element(
    "select",
    { "aria-label": "Stretch to save" },
    Object.entries(STRETCHES).map(([value, text]) => element("option", { value }, text)),
  );
  const count = element("span", { class: "count", role: "status" });
  /** @param {Format} format */
  const saver = (format) =>
    button(format.toUpperCase(), () => save(format, /** @type {StretchName} */ (stretch.value)), {
      title: "Save as a figure",
    });
  const bar = element(
    "div",
    { class: "footer" },
    legendEntries(view.data).map(key),
    element("span", { class: "key" }, "thicker = more weight"),
    count,
    element("span", { class: "save" }, stretch, saver("svg"), saver("png")),
  );
  return { bar, count };
}
