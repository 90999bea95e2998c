// A site's passage page. It answers the arrow view as the dashboard's server does: by reading the address again.
import { ArrowView } from "../../figures/assets/arrow_view.js";
import { button, element, partOf } from "../../figures/assets/dom.js";
import { FIRST_ERROR } from "../../figures/assets/view_address.js";
import { loadData } from "./loading.js";
import { carryTheViewAlong, closeMenusInTime, filled, filledMarkup } from "./page_parts.js";
import { choose, search } from "./passage_choice.js";
import { ExampleLists } from "./passage_examples.js";

/** @import { Choice } from "./passage_choice.js" */
/** @import { RunData } from "./site_data.d.ts" */

/** @typedef {Record<string, string | null>} Changes */

const SEARCH_PAUSE_MS = 350;
const IN_A_PASSAGE = { mention: null, entity: null };

/**
 * @param {Changes} changes
 * @param {"pushState" | "replaceState"} how
 */
function changeAddress(changes, how) {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  if (url.href !== location.href) history[how](history.state, "", url);
}

/**
 * As if by Forward, so that the view reads the address too.
 * @param {Changes} changes
 * @param {"pushState" | "replaceState"} how
 */
function go(changes, how = "pushState") {
  changeAddress(changes, how);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** @param {unknown} fault */
function sayFault(fault) {
  partOf(document, "#answer").replaceChildren(
    element("p", { class: "doubt-about" }, /** @type {Error} */ (fault).message),
  );
}

/** @param {string} name */
const control = (name) => /** @type {HTMLInputElement} */ (partOf(document, `.lists [name=${name}]`));

class PassagePage {
  view = new ArrowView(partOf(document, "#arrows"));
  step = 0;
  /** @type {number | undefined} */
  typing;
  /** The address after the last search, since typing on from there is the same step of Back. */
  searchedAt = "";
  listedAs = "";
  remarkedOn = "";

  /**
   * @param {string} folder
   * @param {RunData} run
   * @param {string} exampleStyle
   */
  constructor(folder, run, exampleStyle) {
    this.folder = folder;
    this.run = run;
    this.examples = new ExampleLists(folder, run, exampleStyle);
    this.view.listen();
    addEventListener("popstate", () => this.show().catch(sayFault));
    control("head").append(...run.systems.map(([value, label]) => element("option", { value }, label)));
    control("head").addEventListener("change", () => go({ head: control("head").value }));
    control("order").addEventListener("change", () => go({ order: control("order").value }));
    control("passage").addEventListener("change", () => go({ ...IN_A_PASSAGE, passage: control("passage").value }));
    control("search").addEventListener("input", () => {
      clearTimeout(this.typing);
      this.typing = setTimeout(() => this.find().catch(sayFault), SEARCH_PAUSE_MS);
    });
  }

  async find() {
    const typed = control("search").value;
    const searched = await search(this.folder, this.run, typed);
    if (typed !== control("search").value) return;
    this.typing = undefined;
    const ids = searched?.found.map((number) => this.run.passages[number][0]) ?? [];
    const elsewhere = ids.length && !ids.includes(this.view.data.id) ? { ...IN_A_PASSAGE, passage: ids[0] } : {};
    go({ search: typed, ...elsewhere }, location.href === this.searchedAt ? "replaceState" : "pushState");
    this.searchedAt = location.href;
  }

  async show() {
    const { run, view } = this;
    const step = ++this.step;
    const choice = await choose(this.folder, run, new URLSearchParams(location.search));
    if (step !== this.step) return;
    const isOtherPassage = new URLSearchParams(location.search).get("passage") !== choice.view.id;
    const isSweeping = view.headAddress.timer !== undefined;
    if (!isSweeping)
      changeAddress(
        { head: choice.head, passage: choice.view.id, ...(isOtherPassage ? IN_A_PASSAGE : {}) },
        "replaceState",
      );
    const address = new URLSearchParams(location.search);
    const onward = choice.onward === undefined ? null : run.passages[choice.onward][0];
    const hits = choice.searched?.hits(choice.number) ?? [];
    this.drawLists(choice, address);
    this.drawRemarks(choice);
    view.show({ ...choice.view, navigation: { step, hits, filters: { slice: address.get("slice") }, onward } });
    this.drawAnswer(choice);
    this.examples.show(choice);
    // The scores tell where there are errors, but not whether those pass the rarer filters.
    if (address.get("mention") === FIRST_ERROR && !view.errors.length && onward)
      go({ passage: onward, mention: FIRST_ERROR }, "replaceState");
  }

  /** @param {Choice} choice */
  drawAnswer({ view, system, slice, number }) {
    const { facts } = this.view;
    const members = view.slices?.find(([name]) => name === slice)?.[2] ?? [];
    /** @param {number[]} links */
    const right = (links) => members.filter((mention) => facts.verdict(mention, links[mention]) === "right").length;
    const answer = view.systems.length
      ? filledMarkup(this.run.forms.answers[slice][Math.min(members.length, 2)], {
          name: system.name,
          right: right(view.systems[0].links),
          total: members.length,
          by_rules: right(view.rules ?? []),
        })
      : element("p", { class: "ll-answer", "data-answer": true }, system.notStored);
    partOf(document, "#answer").replaceChildren(answer);
    document.title = `${view.systems[0]?.label ?? system.name} · ${this.run.passages[number][1]} · ${this.run.title}`;
  }

  /**
   * @param {Choice} choice
   * @param {URLSearchParams} address
   */
  drawLists({ head, listed, scores, searched, view }, address) {
    const { passages, mapped, forms } = this.run;
    const marked = new Set(mapped.length < passages.length ? mapped : []);
    const options = listed.map((number) => {
      const [id, place, opening] = passages[number];
      const values = { place, opening, right: scores.right[number], anaphors: scores.anaphors[number] };
      return [id, (marked.has(number) ? `${forms.mark} ` : "") + filled(forms.label, values)];
    });
    if (this.listedAs !== String(options))
      control("passage").replaceChildren(...options.map(([value, label]) => element("option", { value }, label)));
    this.listedAs = String(options);
    control("passage").value = view.id;
    control("head").value = head;
    control("order").value = address.get("order") ?? "";
    control("order").value ||= "best";
    if (this.typing === undefined) control("search").value = address.get("search") ?? "";
    partOf(document, "#found").textContent = searched
      ? `Passage (${searched.found.length || "none"} found)`
      : "Passage";
  }

  /** @param {Choice} choice */
  drawRemarks({ unknown, head, view, drawable }) {
    // The address has been put right by then, so what was wrong with it stays until the reader moves on.
    if (this.remarkedOn === `${head} ${view.id}` && !unknown.length) return;
    this.remarkedOn = `${head} ${view.id}`;
    const open = () => go({ ...IN_A_PASSAGE, passage: this.run.passages[drawable[0]][0] });
    const offer = !view.systems.length && drawable.length > 0;
    partOf(document, "#remarks").replaceChildren(
      ...unknown.map((text) => element("p", { class: "doubt-about" }, text)),
      ...(offer ? [button("Open a passage that has them", open, { class: "button" })] : []),
    );
  }
}

/** @param {string} exampleStyle */
export default function start(exampleStyle) {
  closeMenusInTime();
  carryTheViewAlong();
  const lists = partOf(document, ".lists");
  lists.addEventListener("submit", (event) => event.preventDefault());
  const folder = `data/${lists.dataset.run}`;
  loadData(`${folder}/run.js`)
    .then((run) => new PassagePage(folder, /** @type {RunData} */ (run), exampleStyle).show())
    .catch(sayFault);
}
