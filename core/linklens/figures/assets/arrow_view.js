// The arrow view: its state, its arrows, and what the mouse and keyboard do. Nothing here waits for the server.
import { saveFigure } from "./arrow_export.js";
import { element, shape } from "./dom.js";
import { addMention, regroup } from "./editing.js";
import { FilterAddress } from "./filter_address.js";
import { within } from "./geometry.js";
import { HeadAddress } from "./head_address.js";
import { unpackHeads } from "./head_links.js";
import { HeadMap } from "./head_map.js";
import { FEW_LINKS, arrowNode, layOut } from "./layout.js";
import { renderInspector } from "./inspector.js";
import { onKey } from "./keys.js";
import { tellingPlace } from "./opening.js";
import { describe, markMentions, mentionOf, renderProse, selectedStretch } from "./prose.js";
import { isOnScreen, offerJump, reveal, revealAnswers, revealFirstHit } from "./scrolling.js";
import { NO_FILTERS, makeKeys, makeSaver, makeToolbar, passesFilters } from "./toolbar.js";
import { openAtFirstError, stateFromAddress, writeAddress } from "./view_address.js";

/** @import { Grouping } from "./editing.js" */
/** @import { Box } from "./geometry.js" */
/** @import { Arrow } from "./layout.js" */
/** @import { Filters } from "./toolbar.js" */
/** @import { Edit, PackedMap, ViewData } from "./view_data.d.ts" */

/** @typedef {Filters & { mention: number | null, grouping: Grouping | null, atFirstError: boolean }} State */

/** @type {ViewData} */
const NO_PASSAGE = { id: "", name: "", text: "", mentions: [], names: {}, systems: [], source: "", scored: false };

/** @param {Event} event */
const mentionAt = ({ target }) => mentionOf(target instanceof Element ? target.closest(".mention") : null);

export class ArrowView {
  /** As the server sent it. */
  sent = NO_PASSAGE;
  /** The same, unless another head has been picked on the map since. */
  data = NO_PASSAGE;
  facts = describe(NO_PASSAGE);
  /** @type {State} */
  state = { ...NO_FILTERS, mention: null, grouping: null, atFirstError: false };
  /** @type {(edit: Edit) => void} */
  onEdit = () => {};
  /** @type {number[]} The mentions that have a link. */
  linked = [];
  /** @type {number[]} Those of them that pass the filters. */
  shown = [];
  /** @type {number[]} Those of them whose link is wrong. */
  errors = [];
  /** @type {HTMLElement[][]} For each mention. */
  spans = [];
  /** @type {Map<number, Box[]>} */
  measured = new Map();
  /** @type {Map<number, Arrow[]>} For each mention that is shown. */
  laidOut = new Map();
  /** @type {Element[]} The selected mention's arrows, taken out from among the others. */
  lifted = [];
  /** @type {HeadMap | null} */
  map = null;
  /** @type {string | undefined} */
  mapKey;
  /** The sheet's, when it was last measured. */
  size = "";
  travelled = false;
  lastSweep = "";
  /** The next error was asked for before the server had said where it is. */
  owesNextError = false;
  showsWholeCast = false;

  /** @param {ParentNode} parent */
  constructor(parent) {
    this.prose = element("div", { class: "prose" });
    this.arrows = shape("svg", { class: "arrows", "aria-hidden": "true" });
    this.front = shape("svg", { class: "arrows front", "aria-hidden": "true" });
    this.sheet = element("div", { class: "sheet" }, this.arrows, this.prose, this.front);
    this.scroller = element("div", { class: "scroller", onscroll: () => offerJump(this) }, this.sheet);
    this.panel = element("aside", { class: "inspector", "aria-live": "polite" });
    this.count = element("span", { class: "count", role: "status" });
    this.keys = element("div", { class: "keys-bar" });
    this.bar = element("div", { class: "toolbar" });
    this.side = element("div", { class: "side" }, this.panel);
    const body = element("div", { class: "body" }, this.keys, this.scroller, this.side, this.bar);
    this.root = element("div", { class: "arrow-view", tabindex: -1 }, body);
    parent.append(this.root);
    this.prose.addEventListener("click", (event) => this.onClick(event));
    this.prose.addEventListener("mouseover", (event) => this.drawFront(mentionAt(event)));
    this.prose.addEventListener("mouseleave", () => this.drawFront());
    this.observer = new ResizeObserver(() => this.measureAnew() && this.update({}));
    this.headAddress = new HeadAddress(this);
    this.filterAddress = new FilterAddress(this);
    this.pathname = location.pathname;
    this.toolbar = makeToolbar(this);
  }

  /** Returns the way to stop listening. */
  listen() {
    addEventListener("popstate", this.onPopState);
    addEventListener("keydown", this.onKeyDown);
    addEventListener("pointerdown", this.onPointerDown);
    return () => {
      this.observer.disconnect();
      removeEventListener("popstate", this.onPopState);
      removeEventListener("keydown", this.onKeyDown);
      removeEventListener("pointerdown", this.onPointerDown);
    };
  }

  // Bound once, so that listening again after a rerun adds no second listener.
  /** @param {PopStateEvent} event */
  onPopState = (event) => {
    if (this.data.navigation && !("fromView" in event)) this.travel();
  };

  /** @param {KeyboardEvent} event */
  onKeyDown = (event) => onKey(this, event);

  /** @param {PointerEvent} event */
  onPointerDown = (event) => {
    if (!event.composedPath().includes(this.toolbar.more)) this.toolbar.more.open = false;
  };

  /**
   * Two heads that pick different mentions of one entity agree. After an edit, the server says what changed.
   * @param {number} mention
   */
  differs(mention) {
    if (this.data.systems[1].changed) return this.data.systems[1].changed.includes(mention);
    const [first, second] = this.data.systems.map((system) => system.links[mention]);
    if (first === second) return false;
    return first < 0 || second < 0 || this.facts.entityOf(first) !== this.facts.entityOf(second);
  }

  /**
   * Streamlit calls this on every rerun. The reader's place is kept as long as the passage is the same.
   * @param {ViewData} data
   */
  show(data) {
    const previous = this.data;
    const isFirst = previous === NO_PASSAGE;
    const samePassage = !isFirst && previous.id === data.id && previous.text === data.text;
    const sameProse =
      samePassage &&
      JSON.stringify([previous.mentions, previous.scored]) === JSON.stringify([data.mentions, data.scored]);
    const sameHits = samePassage && String(previous.navigation?.hits) === String(data.navigation?.hits);
    const selectedSpan = samePassage && previous.mentions[this.state.mention ?? -1]?.slice(0, 2).join();
    const sameControls = sameProse && previous.systems.length === data.systems.length;
    const isNew = data !== this.sent;
    this.data = this.sent = data;
    if (isNew) this.filterAddress.heard();
    this.facts = describe(data, data.editable ? this.facts.namedHues : []);
    this.loadMap(data.map);
    const laterPick = this.map && this.headAddress.laterThan(data.systems[0].head);
    if (laterPick) this.useHead(laterPick);
    else this.headAddress.settle();
    const fromAddress = isFirst || this.travelled;
    this.travelled = false;
    if (fromAddress) this.state = stateFromAddress(this, isFirst);
    else if (!samePassage) this.state = { ...this.state, mention: null, entity: "", grouping: null };
    else if (!sameProse) {
      const kept = data.mentions.findIndex((mention) => mention.slice(0, 2).join() === selectedSpan);
      this.state = { ...this.state, mention: kept < 0 ? null : kept, entity: "" };
    }
    if (!sameProse || !sameHits) {
      this.spans = renderProse(this.prose, data, this.facts);
      this.measured.clear();
    }
    if (!sameControls) this.makeControls();
    this.root.classList.toggle("editable", Boolean(data.editable));
    this.root.classList.toggle("resolved", Boolean(data.confidence));
    this.root.classList.toggle("no-arrows", !data.systems.length && Boolean(data.confidence));
    this.update({});
    this.observer.observe(this.sheet);
    if (!samePassage) this.scroller.scrollTop = data.scored && !data.editable && !data.brief ? tellingPlace(this) : 0;
    if (this.state.atFirstError)
      this.update({ mention: this.errors[0] ?? null, atFirstError: false }, { acted: false });
    if (fromAddress && this.state.mention !== null) {
      revealAnswers(this);
      reveal(this, this.state.mention, "instant");
    } else if (!sameHits) revealFirstHit(this);
    const owed = this.owesNextError && samePassage && !fromAddress;
    this.owesNextError = false;
    if (owed) this.nextError();
  }

  makeControls() {
    const wasOpen = this.toolbar.more.open;
    this.toolbar = makeToolbar(this);
    this.toolbar.more.open = wasOpen;
    const saver = makeSaver(async (format, stretch) => {
      if (!(await saveFigure(this, format, stretch))) this.count.textContent = "Select some of the text first.";
    });
    this.keys.replaceChildren(...makeKeys(this.data), this.count);
    this.bar.replaceChildren(...(this.data.brief ? [] : this.toolbar.parts), saver);
    this.keys.hidden = this.bar.hidden = !this.data.systems.length;
  }

  /**
   * The old map stays in its place until the new one is unpacked, so that the panel does not jump.
   * @param {PackedMap | undefined} packed
   */
  async loadMap(packed) {
    if (packed?.key === this.mapKey) return;
    this.mapKey = packed?.key;
    this.map = null;
    const heads = packed && (await unpackHeads(packed, this.data.anaphors ?? []));
    if (packed?.key !== this.mapKey) return;
    const old = this.side.querySelector("details");
    old?.remove();
    if (!heads) return;
    this.map = new HeadMap(this, heads);
    this.map.root.open = old?.open ?? true;
    this.side.append(this.map.root);
    this.map.update();
  }

  /**
   * The head that the server sent keeps its exact weights and runners-up.
   * @param {string} name
   */
  useHead(name) {
    const { sent, map } = this;
    if (!map) return;
    const system = map.heads.system(map.heads.names.indexOf(name));
    this.data = name === sent.systems[0].head ? sent : { ...sent, systems: sent.systems.with(0, system) };
  }

  /** @param {string} name */
  pickHead(name) {
    if (!this.map) return;
    this.useHead(name);
    if (this.data.navigation) this.headAddress.follow(name);
    this.update({});
    this.root.dispatchEvent(new CustomEvent("headchange", { bubbles: true, detail: this.data.systems }));
  }

  // After Back, Forward or a click on an example, the address knows better than the view what is selected.
  travel() {
    const address = new URLSearchParams(location.search);
    this.headAddress.settle({ travelled: true });
    this.travelled = true;
    if (address.get("passage") !== this.data.id || location.pathname !== this.pathname) return;
    // The server sends nothing if its part of the view is unchanged, so the same passage is not left waiting for it.
    this.show(this.sent);
  }

  /**
   * Selecting a mention leaves the other arrows as they are, which keeps it quick in a long passage.
   * @param {Partial<State>} changes
   * @param {{ acted?: boolean, sweep?: string }} [how]
   */
  update(
    changes,
    { acted = Object.keys(changes).length > 0, sweep = "distance" in changes ? "distance" : undefined } = {},
  ) {
    Object.assign(this.state, changes);
    const redraw = !("mention" in changes);
    if (redraw) {
      const [system] = this.data.systems;
      this.linked = [...this.data.mentions.keys()].filter((mention) => this.facts.antecedent(system, mention) >= 0);
      this.shown = this.linked.filter((mention) => passesFilters(this, mention));
      this.errors = this.shown.filter((mention) => this.facts.verdict(mention, system.links[mention]) === "wrong");
      this.toolbar.sync();
      this.draw();
      const mayScroll = acted && this.state.mention === null && this.shown.length > 0;
      if (mayScroll && !this.shown.some((one) => isOnScreen(this, one))) this.scroller.scrollTop = tellingPlace(this);
    } else this.drawFront();
    markMentions(this);
    this.root.classList.toggle("selecting", this.state.mention !== null);
    this.map?.update();
    renderInspector(this.panel, this);
    this.count.textContent = `${this.shown.length} of ${this.linked.length} links shown`;
    this.toolbar.nextError.textContent = `Next error · ${this.errorPlace()}`;
    offerJump(this);
    writeAddress(this, { acted, sweep });
    this.filterAddress.follow("distance" in changes);
  }

  lineHeight() {
    return parseFloat(getComputedStyle(this.prose).lineHeight);
  }

  // True if the text has been laid out differently since it was last measured.
  measureAnew() {
    const size = `${this.sheet.clientWidth} ${this.sheet.clientHeight}`;
    if (size === this.size) return false;
    this.size = size;
    this.measured.clear();
    return true;
  }

  /**
   * A mention's boxes on the sheet, one for each line that it is on.
   * @param {number} mention
   */
  boxes(mention) {
    let boxes = this.measured.get(mention);
    if (!boxes) {
      const origin = this.sheet.getBoundingClientRect();
      boxes = this.spans[mention].flatMap((span) => [...span.getClientRects()]).map((box) => within(origin, box));
      this.measured.set(mention, boxes);
    }
    return boxes;
  }

  draw() {
    if (!this.root.isConnected) return;
    this.measureAnew();
    /** @param {Arrow} arrow */
    const agreed = (arrow) => this.data.systems.length > 1 && !this.differs(arrow.mention);
    const arrows = layOut(this, this.shown, this.state.long || this.shown.length <= FEW_LINKS);
    const nodes = arrows.map((arrow) => arrowNode(arrow, agreed(arrow) ? "agreed" : "", true));
    this.laidOut = Map.groupBy(arrows, (arrow) => arrow.mention);
    this.lifted = [];
    this.arrows.replaceChildren(...nodes);
    this.drawFront();
  }

  /**
   * The selected mention's arrows move to the front, where a hovered one's are drawn too.
   * @param {number} [hovered]
   */
  drawFront(hovered) {
    const { mention } = this.state;
    const mentions = new Set([mention, hovered].filter((one) => one != null));
    const arrows = [...mentions].flatMap((one) => {
      const drawn = this.laidOut.get(one);
      return drawn?.every((arrow) => !arrow.short) ? drawn : layOut(this, [one], true);
    });
    this.front.replaceChildren(...arrows.map((arrow) => arrowNode(arrow, "", arrow.mention === mention)));
    if (this.lifted[0]?.getAttribute("data-link")?.startsWith(`${mention}-`)) return;
    this.arrows.append(...this.lifted);
    this.lifted = [...this.arrows.querySelectorAll(`[data-link^="${mention}-"]`)];
    for (const node of this.lifted) node.remove();
  }

  /**
   * @param {number | null} mention
   * @param {string} [sweep]
   */
  select(mention, sweep) {
    this.update({ mention, grouping: null }, { sweep });
    (this.spans[mention ?? -1]?.[0] ?? this.root).focus({ preventScroll: true });
    revealAnswers(this);
  }

  /**
   * @param {number} mention
   * @param {string} [sweep]
   */
  goTo(mention, sweep) {
    if (!this.spans[mention]) return;
    this.scroller.scrollIntoView({ block: "nearest" });
    this.select(mention, sweep);
    if (!isOnScreen(this, mention)) reveal(this, mention, "instant");
  }

  // After the last one here it goes on to the next passage with an error that passes the filters, or else starts again.
  nextError() {
    const next = this.errors.find((mention) => mention > (this.state.mention ?? -1));
    const onward = this.data.navigation?.onward;
    const isBehind = this.data.navigation && (this.data !== this.sent || this.filterAddress.isPending());
    if (next === undefined && isBehind) this.owesNextError = true;
    else if (next === undefined && onward) openAtFirstError(onward);
    else if (this.errors.length) this.goTo(next ?? this.errors[0]);
    else this.count.textContent = "No error passes the filters.";
  }

  errorPlace() {
    const place = this.errors.indexOf(this.state.mention ?? -1) + 1;
    return place ? `${place} of ${this.errors.length}` : `${this.errors.length} here`;
  }

  /** @param {MouseEvent} event */
  onClick(event) {
    const stretch = selectedStretch(this.prose, this.facts);
    const clicked = mentionAt(event) ?? null;
    const { grouping, mention } = this.state;
    if (stretch && this.data.editable) addMention(this, stretch);
    else if (stretch && clicked === null) return;
    else if (grouping && mention !== null && clicked !== null) regroup(this, mention, clicked);
    else this.select(clicked);
  }
}

/** @param {{ data: ViewData, parentElement: ParentNode & { arrowView?: ArrowView } }} mounting */
export default function mount({ parentElement, data }) {
  const view = (parentElement.arrowView ??= new ArrowView(parentElement));
  view.show(data);
  return view.listen();
}
