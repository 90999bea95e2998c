// Every head's links on the passage, unpacked from what figures/head_map.py sends. A head is its number, layer by layer.

/** @import { PackedMap, SystemData } from "./view_data.d.ts" */

/** @typedef {Awaited<ReturnType<typeof unpackHeads>>} Heads */

/** @type {Partial<Record<string, [layers: number, heads: number]>>} In a map of heads, by key. */
export const MOVES = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
  Enter: [0, 0],
  " ": [0, 0],
};

/** @param {string} packed deflated, in Base64 */
export function inflated(packed) {
  const deflated = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}

/**
 * @param {PackedMap} map
 * @param {number[]} isAnaphor
 */
export async function unpackHeads({ key, shape: [layers, perLayer], packed, levelWeights, hidden }, isAnaphor) {
  // Three planes of (heads, anaphors): the low and high byte of the steps back, and the weight's level.
  const bytes = new Uint8Array(await inflated(packed));
  const plane = bytes.length / 3;
  const count = layers * perLayer;
  let anaphors = 0;
  const columns = isAnaphor.map((flag) => (flag ? anaphors++ : -1));
  /** @type {(head: number) => [layer: number, number: number]} */
  const place = (head) => [Math.floor(head / perLayer), head % perLayer];
  /** @type {(head: number) => string} */
  const label = (head) => `L${place(head)[0]} H${place(head)[1]}`;
  /** @type {(head: number, mention: number) => number} */
  const choice = (head, mention) => {
    const at = head * anaphors + columns[mention];
    return columns[mention] < 0 ? -1 : mention - bytes[at] - 256 * bytes[plane + at];
  };
  /** @type {(head: number, mention: number) => number} */
  const weight = (head, mention) =>
    columns[mention] < 0 ? 0 : levelWeights[bytes[2 * plane + head * anaphors + columns[mention]]];
  const names = Array.from({ length: count }, (_, head) => place(head).join("."));
  /** @type {(head: number) => SystemData} */
  const system = (head) => ({
    label: label(head),
    head: names[head],
    links: columns.map((_, mention) => choice(head, mention)),
    weights: columns.map((_, mention) => weight(head, mention)),
    hidden: hidden[place(head)[0]],
    notes: [],
    coarse: true,
  });
  return { key, layers, perLayer, names, place, label, choice, system };
}
