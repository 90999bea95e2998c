// Shows the interval of the curve under the pointer, and reports a click on a curve, a name, a width or a table's row.
// Plotly knows only of the points of a curve, and on a touch screen only of the last ones hovered over.
import { element } from "../../figures/assets/dom.js";

/** @import { Mounting } from "./mounting.d.ts" */
/** @import { CurvePointerData } from "./payloads.d.ts" */

/**
 * The parts of figures/citations.py's figure that are used here. A band has only a `ranker`.
 * @typedef {{ ranker: string, set?: string, readings?: string[] }} About
 * @typedef {{ xaxis: string, yaxis: string, y: number[], meta?: About }} Trace
 * @typedef {Record<string, { range: number[] }> & { annotations: { name?: string }[] }} Layout
 * @typedef {Element & { data?: Trace[], layout: Layout }} Plot
 */
/** @typedef {{ ranker?: string, set?: string, width?: number, reading?: string }} Pointed */

// In pixels.
const MOUSE_REACH = 12;
const FINGER_REACH = 22;
const TICK_LABELS = 30;
const NARROW = 640;

/**
 * The width and the height of this curve at the pointer, if that is over its panel or the panel's tick labels.
 * @param {Plot} plot
 * @param {Trace} trace
 * @param {MouseEvent} pointer
 */
function measure(plot, { xaxis, yaxis, y }, { clientX, clientY }) {
  const box = plot.querySelector(`.nsewdrag[data-subplot="${xaxis}${yaxis}"]`)?.getBoundingClientRect();
  if (!box || clientX < box.left || clientX > box.right + 4) return undefined;
  if (clientY < box.top || clientY > box.bottom + TICK_LABELS) return undefined;
  const [left, right] = plot.layout[xaxis.replace("x", "xaxis")].range;
  const [, top] = plot.layout[yaxis.replace("y", "yaxis")].range;
  const last = y.length - 1;
  const x = Math.min(Math.max(left + ((right - left) * (clientX - box.left)) / box.width, 0), last);
  const before = Math.min(Math.floor(x), last - 1);
  const value = y[before] + (y[before + 1] - y[before]) * (x - before);
  const distance = clientY > box.bottom ? Infinity : Math.abs(box.bottom - (box.height * value) / top - clientY);
  return { width: Math.round(x), distance };
}

/**
 * @param {Plot} plot
 * @param {MouseEvent} pointer
 */
function nameAt(plot, { clientX, clientY }) {
  const label = [...plot.querySelectorAll(".annotation")].find((node) => {
    const box = node.querySelector("text")?.getBoundingClientRect();
    return box && clientX >= box.left && clientX <= box.right && clientY >= box.top && clientY <= box.bottom;
  });
  return label && plot.layout.annotations[Number(label.getAttribute("data-index"))]?.name;
}

/**
 * @param {Plot} plot
 * @param {MouseEvent} pointer
 * @param {number} reach
 * @returns {Pointed | undefined}
 */
function pointedAt(plot, pointer, reach) {
  if (!(pointer.target instanceof Element)) return undefined;
  const row = pointer.target.closest(".ll-standings [data-ranker]")?.getAttribute("data-ranker");
  if (row) return { ranker: row };
  if (!plot.contains(pointer.target)) return undefined;
  const named = nameAt(plot, pointer);
  if (named) return { ranker: named };
  const [nearest] = (plot.data ?? [])
    .flatMap((trace) => {
      const found = trace.meta?.readings && measure(plot, trace, pointer);
      return found ? [{ ...trace.meta, ...found }] : [];
    })
    .toSorted((one, other) => one.distance - other.distance || 0);
  if (!nearest) return undefined;
  const { ranker, set, width, readings, distance } = nearest;
  return distance > reach ? { set, width } : { ranker, set, width, reading: readings?.[width] };
}

/**
 * Of a ranker's curves and bands. A style shows a band at once, where Plotly would draw the whole chart again.
 * @param {Trace[]} traces
 * @param {string} ranker
 */
function selectorsOf(traces, ranker) {
  return traces
    .filter((trace) => trace.meta?.ranker === ranker)
    .map((trace) => {
      const place = traces.filter((other) => other.xaxis === trace.xaxis).indexOf(trace) + 1;
      return `.subplot.${trace.xaxis}${trace.yaxis} .scatterlayer > :nth-child(${place})`;
    });
}

/** @param {Mounting<CurvePointerData, { stop: () => void }>} mounting */
export default function mount({ parentElement, data, setStateValue, setTriggerValue }) {
  parentElement.stop?.();
  const chart = `.st-key-${data.chart} .js-plotly-plot`;
  const look = element("style");
  const reading = element("div", { class: "ll-reading", role: "tooltip", hidden: true });
  document.body.append(look, reading);
  let reach = MOUSE_REACH;

  /** @param {MouseEvent} pointer */
  function show(pointer) {
    const plot = /** @type {Plot | null} */ (document.querySelector(chart));
    const pointed = plot ? pointedAt(plot, pointer, reach) : undefined;
    const own = pointed?.ranker ? selectorsOf(plot?.data ?? [], pointed.ranker) : [];
    const rules = own.map((selector) => `${chart} ${selector} { opacity: 1 !important }`);
    look.textContent = pointed ? `${chart} * { cursor: pointer !important } ${rules.join(" ")}` : "";
    reading.textContent = pointed?.reading ?? "";
    reading.hidden = !pointed?.reading;
    if (reading.hidden) return pointed;
    reading.style.left = `${Math.max(8, Math.min(pointer.clientX + 14, innerWidth - reading.offsetWidth - 8))}px`;
    reading.style.top = `${pointer.clientY - reading.offsetHeight - 2 * reach}px`;
    return pointed;
  }

  /** @param {PointerEvent} pointer */
  function point(pointer) {
    reach = pointer.pointerType === "touch" ? FINGER_REACH : MOUSE_REACH;
    return show(pointer);
  }

  /** @type {Pointed | undefined} */
  let pressed;
  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true, passive: true };
  document.addEventListener("pointermove", point, options);
  document.addEventListener("pointerdown", (event) => (pressed = event.button ? undefined : point(event)), options);
  // Plotly covers the chart while a button is down, so no click arrives. A touch that scrolls is cancelled.
  document.addEventListener("pointercancel", () => (pressed = undefined), options);
  document.addEventListener("scroll", () => (reading.hidden = true), options);
  document.addEventListener(
    "pointerup",
    () => {
      if (pressed) setTriggerValue("clicked", { ranker: pressed.ranker, set: pressed.set, width: pressed.width });
      pressed = undefined;
    },
    options,
  );

  const narrow = matchMedia(`(max-width: ${NARROW}px)`);
  const tellIfNarrow = () => {
    if (data.panels > 1 && narrow.matches !== data.is_narrow) setStateValue("is_narrow", narrow.matches);
  };
  narrow.addEventListener("change", tellIfNarrow, options);
  tellIfNarrow();

  parentElement.stop = () => {
    listening.abort();
    look.remove();
    reading.remove();
  };
  return parentElement.stop;
}
