// Getting a site's files. From disk a page may fetch nothing, so each is a script that leaves its data on its element.
import { element } from "../../figures/assets/dom.js";
import { inflated } from "../../figures/assets/head_links.js";

/**
 * @param {string} src
 * @returns {Promise<HTMLScriptElement & { packed?: string }>}
 */
export function loadScript(src) {
  return new Promise((resolve, reject) => {
    const onerror = () => reject(new Error(`The site's file ${src} could not be loaded.`));
    /** @type {HTMLScriptElement} */
    const script = element("script", { src, onload: () => resolve(script), onerror });
    document.head.append(script);
  });
}

const FILES_KEPT = 12;
/** @type {Map<string, Promise<unknown>>} The last that was asked for comes last. */
const kept = new Map();

/** @param {string} src */
async function unpacked(src) {
  const script = await loadScript(src);
  script.remove();
  if (!script.packed) throw new Error(`The site's file ${src} is damaged.`);
  return JSON.parse(new TextDecoder().decode(await inflated(script.packed)));
}

/**
 * The same file gives the same object, for as long as it is kept.
 * @template Data
 * @param {string} src
 * @returns {Promise<Data>}
 */
export function loadData(src) {
  const data = kept.get(src) ?? unpacked(src);
  kept.delete(src);
  kept.set(src, data);
  data.catch(() => kept.delete(src));
  for (const old of [...kept.keys()].slice(0, -FILES_KEPT)) kept.delete(old);
  return /** @type {Promise<Data>} */ (data);
}
