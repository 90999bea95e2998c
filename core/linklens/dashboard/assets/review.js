// A manuscript's citations to read through. A tick or a note is an action on the saved work, like typing in any box.
import { element } from "../../figures/assets/dom.js";
import { outbox } from "./outbox.js";
import { WordBox } from "./word_box.js";

/** @import { Mounting } from "./mounting.d.ts" */
/** @import { BoxData, ReviewCard, ReviewData, Target } from "./payloads.d.ts" */

const KEYS = "Keys: J and K move, X ticks off, N writes a note.";

class Card {
  /**
   * @param {ReviewCard} data
   * @param {Target} target
   */
  constructor(data, target) {
    this.data = data;
    this.target = target;
    this.tick = element("input", { type: "checkbox", onchange: () => this.send(this.tick.checked) });
    this.note = new WordBox(this.noteData());
    this.root = element("article", { tabindex: -1, "data-citation": data.id, class: data.is_flagged && "flagged" });
    this.root.innerHTML = data.html; // escaped by the server, which writes the report with the same code
    const footer = element("footer", {}, element("label", {}, this.tick, " Ticked off"), this.note.root);
    if (data.id) this.root.append(footer);
  }

  /** @returns {BoxData} */
  noteData() {
    const { id, note } = this.data;
    return { target: this.target, field: `note:${id}`, label: "Note", words: note, lines: 1, placeholder: "" };
  }

  /** What the server will have, once it has heard of everything. */
  sentTick() {
    const field = `ticked:${this.data.id}`;
    const last = outbox().waiting.findLast(
      (action) => action.type === "words" && action.work === this.target.work && action.field === field,
    );
    return last?.type === "words" ? last.words : this.data.ticked;
  }

  /** @param {boolean} isTicked */
  send(isTicked) {
    const words = isTicked ? this.data.findings : "";
    const field = `ticked:${this.data.id}`;
    if (this.data.id) outbox().push({ ...this.target, type: "words", field, over: this.sentTick(), words });
  }

  /**
   * @param {ReviewCard} data
   * @param {Target} target
   */
  show(data, target) {
    Object.assign(this, { data, target });
    this.note.show(this.noteData());
  }

  update() {
    this.tick.checked = this.sentTick() === this.data.findings;
    this.root.classList.toggle("ticked", this.tick.checked);
  }

  focus() {
    this.root.focus({ preventScroll: true });
    this.root.scrollIntoView({ block: "nearest" });
  }
}

class Review {
  /** @param {ReviewData} data */
  constructor({ result, target, cards }) {
    this.id = `${target.work} ${result}`;
    this.cards = cards.map((card) => new Card(card, target));
    this.progress = element("span", { role: "status" });
    const above = element("p", { class: "ll-note" }, this.progress, " ", element("span", { class: "keys" }, KEYS));
    this.root = element(
      "div",
      { class: "ll-check ll-review" },
      above,
      this.cards.map((card) => card.root),
    );
  }

  /** @param {KeyboardEvent} event */
  onKeyDown = (event) => {
    const [target] = event.composedPath();
    if (event.ctrlKey || event.metaKey || event.altKey || !this.root.isConnected || !(target instanceof Element))
      return;
    const place = this.cards.findIndex((card) => card.root.contains(target));
    const current = this.cards[place];
    if (target.matches("input:not([type=checkbox]), textarea, select")) {
      if (["Enter", "Escape"].includes(event.key) && !event.isComposing) current?.focus();
      return;
    }
    const key = event.key?.toLowerCase();
    if (!["j", "k", "x", "n"].includes(key)) return;
    event.preventDefault();
    if (!current) (this.cards.find((card) => !card.tick.checked) ?? this.cards[0]).focus();
    else if (key === "n") current.note.input.focus();
    else if (key === "x") current.send(!current.tick.checked);
    else this.cards[place + (key === "j" ? 1 : -1)]?.focus();
  };

  /** @param {ReviewData} data */
  show({ target, cards }) {
    this.cards.forEach((card, place) => card.show(cards[place], target));
    outbox().watch(this.root, () => this.update());
  }

  update() {
    for (const card of this.cards) card.update();
    const open = this.cards.filter((card) => !card.tick.checked);
    const flagged = open.filter((card) => card.data.is_flagged).length;
    const left = flagged ? `, with ${flagged} flagged still to read` : "";
    this.progress.textContent = `Ticked off ${this.cards.length - open.length} of ${this.cards.length}${left}.`;
  }
}

/** @param {Mounting<ReviewData, { review: Review }>} mounting */
export default function mount({ parentElement, data }) {
  if (parentElement.review?.id !== `${data.target.work} ${data.result}`) {
    parentElement.review?.root.remove();
    parentElement.review = new Review(data);
  }
  const { review } = parentElement;
  if (!review.root.isConnected) parentElement.append(review.root);
  review.show(data);
  addEventListener("keydown", review.onKeyDown);
  return () => removeEventListener("keydown", review.onKeyDown);
}
