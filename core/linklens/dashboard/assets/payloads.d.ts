// Written from ../payloads.py by `npm run types`; do not edit. Digest: c6b16e315bc9
export type Payload =
  | Edit
  | AddressData
  | Target
  | _Action
  | WordsAction
  | MentionsAction
  | HistoryAction
  | Sent
  | OutboxData
  | BoxData
  | WorkBarData
  | EditorData
  | ReviewCard
  | ReviewData
  | MentionRow
  | MentionTableData
  | CurvePointerData
  | RankerPicks
  | Shades
  | PaperViewData;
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
  /**
   * The page that now has this view.
   */
  moved_to: string | null;
}
/**
 * The piece of work that a control was drawn for.
 */
export interface Target {
  work: string;
  form: string;
  /**
   * How many actions it had taken by then.
   */
  seen: number;
}
export interface _Action {
  work: string;
  form: string;
  seen: number;
  /**
   * The tab's name, a colon and a number.
   */
  id: string;
}
export interface WordsAction {
  work: string;
  form: string;
  seen: number;
  id: string;
  type: "words";
  field: string;
  /**
   * What the box held before.
   */
  over: string;
  words: string;
}
export interface MentionsAction {
  work: string;
  form: string;
  seen: number;
  id: string;
  edit: "add" | "remove" | "move" | "group" | "ungroup";
  /**
   * @minItems 1
   */
  spans: [[number, number], ...[number, number][]];
  type: "mentions";
  /**
   * The digest of the text that the spans are in.
   */
  text: string;
}
export interface HistoryAction {
  work: string;
  form: string;
  seen: number;
  id: string;
  type: "undo" | "redo" | "restore";
  version?: number;
}
/**
 * The actions that a browser has had no answer to, oldest first.
 */
export interface Sent {
  session: string;
  actions: (WordsAction | MentionsAction | HistoryAction)[];
  attempt: number;
}
export interface OutboxData {
  session: string;
  /**
   * By an action's id, the piece of work that it went to.
   */
  answered: {
    [k: string]: string;
  };
  /**
   * Why the next one could not be saved.
   */
  failure: string;
}
export interface BoxData {
  target: Target;
  field: string;
  label: string;
  words: string;
  lines: number;
  placeholder: string;
}
export interface WorkBarData {
  name: BoxData;
  /**
   * The step that it would take back.
   */
  undo: string | null;
  redo: string | null;
  versions: string[];
  current: number;
}
/**
 * Beside the arrow view's own.
 */
export interface EditorData {
  target: Target;
  digest: string;
}
export interface ReviewCard {
  /**
   * None in a result of release 0.2.0, which cannot be ticked.
   */
  id: string;
  html: string;
  is_flagged: boolean;
  findings: string;
  /**
   * Its findings when it was. A tick holds only while those are the same.
   */
  ticked: string;
  note: string;
}
export interface ReviewData {
  target: Target;
  /**
   * Differs when the cards do.
   */
  result: string;
  cards: ReviewCard[];
}
export interface MentionRow {
  mention: number;
  before: string;
  text: string;
  after: string;
  start: number;
  entity: string;
  confidence: string;
}
export interface MentionTableData {
  rows: MentionRow[];
}
export interface CurvePointerData {
  /**
   * Its key.
   */
  chart: string;
  panels: number;
  /**
   * Whether the panels were stacked for a narrow window.
   */
  is_narrow: boolean;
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
