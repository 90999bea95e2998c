// The layer-by-head map beside the text: each head's score here, or what each chose for the selected mention.
import { button, element } from "./dom.js";
import { MOVES } from "./head_links.js";
import { MARKS } from "./inspector.js";

/** @import { ArrowView } from "./arrow_view.js" */
/** @import { Heads } from "./head_links.js" */
/** @import { Slice } from "./view_data.d.ts" */

const SHAPES = { right: "solid", wrong: "dash", neutral: "" };

/** @param {number | null} hue */
const inkOf = (hue) => (hue === null ? "#7d8590" : `hsl(${hue} 62% 43%)`);

export class HeadMap {
  /** The head on screen, or -1 for a combination. */
  current = -1;
  /** @type {number | string | undefined} The mention or the slice that the cells are about. */
  subject;
  /** @type {number[]} The entity that each head chose for that mention. */
  entities = [];
  /** @type {Map<number, HTMLElement>} For each of those entities. */
  chips = new Map();
  /** @type {number | null} */
  isolated = null;

  /**
   * @param {ArrowView} view
   * @param {Heads} heads
   */
  constructor(view, heads) {
    this.view = view;
    this.heads = heads;
    this.cells = heads.names.map((name, head) => {
      const [layer, number] = heads.place(head);
      const cell = element("div", { "data-head": name, role: "option", "aria-selected": "false", tabindex: -1 });
      cell.style.gridArea = `${heads.perLayer - number} / ${layer + 1}`;
      return cell;
    });
    this.grid = element(
      "div",
      {
        class: "cells",
        role: "listbox",
        "aria-label": "Heads: layers run across and heads up. Arrow keys move.",
        onclick: (event) => this.pick(this.headAt(event)),
        onpointerdown: (event) => event.pointerType === "mouse" && this.onSweep(event),
        onpointerover: (event) => this.onSweep(event),
        onpointerleave: () => this.read(),
        onkeydown: (event) => this.onKey(event),
      },
      this.cells,
    );
    this.grid.style.setProperty("--layers", String(heads.layers));
    this.grid.style.setProperty("--heads", String(heads.perLayer));
    this.title = element("summary");
    this.readout = element("p", { class: "readout" });
    this.legend = element("div", { class: "legend" });
    /** @type {(kind: string, name: string, count: number) => HTMLElement} */
    const axis = (kind, name, count) =>
      element(
        "div",
        { class: `axis ${kind}`, "aria-hidden": "true" },
        [0, name, count - 1].map((text) => element("span", {}, text)),
      );
    const plot = element(
      "div",
      { class: "plot" },
      axis("up", "head", heads.perLayer),
      this.grid,
      axis("across", "layer", heads.layers),
    );
    this.root = element("details", { class: "head-map", open: true }, this.title, plot, this.readout, this.legend);
  }

  /**
   * -1 between the cells.
   * @param {Event} event
   */
  headAt({ target }) {
    return this.cells.findIndex((cell) => cell === target);
  }

  /** @param {number} head */
  pick(head) {
    if (head < 0) return;
    if (head !== this.current) this.view.pickHead(this.heads.names[head]);
    this.cells[head].focus({ preventScroll: true });
  }

  /** @param {PointerEvent} event */
  onSweep(event) {
    const head = this.headAt(event);
    if (event.buttons === 1 && event.pointerType === "mouse") this.pick(head);
    this.read(head < 0 ? this.current : head);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const move = MOVES[event.key];
    const from = this.headAt(event);
    if (!move || from < 0) return;
    event.preventDefault();
    event.stopPropagation();
    const [layer, number] = this.heads.place(from).map((at, axis) => at + move[axis]);
    this.pick(this.heads.names.indexOf(`${layer}.${number}`));
  }

  // Says in words what a cell shows: the one pointed at, or else the current head's.
  read(head = this.current) {
    this.readout.textContent = head < 0 ? "Click a cell for one head's links." : this.cells[head].ariaLabel;
  }

  update() {
    const { data, state } = this.view;
    const mention = state.mention !== null && data.anaphors?.[state.mention] ? state.mention : null;
    const subject = mention ?? state.slice;
    if (subject !== this.subject) {
      this.subject = subject;
      this.isolate(null);
      this.root.classList.toggle("choices", mention !== null);
      const slice = data.slices?.find(([name]) => name === state.slice);
      if (mention !== null) this.showChoices(mention);
      else if (slice) this.showScores(slice);
    }
    /** @param {boolean} chosen */
    const mark = (chosen) => {
      this.cells[this.current]?.setAttribute("aria-selected", String(chosen));
      this.cells[Math.max(this.current, 0)].tabIndex = chosen ? 0 : -1;
    };
    mark(false);
    this.current = this.heads.names.indexOf(data.systems[0].head ?? "");
    mark(true);
    this.read();
  }

  /** @param {Slice} slice */
  showScores([slice, sliceLabel, anaphors]) {
    const { heads, view } = this;
    /** @type {(head: number, mention: number) => boolean} */
    const isRight = (head, mention) => view.facts.verdict(mention, heads.choice(head, mention)) === "right";
    const scores = this.cells.map((_, head) =>
      anaphors.reduce((sum, mention) => sum + Number(isRight(head, mention)), 0),
    );
    const [least, most] = [Math.min(...scores), Math.max(...scores)];
    this.cells.forEach((cell, head) => {
      cell.className = "";
      // Squared, since most heads are middling and the few good ones are what is looked for.
      const share = Math.round(4 + 96 * ((scores[head] - least) / (most - least || 1)) ** 2);
      Object.assign(cell.style, {
        color: "",
        backgroundColor: `color-mix(in srgb, currentColor ${share}%, transparent)`,
      });
      cell.ariaLabel = `${heads.label(head)}: ${scores[head]} of ${anaphors.length} right`;
    });
    const best = scores.indexOf(most);
    this.title.textContent = slice === "all" ? "Every head on this passage" : `Every head: ${sliceLabel.toLowerCase()}`;
    this.legend.replaceChildren(
      element("span", { class: "scale" }, String(least), element("i"), `${most} right`),
      most > least ? button(`Best: ${heads.label(best)}`, () => this.pick(best), { class: "chip alone" }) : "",
      element("small", {}, "Click, drag or use the arrow keys."),
    );
  }

  /** @param {number} mention */
  showChoices(mention) {
    const { heads, view } = this;
    const { facts } = view;
    const votes = new Map([[facts.entityOf(mention), 0]]);
    /** @type {Map<number, string>} */
    const worded = new Map();
    this.entities = this.cells.map((cell, head) => {
      const chosen = heads.choice(head, mention);
      const [entity, verdict] = [facts.entityOf(chosen), facts.verdict(mention, chosen)];
      votes.set(entity, (votes.get(entity) ?? 0) + 1);
      cell.className = SHAPES[verdict];
      Object.assign(cell.style, { color: inkOf(facts.hue(entity)), backgroundColor: "" });
      if (!worded.has(chosen)) {
        const [words, name] = [facts.words(chosen, 32), facts.name(entity)];
        worded.set(chosen, `${MARKS[verdict]} “${words}”${name === words ? "" : ` (${name})`}`);
      }
      cell.ariaLabel = `${heads.label(head)}: ${worded.get(chosen)}`;
      return entity;
    });
    const [own, ...others] = votes;
    this.title.textContent = `${own[1]} of ${this.cells.length} heads get this one`;
    /** @type {(votes: [entity: number, count: number], rank: number) => [number, HTMLElement]} */
    const chip = ([entity, count], rank) => {
      const verdict = rank ? "wrong" : "right";
      const swatch = element("i", { class: SHAPES[verdict] });
      swatch.style.color = inkOf(facts.hue(entity));
      const toggle = () => this.isolate(this.isolated === entity ? null : entity);
      const text = ` ${MARKS[verdict]} ${facts.name(entity, 16)} ${count}`;
      return [entity, button([swatch, text], toggle, { class: "chip", title: "Show only these heads" })];
    };
    this.chips = new Map([own, ...others.sort((a, b) => b[1] - a[1])].map(chip));
    this.legend.replaceChildren(...this.chips.values());
  }

  /**
   * Only the heads that chose one entity, which tells entities apart without their colours.
   * @param {number | null} entity
   */
  isolate(entity) {
    if (entity === this.isolated) return;
    this.isolated = entity;
    this.cells.forEach((cell, head) =>
      cell.classList.toggle("aside", entity !== null && this.entities[head] !== entity),
    );
    for (const [own, chip] of this.chips) chip.classList.toggle("isolated", own === entity);
  }
}
