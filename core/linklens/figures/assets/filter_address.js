// The view filters by itself. But the page's answer, its examples and its next error depend on some of the filters.
import { askServer } from "./view_address.js";

/** @import { ArrowView } from "./arrow_view.js" */

const TYPING_PAUSE_MS = 300;

export class FilterAddress {
  /** @type {number | undefined} */
  timer;
  /** What the server was last told, or last said. */
  told = "";

  /** @param {ArrowView} view */
  constructor(view) {
    this.view = view;
  }

  known() {
    return JSON.stringify(Object.values(this.view.sent.navigation?.filters ?? {}));
  }

  wanted() {
    const address = new URLSearchParams(location.search);
    return JSON.stringify(Object.keys(this.view.sent.navigation?.filters ?? {}).map((name) => address.get(name)));
  }

  isPending() {
    return this.wanted() !== this.known();
  }

  heard() {
    this.told = this.known();
  }

  /**
   * With no pause unless a number is being typed, since the reader may leave for a page that needs the slice.
   * @param {boolean} isTyping
   */
  follow(isTyping) {
    if (this.wanted() === this.told) return;
    this.told = this.wanted();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.view.root.isConnected && askServer(), isTyping ? TYPING_PAUSE_MS : 0);
  }
}
