// Written from ../payloads.py by `npm run types`; do not edit. Digest: 299c1ebdb090
export type Payload =
  AddressData | UnsentData | ChartExportData | ExampleRow | ExamplesData | RankerPicks | Shades | PaperViewData;
/**
 * [place, rank, label]
 *
 * @minItems 3
 * @maxItems 3
 */
export type RankedSentence = [number, string, string];
/**
 * [sid, text, section, page]
 *
 * @minItems 4
 * @maxItems 4
 */
export type Sentence = [number, string, string, number | null];

export interface AddressData {
  /**
   * The address as the server read it.
   */
  asked: {
    [k: string]: string;
  };
  changes: {
    [k: string]: string | null;
  };
  /**
   * Makes the data new when the same changes are needed again.
   */
  turn: number;
}
export interface UnsentData {
  label: string;
  /**
   * The words that the server has.
   */
  text: string;
}
export interface ChartExportData {
  key: string;
  /**
   * A Plotly figure to save in place of the one on screen.
   */
  printed: {
    [k: string]: unknown;
  } | null;
}
export interface ExampleRow {
  passage: string;
  mention: number;
  before: string;
  anaphor: string;
  after: string;
  antecedent: string;
  meant: string | null;
  measure: string;
  place: string;
}
export interface ExamplesData {
  head: string;
  /**
   * Each with its title.
   */
  kinds: [string, ExampleRow[]][];
}
export interface RankerPicks {
  name: string;
  colour: string;
  summary: string;
  picks: RankedSentence[];
}
/**
 * One head's attention.
 */
export interface Shades {
  name: string;
  /**
   * For each sentence, as a share of the most.
   */
  shades: number[];
}
export interface PaperViewData {
  id: string;
  citance: string;
  sentences: Sentence[];
  /**
   * Places in `sentences`.
   */
  targets: number[];
  /**
   * Of the band around each target.
   */
  width: number;
  rankers: RankerPicks[];
  attention: Shades | null;
}
