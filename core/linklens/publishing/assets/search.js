// Finding words as reports/search.py does, from the patterns that it gives. A test holds the two to the same hits.

/** @import { SearchRules } from "./site_data.d.ts" */

/**
 * Null if there is nothing to look for.
 * @param {string} typed
 * @param {SearchRules} rules
 */
export function searchPattern(typed, rules) {
  const words = Array.from(typed)
    .slice(0, rules.mostCharacters)
    .join("")
    .replace(new RegExp(rules.otherWidth, "gu"), (wide) => wide.normalize("NFKC"))
    .replace(new RegExp(rules.passedOver, "gu"), "")
    .replaceAll("--", "-")
    .split(/[\s_*]+/)
    .filter(Boolean)
    .map((word) => Array.from(word));
  /** @type {(letter: string, place: number) => string} */
  const spelled = (letter, place) =>
    rules.letters[letter]?.[Math.min(place, 1)] ?? `\\u{${letter.codePointAt(0)?.toString(16)}}`;
  /** @type {(before: string[], word: string[]) => string} */
  const gap = (before, [first]) => {
    if (rules.unspaced.includes(before[before.length - 1]) || rules.unspaced.includes(first))
      return rules.gaps.unspaced;
    return /[\p{L}\p{N}]/u.test(first) ? rules.gaps.word : rules.gaps.punctuation;
  };
  const parts = words.map((word, n) => (n ? gap(words[n - 1], word) : "") + word.map(spelled).join(rules.emphasis));
  return words.length ? new RegExp(parts.join(""), "giu") : null;
}

/**
 * In code points, as the arrow view counts.
 * @param {RegExp} pattern
 * @param {string} text
 * @param {number} most
 */
export function hitsIn(pattern, text, most) {
  /** @type {[number, number][]} */
  const hits = [];
  let [units, points] = [0, 0];
  for (const { index, 0: words } of text.matchAll(pattern)) {
    if (hits.length === most) break;
    points += Array.from(text.slice(units, index)).length;
    units = index;
    hits.push([points, points + Array.from(words).length]);
  }
  return hits;
}
