// The layer-by-head map beside the text: each head's score here, or what each chose for the selected mention.
import { button, element } from "./dom.js";
import { MARKS } from "./inspector.js";

const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const SHAPES = { right: "solid", wrong: "dash" };

const inkOf = (hue) => (hue === null ? "#7d8590" : `hsl(${hue} 62% 43%)`);

export class HeadMap {
  constructor(view, heads) {
    Object.assign(this, { view, heads });
    this.cells = heads.names.map((name, head) => {
      const [layer, number] = heads.place(head);
      const cell = element("div", { "data-head": name, role: "option", "aria-selected": "false", tabindex: -1 });
      cell.style.gridArea = `${heads.perLayer - number} / ${layer + 1}`;
      return Object.assign(cell, { headIndex: head });
    });
    this.grid = element(
      "div",
      {
        class: "cells",
        role: "listbox",
        "aria-label": "Heads: layers run across and heads up. Arrow keys move.",
        onclick: ({ target }) => this.pick(target.headIndex),
        onpointerdown: (event) => event.pointerType === "mouse" && this.onSweep(event),
        onpointerover: (event) => this.onSweep(event),
        onpointerleave: () => this.read(),
        onkeydown: (event) => this.onKey(event),
      },
      this.cells,
    );
    this.grid.style.setProperty("--layers", heads.layers);
    this.grid.style.setProperty("--heads", heads.perLayer);
    this.title = element("summary");
    this.readout = element("p", { class: "readout" });
    this.legend = element("div", { class: "legend" });
    const axis = (kind, name, count) =>
      element("div", { class: `axis ${kind}`, "aria-hidden": "true" }, [0, name, count - 1].map((text) => element("span", {}, text)));
    const plot = element("div", { class: "plot" }, axis("up", "head", heads.perLayer), this.grid, axis("across", "layer", heads.layers));
    this.root = element("details", { class: "head-map", open: true }, this.title, plot, this.readout, this.legend);
  }

  pick(head) {
    if (head === undefined) return;
    if (head !== this.current) this.view.pickHead(this.heads.names[head]);
    this.cells[head].focus({ preventScroll: true });
  }

  onSweep({ target, buttons, pointerType }) {
    if (buttons === 1 && pointerType === "mouse") this.pick(target.headIndex);
    this.read(target.headIndex);
  }

  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const move = MOVES[event.key] ?? (["Enter", " "].includes(event.key) && [0, 0]);
    if (!move) return;
    event.preventDefault();
    event.stopPropagation();
    const [layer, number] = this.heads.place(event.target.headIndex).map((at, axis) => at + move[axis]);
    this.pick(this.cells[this.heads.names.indexOf(`${layer}.${number}`)]?.headIndex);
  }

  // Says in words what a cell shows: the one pointed at, or else the current head's.
  read(head = this.current) {
    this.readout.textContent = head < 0 ? "Click a cell for one head's links." : this.cells[head].ariaLabel;
  }

  update() {
    const { data, state } = this.view;
    const mention = data.anaphors[state.mention] ? state.mention : null;
    const subject = mention ?? state.slice;
    if (subject !== this.subject) {
      this.subject = subject;
      this.isolate(null);
      this.root.classList.toggle("choices", mention !== null);
      if (mention === null) this.showScores(data.slices.find(([name]) => name === state.slice));
      else this.showChoices(mention);
    }
    const mark = (chosen) => {
      this.cells[this.current]?.setAttribute("aria-selected", chosen);
      this.cells[Math.max(this.current ?? 0, 0)].tabIndex = chosen ? 0 : -1;
    };
    mark(false);
    this.current = this.heads.names.indexOf(data.systems[0].head);
    mark(true);
    this.read();
  }

  showScores([slice, sliceLabel, anaphors]) {
    const { heads, view } = this;
    const isRight = (head, mention) => view.facts.verdict(mention, heads.choice(head, mention)) === "right";
    const scores = this.cells.map((_, head) => anaphors.reduce((sum, mention) => sum + isRight(head, mention), 0));
    const [least, most] = [Math.min(...scores), Math.max(...scores)];
    this.cells.forEach((cell, head) => {
      cell.className = "";
      // Squared, since most heads are middling and the few good ones are what is looked for.
      const share = Math.round(4 + 96 * ((scores[head] - least) / (most - least || 1)) ** 2);
      Object.assign(cell.style, { color: "", backgroundColor: `color-mix(in srgb, currentColor ${share}%, transparent)` });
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

  showChoices(mention) {
    const { heads, view } = this;
    const { facts } = view;
    const votes = new Map([[facts.entityOf(mention), 0]]);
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
    const chip = ([entity, count], rank) => {
      const verdict = rank ? "wrong" : "right";
      const swatch = element("i", { class: SHAPES[verdict] });
      swatch.style.color = inkOf(facts.hue(entity));
      const toggle = () => this.isolate(this.isolated === entity ? null : entity);
      const text = ` ${MARKS[verdict]} ${facts.name(entity, 16)} ${count}`;
      return Object.assign(button([swatch, text], toggle, { class: "chip", title: "Show only these heads" }), { entity });
    };
    this.legend.replaceChildren(...[own, ...others.sort((a, b) => b[1] - a[1])].map(chip));
  }

  // Only the heads that chose one entity, which tells entities apart without their colours.
  isolate(entity) {
    if (entity === (this.isolated ?? null)) return;
    this.isolated = entity;
    this.cells.forEach((cell, head) => cell.classList.toggle("aside", entity !== null && this.entities[head] !== entity));
    for (const chip of this.legend.children) chip.classList.toggle("isolated", chip.entity === entity);
  }
}
