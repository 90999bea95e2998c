// Streamlit sends a text box's words only once it is left, and not at all if the page changes in that same moment.
// So the browser keeps them until the server has them, and sends them again on coming back.

/** @import { Mounting } from "./mounting.d.ts" */
/** @import { UnsentData } from "./payloads.d.ts" */

const POLL_MS = 100;

/**
 * @param {Element} box
 * @param {string} words
 */
function send(box, words) {
  Object.getOwnPropertyDescriptor(HTMLTextAreaElement.prototype, "value")?.set?.call(box, words); // past React's own
  box.dispatchEvent(new Event("input", { bubbles: true }));
  setTimeout(
    () => box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true, bubbles: true })),
    POLL_MS,
  );
}

/** @param {Mounting<UnsentData, { onInput: (event: Event) => void }>} mounting */
export default function mount({ parentElement, data: { label, text } }) {
  const key = `linklens ${location.pathname} ${label}`;
  const selector = `textarea[aria-label="${label}"]`;
  /** @type {{ over: string, words: string } | null} */
  const unsent = JSON.parse(localStorage.getItem(key) ?? "null");
  const isBack = !parentElement.onInput && unsent?.over === text && unsent.words !== text;
  const waiting = setInterval(() => {
    const box = document.querySelector(selector);
    if (box) clearInterval(waiting);
    if (box && isBack) send(box, unsent.words);
  }, POLL_MS);
  if (unsent?.over !== text) localStorage.removeItem(key);

  const stopListening = () => parentElement.onInput && removeEventListener("input", parentElement.onInput);
  stopListening();
  parentElement.onInput = ({ target }) => {
    if (target instanceof HTMLTextAreaElement && target.matches(selector))
      localStorage.setItem(key, JSON.stringify({ over: text, words: target.value }));
  };
  addEventListener("input", parentElement.onInput);
  return () => {
    clearInterval(waiting);
    stopListening();
  };
}
