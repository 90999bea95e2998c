// Writes what the page filled in by itself into the address, without making a step of Back.

/** @import { Mounting } from "./mounting.d.ts" */
/** @import { AddressData } from "./payloads.d.ts" */

/** @param {Mounting<AddressData, { written: AddressData["changes"] }>} mounting */
export default function mount({ parentElement, data }) {
  const url = new URL(location.href);
  const written = (parentElement.written ??= {});
  for (const [name, value] of Object.entries(data.changes)) {
    const now = url.searchParams.get(name);
    // Anything else was put there by the reader while the server was answering.
    if (now !== (data.asked[name] ?? null) && now !== written[name]) continue;
    if (value === null) url.searchParams.delete(name);
    else url.searchParams.set(name, value);
    written[name] = value;
  }
  if (data.moved_to) url.pathname = url.pathname.replace(/[^/]+\/?$/, data.moved_to);
  const hasMoved = url.pathname !== location.pathname;
  if (url.href !== location.href) history.replaceState(history.state, "", url);
  // Streamlit reads the page from the address only on this event.
  if (hasMoved) dispatchEvent(new PopStateEvent("popstate"));
}
