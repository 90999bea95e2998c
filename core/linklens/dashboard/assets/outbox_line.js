// Connects the outbox to the server, on every page.
import { outbox } from "./outbox.js";

/** @import { Mounting } from "./mounting.d.ts" */
/** @import { OutboxData } from "./payloads.d.ts" */

/** @param {Mounting<OutboxData>} mounting */
export default function mount({ data, setStateValue }) {
  outbox().receive(data, (sent) => setStateValue("sent", sent));
}
