// Written from ../view_data.py by `npm run types`; do not edit. Digest: 8217d3cfac36
export type Payload =
  | SystemData
  | PackedMap
  | Navigation
  | ViewData
  | Edit
  | ChartExportData
  | ExampleRow
  | ExamplesData
  | ChartPrint
  | ArrowPrint
  | Print;
/**
 * [mention, weight]
 *
 * @minItems 2
 * @maxItems 2
 */
export type Candidate = [number, number];
/**
 * [start, end, entity]
 *
 * @minItems 3
 * @maxItems 3
 */
export type Mention = [number, number, number];
/**
 * [name, label, anaphors]
 *
 * @minItems 3
 * @maxItems 3
 */
export type Slice = [string, string, number[]];

/**
 * The links of one head or combination, with an entry for each mention.
 */
export interface SystemData {
  label: string;
  links: number[];
  weights: number[];
  /**
   * Empty if there are none.
   */
  notes: string[];
  /**
   * The weights are approximate, and there are no runners-up.
   */
  coarse: boolean;
  /**
   * As in the address: "14.16".
   */
  head?: string;
  /**
   * Strongest first.
   */
  candidates?: Candidate[][];
  /**
   * The mentions whose antecedents all lie outside the layer's sliding window.
   */
  hidden?: number[];
  /**
   * It was not told which mentions are anaphors.
   */
  unaided?: boolean;
  /**
   * For the links from before an edit: the mentions that now link elsewhere.
   */
  changed?: number[];
}
/**
 * Every head's first choices on the passage.
 */
export interface PackedMap {
  key: string;
  /**
   * Layers, and heads in each.
   *
   * @minItems 2
   * @maxItems 2
   */
  shape: [number, number];
  /**
   * Deflated, in Base64: three planes of (heads, anaphors), for the steps back's low and high byte and the level.
   */
  packed: string;
  levelWeights: number[];
  /**
   * For each layer, as in a system.
   */
  hidden: number[][];
}
/**
 * What a page adds to keep the view in its address and lead on to other passages.
 */
export interface Navigation {
  /**
   * Makes the data new after every step of Back, so that the view writes its mention and filters again.
   */
  step: number;
  /**
   * Of the search, in the text.
   */
  hits: [number, number][];
  /**
   * Those that the server heeds, as it read them in the address or was given them by the last page.
   */
  filters: {
    [k: string]: string | null;
  };
  /**
   * The next passage with an error that passes them.
   */
  onward: string | null;
}
export interface ViewData {
  id: string;
  /**
   * What a saved figure calls it.
   */
  name: string;
  text: string;
  /**
   * Offsets count code points.
   */
  mentions: Mention[];
  /**
   * Of the entities.
   */
  names: {
    [k: string]: string;
  };
  /**
   * None, one, or A and B.
   */
  systems: SystemData[];
  source: string;
  /**
   * With mentions, it brings `anaphors`, `rules` and `slices`.
   */
  scored: boolean;
  /**
   * 1 or 0 for each mention.
   */
  anaphors?: number[];
  /**
   * The links of the rules baseline or, with a `language`, of same-string.
   */
  rules?: number[];
  /**
   * Unless it is English. It brings `wordStarts`.
   */
  language?: string;
  /**
   * Of the words that count in a distance.
   */
  wordStarts?: number[];
  slices?: Slice[];
  map?: PackedMap;
  navigation?: Navigation;
  /**
   * With no `navigation`, the mention and the filters that it opens on, written as in an address.
   */
  opening?: string;
  /**
   * Without the filters.
   */
  brief?: boolean;
  editable?: boolean;
  /**
   * Of a resolved text, for each mention that the user has not changed.
   */
  confidence?: (number | null)[];
}
/**
 * What the reader did to the mentions. It names them by their spans, so it holds whatever else has changed.
 */
export interface Edit {
  edit: "add" | "remove" | "move" | "group" | "ungroup";
  /**
   * @minItems 1
   */
  spans: [[number, number], ...[number, number][]];
}
export interface ChartExportData {
  name: string;
  /**
   * The selector of the element that the chart is in.
   */
  holder: string;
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
export interface ChartPrint {
  chart: {
    [k: string]: unknown;
  };
  /**
   * In pixels, if not the buttons' own.
   */
  width: number | null;
}
export interface ArrowPrint {
  data: ViewData;
  style: string;
  /**
   * Of the text, if not the lines that the view opens on.
   */
  stretch: [number, number] | null;
  width: number | null;
}
export interface Print {
  figure: ChartPrint | ArrowPrint;
  format: string;
  /**
   * The width of a PDF.
   */
  millimetres: number;
  hasCaption: boolean;
}
