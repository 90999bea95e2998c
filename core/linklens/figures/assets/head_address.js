// A head picked on the map is drawn at once. The address follows, and the server reads it when the sweep has paused.

const PAUSE_MS = 300;

export class HeadAddress {
  constructor(view) {
    this.view = view;
  }

  // A whole sweep is one step of Back.
  picked(head) {
    const url = new URL(location.href);
    url.searchParams.set("head", head);
    history[this.timer ? "replaceState" : "pushState"](history.state, "", url);
    this.awaiting(true);
    this.timer = setTimeout(() => this.tellServer(), PAUSE_MS);
  }

  // Streamlit reads the address again only after Back or Forward, so it is told that one of them happened.
  tellServer() {
    const behind = this.view.root.isConnected && this.view.data !== this.view.sent;
    this.awaiting(behind);
    if (behind) dispatchEvent(Object.assign(new PopStateEvent("popstate"), { fromHeadMap: true }));
  }

  // The page's exports are of the head that the server last heard of, so they wait meanwhile: see pages.css.
  awaiting(server) {
    this.timer = clearTimeout(this.timer);
    document.body.classList.toggle("ll-head-pending", server);
  }

  // Whether an answer from the server is to an earlier pick than this one.
  isAhead(head) {
    return Boolean(this.timer) || new URLSearchParams(location.search).get("head") === head;
  }
}
