// Puts one text box of saved work on the page.
import { WordBox } from "./word_box.js";

/** @import { Mounting } from "./mounting.d.ts" */
/** @import { BoxData } from "./payloads.d.ts" */

/** @param {Mounting<BoxData, { box: WordBox }>} mounting */
export default function mount({ parentElement, data }) {
  const box = (parentElement.box ??= new WordBox(data));
  if (!box.root.isConnected) parentElement.append(box.root);
  box.show(data);
}
