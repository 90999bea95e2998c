// A piece of work's name, Undo, Redo and History, and whether all of it is saved.
import { button, element } from "../../figures/assets/dom.js";
import { outbox } from "./outbox.js";
import { WordBox } from "./word_box.js";

/** @import { Mounting } from "./mounting.d.ts" */
/** @import { WorkBarData } from "./payloads.d.ts" */

/** @param {boolean} hasVersions */
function savingState(hasVersions) {
  const { held, waiting, failure, isConnected } = outbox();
  if (waiting.length && failure) return ["failed", `Not saved yet, but kept in this browser. ${failure}`];
  if (waiting.length && !isConnected) return ["failed", "Kept in this browser until the server is back"];
  if (waiting.length) return ["saving", "Saving…"];
  if (held) return ["typing", "Saved when you leave the box"];
  return ["saved", hasVersions ? "✓ All saved" : ""];
}

class WorkBar {
  /** @param {WorkBarData} data */
  constructor(data) {
    this.data = data;
    this.name = new WordBox(data.name);
    this.undo = button("Undo", () => this.travel("undo"));
    this.redo = button("Redo", () => this.travel("redo"));
    this.history = element("select", { "aria-label": "History", onchange: () => this.restore() });
    this.status = element("span", { role: "status" });
    this.root = element("div", { class: "ll-work" }, this.name.root, this.undo, this.redo, this.history, this.status);
  }

  /** @param {"undo" | "redo"} type */
  travel(type) {
    if (!this[type].disabled) outbox().push({ ...this.data.name.target, type });
  }

  restore() {
    outbox().push({ ...this.data.name.target, type: "restore", version: Number(this.history.value) });
    this.history.value = "";
  }

  /** @param {KeyboardEvent} event */
  onKeyDown = (event) => {
    const key = event.key?.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || event.altKey || !["z", "y"].includes(key) || !this.root.isConnected)
      return;
    // While the user types, the keys are the box's own. A list keeps the focus after a choice, and has no use for them.
    const [target] = event.composedPath();
    const isInBox = target instanceof Element && target.matches("input[type=text]:not([role=combobox]), textarea");
    if (isInBox && (outbox().held || !target.closest(".ll-box"))) return;
    event.preventDefault();
    this.travel(key === "y" || event.shiftKey ? "redo" : "undo");
  };

  /** @param {WorkBarData} data */
  show(data) {
    this.data = data;
    this.name.show(data.name);
    this.undo.title = data.undo ? `Undo: ${data.undo} (Ctrl+Z)` : "";
    this.redo.title = data.redo ? `Redo: ${data.redo} (Ctrl+Shift+Z)` : "";
    const versions = data.versions.map((label, value) =>
      element("option", { value, disabled: value === data.current }, label, value === data.current && " (shown)"),
    );
    this.history.replaceChildren(element("option", { value: "", hidden: true }, "History"), ...versions.reverse());
    this.history.value = "";
    this.history.disabled = versions.length < 2;
    outbox().watch(this.root, () => this.update());
  }

  // What is still on its way can be undone too, so neither button waits for the server.
  update() {
    const { held, waiting } = outbox();
    const own = [...waiting, held].filter((action) => action?.work === this.data.name.target.work);
    this.undo.disabled = !this.data.undo && !own.length;
    this.redo.disabled = !this.data.redo && !own.some((action) => action?.type === "undo");
    [this.status.dataset.saving, this.status.textContent] = savingState(this.data.versions.length > 0);
  }
}

/** @param {Mounting<WorkBarData, { bar: WorkBar }>} mounting */
export default function mount({ parentElement, data }) {
  const bar = (parentElement.bar ??= new WorkBar(data));
  if (!bar.root.isConnected) parentElement.append(bar.root);
  bar.show(data);
  addEventListener("keydown", bar.onKeyDown);
  return () => removeEventListener("keydown", bar.onKeyDown);
}
