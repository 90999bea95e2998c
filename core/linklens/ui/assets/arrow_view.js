// The arrow view: its state, its arrows, and what the mouse and keyboard do. Nothing here waits for the server.
import { saveFigure } from "./arrow_export.js";
import { element, shape } from "./dom.js";
import { NEAR_LINES, fullArrow, linesBetween, shortArrow, strokeWidth } from "./geometry.js";
import { renderInspector } from "./inspector.js";
import { describe, renderProse, selectedStretch } from "./prose.js";
import { NO_FILTERS, makeFooter, makeToolbar, passesFilters } from "./toolbar.js";

// When the filters leave this few links, all are drawn in full.
const FEW_LINKS = 12;
const LABEL_LETTER_WIDTH = 5.6;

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
    this.root = element("div", { class: "arrow-view", tabindex: -1, onkeydown: (event) => this.onKey(event) }, this.top, body, this.bottom);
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
    const sameProse = samePassage && JSON.stringify([previous.mentions, previous.scored]) === JSON.stringify([data.mentions, data.scored]);
    const selectedSpan = samePassage && previous.mentions[this.state.mention]?.slice(0, 2).join();
    Object.assign(this, { data, send, facts: describe(data) });
    if (!previous) this.state = this.stateFromAddress();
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
    this.followTheme();
    this.update({});
    this.observer.observe(this.sheet);
    if (!samePassage) this.scroller.scrollTop = 0;
    const start = !previous && this.state.mention !== null ? this.state.mention : data.focus;
    if ((!samePassage || data.focus !== previous.focus) && this.spans[start]) this.reveal(start, "instant");
  }

  followTheme() {
    const [red, green, blue] = getComputedStyle(this.root).color.match(/[\d.]+/g).map(Number);
    this.root.classList.toggle("dark", red + green + blue > 384);
  }

  stateFromAddress() {
    const address = new URLSearchParams(this.data.address ? location.search : "");
    const state = { ...NO_FILTERS, mention: null, grouping: false };
    for (const [name, usual] of Object.entries(NO_FILTERS)) {
      if (address.has(name)) state[name] = usual === false ? address.get(name) === "1" : address.get(name);
    }
    if (!this.facts.sizes.has(Number(state.entity))) state.entity = "";
    if (!(Number(state.distance) >= 0)) state.distance = "";
    if (!this.data.slices?.some(([name]) => name === state.slice)) state.slice = "all";
    if (/^\d+$/.test(address.get("mention")) && this.data.mentions[address.get("mention")]) state.mention = Number(address.get("mention"));
    return state;
  }

  writeAddress() {
    if (!this.data.address || !this.root.isConnected) return;
    const url = new URL(location.href);
    for (const [name, usual] of Object.entries({ ...NO_FILTERS, mention: null })) {
      if (this.state[name] === usual) url.searchParams.delete(name);
      else url.searchParams.set(name, this.state[name] === true ? "1" : this.state[name]);
    }
    if (url.href !== location.href) history.replaceState(history.state, "", url);
  }

  update(changes) {
    Object.assign(this.state, changes);
    const { mention } = this.state;
    const antecedents = mention === null ? [] : this.data.systems.map((system) => this.facts.antecedent(system, mention));
    const filtering = this.shown().length < this.linked().length;
    const involved = new Set(this.shown().flatMap((one) => [one, this.data.systems[0].links[one]]));
    this.spans.forEach((spans, index) => {
      const mate = mention !== null && this.facts.entityOf(index) === this.facts.entityOf(mention);
      spans[0].setAttribute("aria-pressed", String(index === mention));
      spans[0].tabIndex = index === (mention ?? 0) ? 0 : -1;
      for (const { classList } of spans) {
        classList.toggle("antecedent", antecedents.includes(index));
        classList.toggle("mate", mate);
        classList.toggle("faded", mention === null ? filtering && !involved.has(index) : !mate && !antecedents.includes(index) && !this.state.grouping);
        classList.toggle("differs", this.data.systems.length > 1 && this.facts.antecedent(this.data.systems[0], index) >= 0 && this.differs(index));
      }
    });
    this.root.classList.toggle("selecting", mention !== null);
    this.toolbar.sync();
    renderInspector(this.panel, this);
    this.footer.count.textContent = `${this.shown().length} of ${this.linked().length} links shown`;
    this.draw();
    this.writeAddress();
  }

  linked() {
    return this.data.mentions.map((_, mention) => mention).filter((mention) => this.facts.antecedent(this.data.systems[0], mention) >= 0);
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
      .map((box) => ({ left: box.left - origin.left, right: box.right - origin.left, top: box.top - origin.top, bottom: box.bottom - origin.top }));
  }

  // Where its arrows attach: a mention with others inside it uses words of its own, so that theirs stay apart.
  anchors(mention) {
    const boxes = this.boxes(mention);
    const [span] = this.spans[mention];
    const own = span.querySelector(".mention") && [...span.childNodes].findLast((node) => node.data?.trim());
    if (!own) return boxes;
    const range = document.createRange();
    range.selectNode(own);
    const [words, origin] = [range.getClientRects()[0], this.sheet.getBoundingClientRect()];
    const line = words && boxes.find((box) => box.bottom > words.top - origin.top);
    return line ? [{ ...line, left: words.left - origin.left, right: words.right - origin.left }] : boxes;
  }

  // The arrows of one mention: the second system's only where it disagrees.
  arrowsOf(mention, inFull, lineHeight) {
    const from = this.anchors(mention)[0];
    const both = this.data.systems.length > 1 && this.differs(mention);
    return this.data.systems.slice(0, both ? 2 : 1).flatMap((system, index) => {
      const antecedent = this.facts.antecedent(system, mention);
      const above = (box) => box.top <= from.top + 6;
      const to = from && antecedent >= 0 && (this.anchors(antecedent).findLast(above) ?? this.boxes(antecedent)[0]);
      if (!to) return [];
      const width = strokeWidth(system.weights[mention]);
      const about = { mention, antecedent, width, verdict: this.facts.verdict(mention, antecedent), second: index > 0, from };
      const tag = both ? "AB"[index] : "";
      if (inFull(antecedent, linesBetween(from, to, lineHeight))) {
        const label = [(from.left + from.right) / 2 + (index ? 7 : -13), from.top - 4];
        return { ...about, ...fullArrow(from, to, lineHeight, width), label, text: tag };
      }
      const start = index ? { ...from, left: from.right + 2, right: from.right - 10 } : from;
      return { ...about, ...shortArrow(start, lineHeight, width, index ? -9 : 0), short: true, text: tag && `${tag}: ` };
    });
  }

  // Every arrow that passes the filters. `onSheet` limits them to the stretch being saved.
  layOut(onSheet = () => true) {
    const shown = this.shown().filter(onSheet);
    const always = this.state.long || shown.length <= FEW_LINKS;
    const lineHeight = this.lineHeight();
    const inFull = (antecedent, lines) => onSheet(antecedent) && (always || lines <= NEAR_LINES);
    const arrows = shown.flatMap((mention) => this.arrowsOf(mention, inFull, lineHeight));
    // A label runs up to the next short arrow on its line.
    const short = arrows.filter((arrow) => arrow.short);
    for (const arrow of short) {
      const [x, y] = arrow.label;
      const limits = short.filter(({ label }) => Math.abs(label[1] - y) < 4 && label[0] > x).map(({ label }) => label[0] - 14);
      const letters = Math.min(22, Math.floor((Math.min(this.sheet.clientWidth, ...limits) - x) / LABEL_LETTER_WIDTH)) - arrow.text.length;
      if (letters >= 3) arrow.text += this.facts.words(arrow.antecedent, letters);
    }
    return [...arrows.filter((arrow) => !arrow.short), ...short]; // labels last, so that no line covers them
  }

  draw() {
    if (!this.root.isConnected) return;
    const agreed = (arrow) => this.data.systems.length > 1 && !this.differs(arrow.mention);
    const others = this.layOut().filter((arrow) => arrow.mention !== this.state.mention);
    this.arrows.replaceChildren(...others.map((arrow) => arrowNode(arrow, agreed(arrow) ? "agreed" : "", true)));
    this.drawFront();
    this.offerJump();
  }

  drawFront(hovered) {
    const mentions = new Set([this.state.mention, hovered].filter((mention) => mention != null));
    const arrows = [...mentions].flatMap((mention) => this.arrowsOf(mention, () => true, this.lineHeight()));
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
    if (antecedent >= 0) this.reveal(this.isOnScreen(antecedent) && !this.isOnScreen(this.state.mention) ? this.state.mention : antecedent);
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
    const errors = this.shown().filter((mention) => this.facts.verdict(mention, this.data.systems[0].links[mention]) === "wrong");
    if (errors.length) this.goTo(errors.find((mention) => mention > (this.state.mention ?? -1)) ?? errors[0]);
    else this.footer.count.textContent = "No error among the links shown.";
  }

  onClick(event) {
    const stretch = selectedStretch(this.prose, this.facts);
    const clicked = event.target.mentionIndex ?? null;
    if (stretch && this.data.editable) this.add(stretch);
    else if (stretch && clicked === null) return;
    else if (this.state.grouping && clicked !== null) this.group(clicked);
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
      delete: () => this.data.editable && this.state.mention !== null && this.remove(this.state.mention),
    }[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  }

  // Edits show at once; the server is told afterwards, and sends new links when it has them.
  edit(mentions) {
    mentions.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
    const names = Object.fromEntries(mentions.toReversed().map(([start, end, entity]) => [entity, this.facts.letters.slice(start, end).join("")]));
    this.show({ ...this.data, mentions, names, systems: [], scored: false, slices: undefined }, this.send);
    this.send("mentions", mentions);
  }

  newEntity() {
    return Math.max(-1, ...this.facts.entities) + 1;
  }

  add({ start, end }) {
    const find = () => this.data.mentions.findIndex((mention) => mention[0] === start && mention[1] === end);
    document.getSelection().removeAllRanges();
    if (find() < 0) this.edit([...this.data.mentions, [start, end, this.newEntity()]]);
    this.select(find());
  }

  remove(mention) {
    this.edit(this.data.mentions.toSpliced(mention, 1));
  }

  group(other) {
    const [joining, entity] = [this.facts.entityOf(other), this.facts.entityOf(this.state.mention)];
    this.edit(this.data.mentions.map(([start, end, own]) => [start, end, own === joining ? entity : own]));
  }

  ungroup(mention) {
    this.edit(this.data.mentions.with(mention, this.data.mentions[mention].with(2, this.newEntity())));
  }
}

function arrowNode({ mention, antecedent, verdict, second, line, head, width, label, text, short }, extra, counted) {
  return shape(
    "g",
    { class: `link ${verdict} ${extra} ${second ? "second" : ""} ${short ? "short" : ""}`, "data-link": counted && `${mention}-${antecedent}` },
    shape("path", { class: "line", d: line, "stroke-width": width.toFixed(2) }),
    shape("path", { class: "head", d: head }),
    text && shape("text", { x: label[0].toFixed(1), y: label[1].toFixed(1) }, text),
  );
}

export default function mount({ parentElement, data, setStateValue }) {
  const view = (parentElement.arrowView ??= new ArrowView(parentElement));
  view.show(data, setStateValue);
  return () => view.observer.disconnect();
}
