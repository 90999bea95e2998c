// The arrow view's keys. They work wherever the focus is, unless it is on something that has a use for them.
import { removeMention } from "./editing.js";

// What each key does. Enter and Space need a mention to have the focus.
function actions(view, focused) {
  const { data, state } = view;
  const step = (by) => () => view.goTo((state.mention ?? focused ?? -1) + by, "arrow keys");
  const choose = focused !== undefined && (() => view.select(focused));
  const remove = data.editable && state.mention !== null && (() => removeMention(view, state.mention));
  return {
    arrowright: step(1),
    arrowleft: step(-1),
    enter: choose,
    " ": choose,
    escape: state.mention !== null && (() => view.select(null)),
    a: state.mention !== null && (() => view.jump()),
    n: data.scored && data.systems.length > 0 && (() => view.nextError()),
    delete: remove,
    backspace: remove,
  };
}

function isFree(view, key, path) {
  const [target] = path;
  const isControl = target.matches?.("input, select, textarea, [contenteditable]");
  if (path.includes(view.root)) return !isControl || key === "n";
  if (isControl || target.closest?.("[role=dialog], [role=listbox]")) return false;
  return !key.startsWith("arrow") || !target.closest?.("button, a, [role=slider]");
}

export function onKey(view, event) {
  const [key, path] = [event.key?.toLowerCase(), event.composedPath()];
  if (!key || event.ctrlKey || event.metaKey || event.altKey || !view.root.isConnected || !isFree(view, key, path)) return;
  const action = actions(view, path[0].mentionIndex)[key];
  if (!action) return;
  event.preventDefault();
  action();
}
