// The selected mention and the filters, kept in the page's address without asking the server.
import { NO_FILTERS } from "./toolbar.js";

export function stateFromAddress(view) {
  const address = new URLSearchParams(view.data.address ? location.search : "");
  const state = { ...NO_FILTERS, mention: null, grouping: false };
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

export function writeAddress(view) {
  if (!view.data.address || !view.root.isConnected) return;
  const url = new URL(location.href);
  for (const [name, usual] of Object.entries({ ...NO_FILTERS, mention: null })) {
    if (view.state[name] === usual) url.searchParams.delete(name);
    else url.searchParams.set(name, view.state[name] === true ? "1" : view.state[name]);
  }
  if (url.href !== location.href) history.replaceState(history.state, "", url);
}
