// What the address asks of the passage page, worked out from the site's files as the dashboard's server would.
import { unpackHeads } from "../../figures/assets/head_links.js";
import { loadData } from "./loading.js";
import { hitsIn, searchPattern } from "./search.js";

/** @import { ViewData } from "../../figures/assets/view_data.d.ts" */
/** @import { PassageData, RunData, SystemResults, Texts } from "./site_data.d.ts" */

/** @typedef {Awaited<ReturnType<typeof choose>>} Choice */

/**
 * @param {string} folder
 * @param {RunData} run
 * @param {string} typed
 */
export async function search(folder, run, typed) {
  if (!typed.trim()) return null;
  /** @type {Texts} */
  const { texts, rules } = await loadData(`${folder}/texts.js`);
  const pattern = searchPattern(typed, rules);
  if (!pattern) return null;
  /** @param {number} number */
  const has = (number) => [texts[number], ...run.passages[number].slice(0, 2)].some((one) => one.search(pattern) >= 0);
  /** @param {number} number */
  const hits = (number) => hitsIn(pattern, texts[number], rules.mostHits);
  return { found: [...texts.keys()].filter(has), hits };
}

/**
 * Of passages that do equally well, the one with more anaphors says more. Those with none come last.
 * @param {number[]} numbers
 * @param {{ right: number[], anaphors: number[] }} scores
 * @param {string | null} order
 */
function inOrder(numbers, { right, anaphors }, order) {
  if (order === "corpus") return numbers;
  /** @param {number} number */
  const rank = (number) => (anaphors[number] ? ((order === "worst" ? 1 : -1) * right[number]) / anaphors[number] : 2);
  return numbers.toSorted((one, other) => rank(one) - rank(other) || anaphors[other] - anaphors[one]);
}

/**
 * With no system if its links on this passage are not stored.
 * @param {string} folder
 * @param {number} number
 * @param {string} name
 * @returns {Promise<ViewData>}
 */
async function viewOf(folder, number, name) {
  /** @type {PassageData} */
  const { view, systems } = await loadData(`${folder}/passage-${number}.js`);
  const data = /** @type {ViewData} */ (view);
  if (name in systems) return { ...data, systems: [systems[name]] };
  const heads = data.map && (await unpackHeads(data.map, data.anaphors ?? []));
  const head = heads?.names.indexOf(name) ?? -1;
  return heads && head >= 0 ? { ...data, systems: [heads.system(head)] } : { ...data, map: undefined };
}

/**
 * @param {string} folder
 * @param {RunData} run
 * @param {URLSearchParams} address
 */
export async function choose(folder, run, address) {
  const [askedHead, askedPassage, askedSlice] = ["head", "passage", "slice"].map((name) => address.get(name));
  const [head] = run.systems.find(([name]) => name === askedHead) ?? run.systems[0];
  const file = head.includes(".") ? `layer-${head.split(".")[0]}` : "combinations";
  /** @type {[Record<string, SystemResults>, Awaited<ReturnType<typeof search>>]} */
  const [systems, searched] = await Promise.all([
    loadData(`${folder}/${file}.js`),
    search(folder, run, address.get("search") ?? ""),
  ]);
  const system = systems[head];
  const slice = askedSlice && Object.hasOwn(run.forms.answers, askedSlice) ? askedSlice : "all";
  const tallied = system.slices[slice]?.right.length ? slice : "all";
  const scores = { right: system.slices[tallied].right, anaphors: run.anaphors[tallied] };
  const asked = run.passages.findIndex(([id]) => id === askedPassage);
  const number = asked >= 0 ? asked : (searched?.found[0] ?? (system.slices[slice] ?? system.slices.all).opening);
  const found = new Set(searched?.found);
  const offered = [...run.passages.keys()].filter((one) => !found.size || found.has(one) || one === number);
  const listed = inOrder(offered, scores, address.get("order"));
  const stored = system.stored && new Set(system.stored);
  const drawable = listed.filter((one) => stored?.has(one) ?? true);
  const later = new Set(listed.slice(listed.indexOf(number) + 1));
  const onward = drawable.find((one) => later.has(one) && scores.right[one] < scores.anaphors[one]);
  const unknown = [
    askedHead && askedHead !== head && `This run has no head ${askedHead}, so this is ${system.name}.`,
    askedPassage && asked < 0 && `This run has no passage ${askedPassage}.`,
  ].filter((text) => typeof text === "string" && text !== "");
  const view = await viewOf(folder, number, head);
  return { head, system, slice, scores, number, listed, drawable, onward, searched, unknown, view };
}
