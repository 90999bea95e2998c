// The arrow view of a text of the user's own, whose edits go to the outbox.
import { ArrowView } from "../../figures/assets/arrow_view.js";
import { outbox } from "./outbox.js";

/** @import { ViewData } from "../../figures/assets/view_data.d.ts" */
/** @import { Mounting } from "./mounting.d.ts" */
/** @import { EditorData } from "./payloads.d.ts" */

/** @param {Mounting<ViewData & EditorData, { view: ArrowView }>} mounting */
export default function mountEditor({ parentElement, data }) {
  const view = (parentElement.view ??= new ArrowView(parentElement));
  const { target, digest } = data;
  view.onEdit = (edit) => outbox().push({ ...target, ...edit, type: "mentions", text: digest });
  outbox().watch(view.root, () => {
    // The view shows an edit at once, and the server's mentions lack it until it is answered.
    const isAhead = outbox().waiting.some((action) => action.type === "mentions" && action.work === target.work);
    if (view.sent !== data && !(isAhead && view.sent.text === data.text)) view.show(data);
  });
  return view.listen();
}
