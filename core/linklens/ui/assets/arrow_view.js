// The arrow view: its state, its arrows, and what the mouse and keyboard do. Nothing here waits for the server.
import { saveFigure } from "./arrow_export.js";
import { element, shape } from "./dom.js";
import { addMention, groupWith, removeMention } from "./editing.js";
import { arrowNode, arrowsOf, layOut } from "./layout.js";
import { renderInspector } from "./inspector.js";
import { describe, renderProse, selectedStretch } from "./prose.js";
import { makeFooter, makeToolbar, passesFilters } from "./toolbar.js";
import { stateFromAddress, writeAddress } from "./view_address.js";

class ArrowView {
  constructor(parent) {
    this.prose = element("div", { class: "prose", dir: "auto" });
    this.arrows = shape("svg", { class: "arrows", "aria-hidden": "true" });
    this.front = shape("svg", { class: "arrows front", "aria-hidden": "true" });
    this.sheet = element("div", { class: "sheet" }, this.arrows, this.prose, this.front);
    this.scroller = element("div", { class: "scroller", onscroll: () => this.offerJump() }, this.sheet);
    this.panel = element("aside", { class: "inspector", "aria-live": "polite" });
    [this.top, this.bottom] = [element("div"), element("div")];
    const body = element("div", { class: "body" }, this.scroller, this.panel);
    this.root = element(
      "div",
      { class: "arrow-view", tabindex: -1, onkeydown: (event) => this.onKey(event) },
      this.top,
      body,
      this.bottom,
    );
    parent.append(this.root);
    this.prose.addEventListener("click", (event) => this.onClick(event));
    this.prose.addEventListener("mouseover", (event) => this.drawFront(event.target.mentionIndex));
    this.prose.addEventListener("mouseleave", () => this.drawFront());
    this.observer = new ResizeObserver(() => this.draw());
  }

  // Two heads that pick different mentions of one entity agree. After an edit, any change counts.
  differs(mention) {
    const [first, second] = this.data.systems.map((system) => system.links[mention]);
    if (first === second) return false;
    return this.data.editable || first < 0 || second < 0 || this.facts.entityOf(first) !== this.facts.entityOf(second);
  }

  // Streamlit calls this on every rerun. The reader's place is kept as long as the passage is the same.
  show(data, send) {
    const previous = this.data;
    const samePassage = previous?.id === data.id && previous.text === data.text;
    const sameProse =
      samePassage &&
      JSON.stringify([previous.mentions, previous.scored]) === JSON.stringify([data.mentions, data.scored]);
    const selectedSpan = samePassage && previous.mentions[this.state.mention]?.slice(0, 2).join();
    Object.assign(this, { data, send, facts: describe(data) });
    const fromAddress = !previous || this.travelled;
    this.travelled = false;
    if (fromAddress) this.state = stateFromAddress(this);
    else if (!samePassage) Object.assign(this.state, { mention: null, entity: "", grouping: false });
    else if (!sameProse) {
      const kept = data.mentions.findIndex((mention) => mention.slice(0, 2).join() === selectedSpan);
      Object.assign(this.state, { mention: kept < 0 ? null : kept, entity: "" });
    }
    if (!sameProse) this.spans = renderProse(this.prose, data, this.facts);
    this.toolbar = makeToolbar(this);
    this.footer = makeFooter(this, async (format, stretch) => {
      if (!(await saveFigure(this, format, stretch))) this.footer.count.textContent = "Select some of the text first.";
    });
    this.top.replaceChildren(...(data.systems.length ? [this.toolbar.bar] : []));
    this.bottom.replaceChildren(...(data.systems.length ? [this.footer.bar] : []));
    this.root.classList.toggle("editable", Boolean(data.editable));
    this.update({});
    this.observer.observe(this.sheet);
    if (!samePassage) this.scroller.scrollTop = 0;
    const start = fromAddress && this.state.mention !== null ? this.state.mention : data.focus;
    if ((fromAddress || !samePassage || data.focus !== previous.focus) && this.spans[start]) this.reveal(start, "instant");
  }

  update(changes) {
    Object.assign(this.state, changes);
    const { mention } = this.state;
    const antecedents =
      mention === null ? [] : this.data.systems.map((system) => this.facts.antecedent(system, mention));
    const filtering = this.shown().length < this.linked().length;
    const involved = new Set(this.shown().flatMap((one) => [one, this.data.systems[0].links[one]]));
    this.spans.forEach((spans, index) => {
      const mate = mention !== null && this.facts.entityOf(index) === this.facts.entityOf(mention);
      spans[0].setAttribute("aria-pressed", String(index === mention));
      spans[0].tabIndex = index === (mention ?? 0) ? 0 : -1;
      for (const { classList } of spans) {
        classList.toggle("antecedent", antecedents.includes(index));
        classList.toggle("mate", mate);
        classList.toggle(
          "faded",
          mention === null
            ? filtering && !involved.has(index)
            : !mate && !antecedents.includes(index) && !this.state.grouping,
        );
        classList.toggle(
          "differs",
          this.data.systems.length > 1 &&
            this.facts.antecedent(this.data.systems[0], index) >= 0 &&
            this.differs(index),
        );
      }
    });
    this.root.classList.toggle("selecting", mention !== null);
    this.toolbar.sync();
    renderInspector(this.panel, this);
    this.footer.count.textContent = `${this.shown().length} of ${this.linked().length} links shown`;
    this.draw();
    writeAddress(this);
  }

  linked() {
    return this.data.mentions
      .map((_, mention) => mention)
      .filter((mention) => this.facts.antecedent(this.data.systems[0], mention) >= 0);
  }

  shown() {
    return this.linked().filter((mention) => passesFilters(this, mention));
  }

  lineHeight() {
    return parseFloat(getComputedStyle(this.prose).lineHeight);
  }

  // A mention's boxes on the sheet, one for each line that it is on.
  boxes(mention) {
    const origin = this.sheet.getBoundingClientRect();
    return this.spans[mention]
      .flatMap((span) => [...span.getClientRects()])
      .map((box) => ({
        left: box.left - origin.left,
        right: box.right - origin.left,
        top: box.top - origin.top,
        bottom: box.bottom - origin.top,
      }));
  }

  draw() {
    if (!this.root.isConnected) return;
    const agreed = (arrow) => this.data.systems.length > 1 && !this.differs(arrow.mention);
    const others = layOut(this).filter((arrow) => arrow.mention !== this.state.mention);
    this.arrows.replaceChildren(...others.map((arrow) => arrowNode(arrow, agreed(arrow) ? "agreed" : "", true)));
    this.drawFront();
    this.offerJump();
  }

  drawFront(hovered) {
    const mentions = new Set([this.state.mention, hovered].filter((mention) => mention != null));
    const arrows = [...mentions].flatMap((mention) => arrowsOf(this, mention, () => true, this.lineHeight()));
    this.front.replaceChildren(...arrows.map((arrow) => arrowNode(arrow, "", arrow.mention === this.state.mention)));
  }

  isOnScreen(mention) {
    const [box, frame] = [this.spans[mention][0].getBoundingClientRect(), this.scroller.getBoundingClientRect()];
    return box.top >= Math.max(frame.top, 0) && box.bottom <= Math.min(frame.bottom, innerHeight);
  }

  offerJump() {
    const jump = this.panel.querySelector(".jump");
    if (!jump) return;
    const away = !this.isOnScreen(this.data.systems[0].links[this.state.mention]);
    const back = !away && !this.isOnScreen(this.state.mention);
    jump.hidden = !away && !back;
    jump.textContent = back ? "↓ Back to the mention" : "↑ Jump to the antecedent";
  }

  jump() {
    const antecedent = this.facts.antecedent(this.data.systems[0], this.state.mention);
    if (antecedent >= 0)
      this.reveal(
        this.isOnScreen(antecedent) && !this.isOnScreen(this.state.mention) ? this.state.mention : antecedent,
      );
  }

  reveal(mention, behavior = "smooth") {
    if (!this.isOnScreen(mention)) {
      this.scroller.scrollTo({ top: this.boxes(mention)[0].top - this.scroller.clientHeight * 0.45, behavior });
    }
    this.spans[mention][0].animate({ boxShadow: ["0 0 0 7px #f5b301aa", "0 0 0 0 #f5b30100"] }, 1100);
  }

  select(mention) {
    this.update({ mention, grouping: false });
    (this.spans[mention]?.[0] ?? this.root).focus({ preventScroll: true });
  }

  goTo(mention) {
    if (!this.spans[mention]) return;
    this.select(mention);
    if (!this.isOnScreen(mention)) this.reveal(mention, "instant");
  }

  nextError() {
    const errors = this.shown().filter(
      (mention) => this.facts.verdict(mention, this.data.systems[0].links[mention]) === "wrong",
    );
    if (errors.length) this.goTo(errors.find((mention) => mention > (this.state.mention ?? -1)) ?? errors[0]);
    else this.footer.count.textContent = "No error among the links shown.";
  }

  onClick(event) {
    const stretch = selectedStretch(this.prose, this.facts);
    const clicked = event.target.mentionIndex ?? null;
    if (stretch && this.data.editable) addMention(this, stretch);
    else if (stretch && clicked === null) return;
    else if (this.state.grouping && clicked !== null) groupWith(this, clicked);
    else this.select(clicked);
  }

  onKey(event) {
    if (event.target.closest("input, select") || event.ctrlKey || event.metaKey || event.altKey) return;
    const focused = event.target.mentionIndex;
    const here = this.state.mention ?? focused ?? -1;
    const choose = focused === undefined ? undefined : () => this.select(focused);
    const action = {
      arrowright: () => this.goTo(here + 1),
      arrowleft: () => this.goTo(here - 1),
      enter: choose,
      " ": choose,
      escape: () => this.select(null),
      a: () => this.state.mention !== null && this.jump(),
      n: () => this.nextError(),
      delete: () => this.data.editable && this.state.mention !== null && removeMention(this, this.state.mention),
    }[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  }
}

export default function mount({ parentElement, data, setStateValue }) {
  const view = (parentElement.arrowView ??= new ArrowView(parentElement));
  view.show(data, setStateValue);
  // After Back or Forward the address knows better than the view which mention is selected.
  view.onTravel ??= () => (view.travelled = Boolean(view.data.address));
  addEventListener("popstate", view.onTravel);
  return () => {
    view.observer.disconnect();
    removeEventListener("popstate", view.onTravel);
  };
}
