// Written from ../site_data.py by `npm run types`; do not edit. Digest: 6baec824929d
export type Payload =
  SystemData | ViewData | SearchRules | Forms | RunData | InSlice | SystemResults | PassageData | Mentions | Texts;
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
 * [id, place, opening]
 *
 * @minItems 3
 * @maxItems 3
 */
export type Listed = [string, string, string];
/**
 * [passage, mention, antecedent, measure]
 *
 * @minItems 4
 * @maxItems 4
 */
export type ExampleLink = [number, number, number, string];
/**
 * [before, words, after, entity]
 *
 * @minItems 4
 * @maxItems 4
 */
export type MentionInContext = [string, string, string, string];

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
/**
 * The same search, as patterns that JavaScript reads: see publishing/assets/search.js.
 */
export interface SearchRules {
  /**
   * For each that may be typed, at the start of a word and later in it.
   */
  letters: {
    /**
     * @minItems 2
     * @maxItems 2
     */
    [k: string]: [string, string];
  };
  /**
   * Those of the letters that are written with no spaces.
   */
  unspaced: string;
  otherWidth: string;
  passedOver: string;
  emphasis: string;
  gaps: {
    [k: string]: string;
  };
  mostCharacters: number;
  mostHits: number;
}
/**
 * Sentences with blanks such as {name}.
 */
export interface Forms {
  /**
   * HTML, by slice, for no anaphor, one, and more.
   */
  answers: {
    [k: string]: string[];
  };
  label: string;
  examples: string;
  /**
   * Of a passage that has every head.
   */
  mark: string;
}
export interface RunData {
  title: string;
  passages: Listed[];
  /**
   * Each with its label, the best head first.
   */
  systems: [string, string][];
  /**
   * In each passage, for the slices that have scores.
   */
  anaphors: {
    [k: string]: number[];
  };
  /**
   * The passages that have every head.
   */
  mapped: number[];
  /**
   * Of example: its title, and whether it is an error.
   */
  kinds: [string, boolean][];
  forms: Forms;
}
/**
 * One system's results.
 */
export interface InSlice {
  /**
   * In each passage. Empty if it has no scores for the slice.
   */
  right: number[];
  opening: number;
  /**
   * For each kind.
   */
  examples: ExampleLink[][];
  scope: string;
}
export interface SystemResults {
  /**
   * In a sentence.
   */
  name: string;
  notStored: string;
  /**
   * The passages that have its links, unless all do.
   */
  stored: number[] | null;
  slices: {
    [k: string]: InSlice;
  };
}
export interface PassageData {
  view: ViewData1;
  /**
   * Those that the map lacks, or has only coarsely.
   */
  systems: {
    [k: string]: SystemData;
  };
}
/**
 * With no system.
 */
export interface ViewData1 {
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
export interface Mentions {
  /**
   * Those that are in some example.
   */
  byPassage: {
    [k: string]: MentionInContext;
  }[];
}
export interface Texts {
  texts: string[];
  rules: SearchRules;
}
