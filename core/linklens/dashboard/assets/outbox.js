// What the user does to saved work waits here, and in the browser's storage, until the server has answered it.

/** @import { OutboxData, Sent } from "./payloads.d.ts" */

/** @typedef {Sent["actions"][number]} Action */
/** @typedef {Action extends infer One ? (One extends Action ? Omit<One, "id"> : never) : never} Unsent */

const WAITING = "linklens action ";
const HELD = "linklens typing";
const TICK_MS = 100;
const RETRY_MS = 500;
const RETRY_AFTER_FAILURE_MS = 3000;

/** @param {string} name */
const appState = (name) => document.querySelector("[data-testid=stApp]")?.getAttribute(`data-test-${name}-state`);

/**
 * The class that Streamlit makes of the clicked button's key, if that begins with `kind`.
 * @param {MouseEvent} event
 * @param {"save" | "job"} kind
 */
function buttonName({ target }, kind) {
  const start = `st-key-${kind}-`;
  const place = target instanceof Element ? target.closest(`[class*=${start}]`) : null;
  return [...(place?.classList ?? [])].find((name) => name.startsWith(start));
}

/**
 * A full or forbidden storage leaves the action in memory alone.
 * @param {Storage} storage
 * @param {string} key
 * @param {unknown} value
 */
function store(storage, key, value) {
  try {
    storage.setItem(key, JSON.stringify(value));
  } catch {
    storage.removeItem(key);
  }
}

/** @returns {Action[]} Those of a page that was closed or reloaded. The server takes none of them twice. */
function leftBehind() {
  return Object.entries(localStorage)
    .filter(([key]) => key.startsWith(WAITING))
    .map(([, value]) => JSON.parse(value))
    .sort((one, other) => one.made - other.made)
    .map(({ action }) => action);
}

class Outbox {
  tab = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
  waiting = leftBehind();
  /** @type {Unsent | null} Words that are still being typed. */
  held = JSON.parse(sessionStorage.getItem(HELD) ?? "null");
  /** @type {Map<Node, () => void>} */
  watchers = new Map();
  /** @type {((sent: Sent) => void) | undefined} */
  deliver;
  session = "";
  failure = "";
  count = 0;
  busyAt = 0;
  isConnected = true;
  isPressing = false;
  /** The server is to hear from us, even if nothing waits. */
  owesWord = false;
  /** The server has answered since the page was loaded or the connection broke, so a click takes our actions along. */
  isHeard = false;
  /** The class that names a button which was pressed too soon. */
  pressed = "";

  constructor() {
    // Were the words sent at the press, the page could move the button from under the pointer before the click.
    addEventListener("pointerdown", () => (this.isPressing = true), true);
    for (const event of ["pointerup", "pointercancel"]) addEventListener(event, () => this.release(), true);
    addEventListener("click", (event) => this.delayClick(event), true);
    addEventListener("pagehide", () => this.commit());
    addEventListener("visibilitychange", () => this.commit(), true);
    setInterval(() => this.tick(), TICK_MS);
    this.commit();
  }

  /** @param {Unsent} unsent */
  push(unsent) {
    this.commit();
    const action = { ...unsent, id: `${this.tab}:${++this.count}` };
    this.waiting.push(action);
    store(localStorage, WAITING + action.id, { action, made: performance.timeOrigin + performance.now() + this.count });
    this.send();
    this.tell();
  }

  /** @param {Unsent | null} words */
  hold(words) {
    this.held = words;
    if (words) store(sessionStorage, HELD, words);
    else sessionStorage.removeItem(HELD);
    this.tell();
  }

  commit() {
    const { held } = this;
    if (!held) return;
    this.held = null;
    this.push(held);
    sessionStorage.removeItem(HELD);
  }

  /**
   * A file is made from the page as it was last drawn, and a job from the work as the server has it. Either would
   * lack what is still on its way.
   * @param {MouseEvent} event
   */
  delayClick(event) {
    if (!event.isTrusted || !this.isConnected) return;
    const isUnsaved = this.held || this.waiting.length;
    const isUndrawn = isUnsaved || (this.count && appState("script") !== "notRunning");
    const pressed =
      (isUndrawn && buttonName(event, "save")) || (isUnsaved && !this.isHeard && buttonName(event, "job"));
    if (!pressed) return;
    event.stopPropagation();
    this.pressed = pressed;
    this.commit();
  }

  resumeClick() {
    if (!this.pressed || this.waiting.length || performance.now() - this.busyAt < 2 * TICK_MS) return;
    document.getElementsByClassName(this.pressed)[0]?.querySelector("button")?.click();
    this.pressed = "";
  }

  commitIfLeft() {
    if (!this.isPressing && !document.activeElement?.matches(".ll-box :focus")) this.commit();
  }

  release() {
    this.isPressing = false;
    this.commitIfLeft();
  }

  send() {
    if (!this.deliver || !this.isConnected) return;
    this.busyAt = performance.now();
    this.owesWord = false;
    this.deliver({ session: this.session, actions: this.waiting, attempt: Math.round(this.busyAt) });
  }

  // It speaks unasked only while the page is at rest, since that would cut short the answer to a click.
  tick() {
    this.commitIfLeft();
    const isConnected = appState("connection") === "CONNECTED";
    if (isConnected !== this.isConnected) {
      // A restarted server knows none of the page's controls until it has drawn them again.
      this.isConnected = this.owesWord = isConnected;
      this.isHeard &&= isConnected;
      this.tell();
    }
    if (appState("script") !== "notRunning" || this.isPressing) {
      this.busyAt = performance.now();
      return;
    }
    this.resumeClick();
    const patience = this.failure ? RETRY_AFTER_FAILURE_MS : RETRY_MS;
    const isOverdue = this.waiting.length > 0 && performance.now() - this.busyAt > patience;
    // Drawing the page anew would close a dialog.
    if (this.owesWord || (isOverdue && !document.querySelector("[data-testid=stDialog]"))) this.send();
  }

  /**
   * @param {OutboxData} answer
   * @param {(sent: Sent) => void} deliver
   */
  receive({ session, answered, failure }, deliver) {
    const isNew = session !== this.session;
    Object.assign(this, { session, failure, deliver, isHeard: true });
    for (const action of this.waiting.filter(({ id }) => id in answered)) {
      this.waiting.splice(this.waiting.indexOf(action), 1);
      localStorage.removeItem(WAITING + action.id);
      if (answered[action.id] !== action.work) this.follow(action.work, answered[action.id]);
    }
    if (isNew && this.waiting.length) this.owesWord = true;
    this.tell();
  }

  /**
   * An action began another piece of work, so what was typed after it belongs there too.
   * @param {string} from
   * @param {string} to
   */
  follow(from, to) {
    for (const later of [...this.waiting, this.held])
      if (later?.work === from && later.type !== "mentions") later.work = to;
    // For as long as Streamlit repeats that action, the server leads to the new work, even after Back.
    this.owesWord = true;
  }

  /**
   * @param {Node} node Its watcher replaces any earlier one, and goes when it leaves the page.
   * @param {() => void} watcher
   */
  watch(node, watcher) {
    this.watchers.set(node, watcher);
    watcher();
  }

  tell() {
    for (const [node, watcher] of this.watchers) {
      if (node.isConnected) watcher();
      else this.watchers.delete(node);
    }
  }
}

/** One for the whole tab, though each component brings its own copy of this file. */
export function outbox() {
  const tab = /** @type {{ linklensOutbox?: Outbox }} */ (globalThis);
  return (tab.linklensOutbox ??= new Outbox());
}
