// A head's telling examples. Each is a link that opens in the arrow view above, with no new page load.
import { button, element } from "./dom.js";
import { directionOf, isolated } from "./writing.js";

/** @import { ExampleRow, ExamplesData } from "./view_data.d.ts" */

const AT_FIRST = 5;
// The examples are of the chosen slice. Other filters could hide one, and are left behind.
const KEPT = ["model", "corpus", "run", "versus", "order", "rank", "slice"];

/**
 * @param {string} head
 * @param {ExampleRow} example
 */
function addressOf(head, { passage, mention }) {
  const kept = [...new URLSearchParams(location.search)].filter(([name]) => KEPT.includes(name));
  return `${location.pathname}?${new URLSearchParams([...kept, ...Object.entries({ head, passage, mention: String(mention) })])}`;
}

/**
 * @param {string} head
 * @param {ExampleRow} example
 */
function row(head, example) {
  /** @param {MouseEvent} event */
  const open = (event) => {
    link.href = addressOf(head, example);
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.pushState(history.state, "", link.href);
    dispatchEvent(new PopStateEvent("popstate"));
    document.querySelector(".st-key-arrows, #arrows")?.scrollIntoView({ block: "start" });
  };
  /** @type {HTMLAnchorElement} */
  const link = element(
    "a",
    { href: addressOf(head, example), onclick: open, "data-example": example.mention },
    element(
      "span",
      { class: "context", dir: directionOf(example.before + example.anaphor + example.after) },
      example.before,
      element("b", {}, example.anaphor),
      example.after,
    ),
    element(
      "span",
      { class: "chose" },
      "→ ",
      element("b", {}, isolated(example.antecedent)),
      example.meant && `, not ${isolated(example.meant)}`,
      ` · ${example.measure}`,
    ),
    element("small", {}, example.place),
  );
  return link;
}

/** @param {{ data: ExamplesData, parentElement: ParentNode }} mounting */
export default function mountExamples({ parentElement, data }) {
  const old = parentElement.querySelector(".examples");
  const lists = data.kinds.map(([title, examples]) =>
    element(
      "section",
      {},
      element("h4", {}, title),
      examples.map((example) => row(data.head, example)),
      !examples.length && element("small", {}, "There is none."),
    ),
  );
  const root = element("div", { class: old?.className ?? "examples brief" }, lists);
  if (data.kinds.some(([, examples]) => examples.length > AT_FIRST))
    root.append(button("Show more", () => root.classList.remove("brief")));
  old?.remove();
  parentElement.append(root);
}
