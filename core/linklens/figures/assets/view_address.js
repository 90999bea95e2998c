// The selected mention and the filters, kept in the page's address without asking the server.
import { NO_FILTERS } from "./toolbar.js";

const FIRST_ERROR = "error"; // in place of a mention's number

export function stateFromAddress(view) {
  const address = new URLSearchParams(view.data.address ? location.search : "");
  // Where another passage stands in, these would name something else.
  if ((address.get("passage") ?? view.data.id) !== view.data.id) ["mention", "entity"].forEach((name) => address.delete(name));
  const state = { ...NO_FILTERS, mention: null, grouping: false, atFirstError: address.get("mention") === FIRST_ERROR };
  for (const [name, usual] of Object.entries(NO_FILTERS)) {
    if (address.has(name)) state[name] = usual === false ? address.get(name) === "1" : address.get(name);
  }
  if (!view.facts.sizes.has(Number(state.entity))) state.entity = "";
  if (!(Number(state.distance) >= 0)) state.distance = "";
  if (!view.data.slices?.some(([name]) => name === state.slice)) state.slice = "all";
  if (/^\d+$/.test(address.get("mention")) && view.data.mentions[address.get("mention")])
    state.mention = Number(address.get("mention"));
  return state;
}

// What the reader did is a step of Back. Repeats of a `sweep`, such as holding down an arrow key, are one step.
export function writeAddress(view, { acted, sweep }) {
  if (!view.data.address || !view.root.isConnected) return;
  const url = new URL(location.href);
  for (const [name, usual] of Object.entries({ ...NO_FILTERS, mention: null })) {
    if (view.state[name] === usual) url.searchParams.delete(name);
    else url.searchParams.set(name, view.state[name] === true ? "1" : view.state[name]);
  }
  if (url.searchParams.toString() === new URLSearchParams(location.search).toString()) return;
  const goesOn = sweep && view.lastSweep === `${sweep} ${location.href}`;
  history[acted && !goesOn ? "pushState" : "replaceState"](history.state, "", url);
  view.lastSweep = `${sweep} ${location.href}`;
}

// Streamlit reads the address again only after Back or Forward, so it is told that one of them happened.
export function openAtFirstError(passage) {
  const url = new URL(location.href);
  url.searchParams.set("passage", passage);
  url.searchParams.set("mention", FIRST_ERROR);
  url.searchParams.delete("entity");
  history.pushState(history.state, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}
