// A text box of saved work. It shows the server's words, unless newer ones are on their way there.
import { element } from "../../figures/assets/dom.js";
import { outbox } from "./outbox.js";

/** @import { Unsent } from "./outbox.js" */
/** @import { BoxData } from "./payloads.d.ts" */

export class WordBox {
  /** @param {BoxData} data */
  constructor(data) {
    this.data = data;
    this.input = data.lines > 1 ? element("textarea", { rows: data.lines }) : element("input", { type: "text" });
    this.root = element("label", { class: "ll-box" }, element("span", {}, data.label), this.input);
    this.input.setAttribute("aria-label", data.label);
    this.input.dir = "auto";
    this.root.addEventListener("input", () => this.onInput());
    this.root.addEventListener("focusout", () => outbox().isPressing || outbox().commit());
    this.root.addEventListener("keydown", (event) => {
      const isDone = event.key === "Enter" && (data.lines === 1 || event.ctrlKey || event.metaKey);
      if (isDone && !event.isComposing) outbox().commit();
    });
  }

  /**
   * @param {Unsent | null} action
   * @returns {action is Extract<Unsent, { type: "words" }>}
   */
  isOwn(action) {
    return action?.type === "words" && action.work === this.data.target.work && action.field === this.data.field;
  }

  /** Without those that are still being typed. */
  sentWords() {
    const last = outbox().waiting.findLast((action) => this.isOwn(action)) ?? null;
    return this.isOwn(last) ? last.words : this.data.words;
  }

  onInput() {
    const words = this.input.value.toWellFormed();
    const { held } = outbox();
    const over = this.isOwn(held) ? held.over : this.sentWords();
    if (!this.isOwn(held)) outbox().commit();
    outbox().hold(words === over ? null : { ...this.data.target, type: "words", field: this.data.field, over, words });
  }

  /** @param {BoxData} data */
  show(data) {
    this.data = data;
    this.input.placeholder = data.placeholder;
    outbox().watch(this.root, () => {
      const { held } = outbox();
      const words = this.isOwn(held) ? held.words : this.sentWords();
      if (this.input.value !== words) this.input.value = words;
    });
  }
}
