// What differs between writing systems: direction, and the width of a letter.

const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/gu;
const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\u3000-\u30ff\uff00-\uff60]/u;
const UNSPACED = /[\p{sc=Han}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\u3000-\u30ff\uff00-\uffef]/u;

/**
 * By most of its letters. The browser would go by the first, which may be a Latin name's.
 * @param {string} text
 */
export const directionOf = (text) =>
  2 * (text.match(RIGHT_TO_LEFT)?.length ?? 0) > (text.match(/\p{L}/gu)?.length ?? 0) ? "rtl" : "ltr";

/**
 * For quoting in English, whose arrows and figures it would otherwise draw into its own direction.
 * @param {string} text
 */
export const isolated = (text) => (text.match(RIGHT_TO_LEFT) ? `\u2068${text}\u2069` : text);

/** @param {string} letter */
export const isUnspaced = (letter) => UNSPACED.test(letter);

/**
 * @param {string} text
 * @param {number} length in narrow letters
 */
export function shorten(text, length) {
  const letters = Array.from(text.replace(/\s+/g, " "));
  let width = 0;
  const ends = letters.map((letter) => (width += WIDE.test(letter) ? 2 : 1));
  return width > length ? letters.filter((_, at) => ends[at] < length).join("") + "…" : letters.join("");
}
