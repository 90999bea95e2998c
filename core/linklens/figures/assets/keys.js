// The arrow view's keys. They work wherever the focus is, unless it is on something that has a use for them.
import { removeMention } from "./editing.js";
import { mentionOf } from "./prose.js";
import { jump } from "./scrolling.js";

/** @import { ArrowView } from "./arrow_view.js" */

/**
 * What each key does. Enter and Space need a mention to have the focus.
 * @param {ArrowView} view
 * @param {number | undefined} focused
 * @returns {Partial<Record<string, false | (() => void)>>}
 */
function actions(view, focused) {
  const { data } = view;
  const { mention } = view.state;
  /** @param {number} by */
  const step = (by) => () => view.goTo((mention ?? focused ?? -1) + by, "arrow keys");
  const choose = focused !== undefined && (() => view.select(focused));
  const remove = data.editable && mention !== null && (() => removeMention(view, mention));
  return {
    arrowright: step(1),
    arrowleft: step(-1),
    enter: choose,
    " ": choose,
    escape: mention !== null && (() => view.select(null)),
    a: mention !== null && (() => jump(view)),
    n: data.scored && data.systems.length > 0 && (() => view.nextError()),
    delete: remove,
    backspace: remove,
  };
}

/**
 * @param {ArrowView} view
 * @param {string} key
 * @param {EventTarget[]} path
 */
function isFree(view, key, path) {
  const [target] = path;
  if (!(target instanceof Element)) return true;
  const isControl = target.matches("input, select, textarea, [contenteditable]");
  if (path.includes(view.root)) return !isControl || key === "n";
  if (isControl || target.closest("[role=dialog], [role=listbox]")) return false;
  return !key.startsWith("arrow") || !target.closest("button, a, [role=slider]");
}

/**
 * @param {ArrowView} view
 * @param {KeyboardEvent} event
 */
export function onKey(view, event) {
  const [key, path] = [event.key?.toLowerCase(), event.composedPath()];
  if (!key || event.ctrlKey || event.metaKey || event.altKey || !view.root.isConnected || !isFree(view, key, path))
    return;
  const action = actions(view, mentionOf(path[0]))[key];
  if (!action) return;
  event.preventDefault();
  action();
}
