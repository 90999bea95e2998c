// A head picked on the map is drawn at once. The address follows, and the server reads it when the sweep has paused.
import { askServer } from "./view_address.js";

/** @import { ArrowView } from "./arrow_view.js" */

const PAUSE_MS = 300;

/**
 * The page's answer and exports are of the head that the server last heard of, so they wait: see pages.css.
 * @param {boolean} held
 */
const holdExports = (held) => document.body.classList.toggle("ll-head-pending", held);

export class HeadAddress {
  /** @type {number | undefined} */
  timer;
  /** @type {string | undefined} */
  picked;

  /** @param {ArrowView} view */
  constructor(view) {
    this.view = view;
  }

  /**
   * A whole sweep is one step of Back.
   * @param {string} head
   */
  follow(head) {
    const url = new URL(location.href);
    url.searchParams.set("head", head);
    history[this.timer ? "replaceState" : "pushState"](history.state, "", url);
    clearTimeout(this.timer);
    this.picked = head;
    this.timer = setTimeout(() => this.tellServer(), PAUSE_MS);
    holdExports(true);
  }

  tellServer() {
    const { root, data, sent } = this.view;
    this.timer = undefined;
    // No answer comes if the server's head is this one already.
    holdExports(root.isConnected && data !== sent);
    if (root.isConnected) askServer();
  }

  /**
   * The head picked since the server was asked for the one that it has now sent, if there is any.
   * @param {string | undefined} sentHead
   */
  laterThan(sentHead) {
    const stillWanted = this.timer || new URLSearchParams(location.search).get("head") === this.picked;
    const later = stillWanted && this.picked !== sentHead ? this.picked : null;
    if (later) holdExports(true);
    return later;
  }

  // The server's head is the one on screen. A pick that it has not heard of is still told, as it may be a way back.
  settle({ travelled = false } = {}) {
    if (travelled) {
      clearTimeout(this.timer);
      this.timer = undefined;
    }
    if (!this.timer) this.picked = undefined;
    holdExports(false);
  }
}
