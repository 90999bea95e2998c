// The selected mention and the filters, kept in the page's address without asking the server.
import { NO_FILTERS } from "./toolbar.js";

/** @import { ArrowView, State } from "./arrow_view.js" */

export const FIRST_ERROR = "error"; // in place of a mention's number

/**
 * @param {ArrowView} view
 * @param {boolean} isFirst
 */
export function stateFromAddress(view, isFirst) {
  const address = new URLSearchParams(view.data.navigation ? location.search : view.data.opening);
  // A slice that was carried from another page is not in the address yet.
  const carried = isFirst && view.data.navigation?.filters.slice;
  if (carried && !address.has("slice")) address.set("slice", carried);
  // Where another passage stands in, these would name something else.
  if ((address.get("passage") ?? view.data.id) !== view.data.id)
    ["mention", "entity"].forEach((name) => address.delete(name));
  const asked = address.get("mention") ?? "";
  /** @type {State} */
  const state = { ...NO_FILTERS, mention: null, grouping: null, atFirstError: asked === FIRST_ERROR };
  for (const [name, usual] of Object.entries(NO_FILTERS)) {
    const value = address.get(name);
    if (value !== null) Object.assign(state, { [name]: usual === false ? value === "1" : value });
  }
  if (!view.facts.size(Number(state.entity))) state.entity = "";
  if (!(Number(state.distance) >= 0)) state.distance = "";
  if (!view.data.slices?.some(([name]) => name === state.slice)) state.slice = "all";
  if (/^\d+$/.test(asked) && view.data.mentions[Number(asked)]) state.mention = Number(asked);
  return state;
}

/**
 * What the reader did is a step of Back. Repeats of a `sweep`, such as holding down an arrow key, are one step.
 * @param {ArrowView} view
 * @param {{ acted: boolean, sweep?: string }} how
 */
export function writeAddress(view, { acted, sweep }) {
  if (!view.data.navigation || !view.root.isConnected) return;
  const url = new URL(location.href);
  for (const [name, usual] of Object.entries({ ...NO_FILTERS, mention: null })) {
    const value = view.state[/** @type {keyof State} */ (name)];
    if (value === usual) url.searchParams.delete(name);
    else url.searchParams.set(name, value === true ? "1" : String(value));
  }
  // The passage for which a sample story stood in has been downloaded.
  if (url.searchParams.get("awaited") === view.data.id) {
    url.searchParams.set("passage", view.data.id);
    url.searchParams.delete("awaited");
  }
  if (url.searchParams.toString() === new URLSearchParams(location.search).toString()) return;
  const goesOn = sweep && view.lastSweep === `${sweep} ${location.href}`;
  history[acted && !goesOn ? "pushState" : "replaceState"](history.state, "", url);
  view.lastSweep = `${sweep} ${location.href}`;
}

// Streamlit reads the address again only after Back or Forward, so it is told that one of them happened.
export const askServer = () => dispatchEvent(Object.assign(new PopStateEvent("popstate"), { fromView: true }));

/**
 * As if by Forward, so that both the server and the view read the address.
 * @param {string} passage
 */
export function openAtFirstError(passage) {
  const url = new URL(location.href);
  url.searchParams.set("passage", passage);
  url.searchParams.set("mention", FIRST_ERROR);
  url.searchParams.delete("entity");
  history.pushState(history.state, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}
