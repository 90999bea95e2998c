// A head's telling examples. Their words are in a file of their own, which is loaded once the reader gets down to them.
import { partOf } from "../../figures/assets/dom.js";
import mountExamples from "../../figures/assets/examples.js";
import { loadData } from "./loading.js";
import { filled, styledRoot } from "./page_parts.js";

/** @import { ExampleRow } from "../../figures/assets/view_data.d.ts" */
/** @import { Choice } from "./passage_choice.js" */
/** @import { ExampleLink, Mentions, RunData } from "./site_data.d.ts" */

export class ExampleLists {
  section = partOf(document, "#examples");
  /** @type {Choice | undefined} */
  choice;
  /** @type {Mentions | undefined} */
  mentions;
  drawn = "";

  /**
   * @param {string} folder
   * @param {RunData} run
   * @param {string} style
   */
  constructor(folder, run, style) {
    this.run = run;
    this.root = styledRoot(partOf(this.section, "div"), style);
    const approach = new IntersectionObserver(async (entries) => {
      if (this.mentions || !entries.some((entry) => entry.isIntersecting)) return;
      try {
        this.mentions = await loadData(`${folder}/mentions.js`);
        this.draw();
      } catch (fault) {
        partOf(this.section, "p").textContent = /** @type {Error} */ (fault).message;
      }
    });
    approach.observe(this.section);
  }

  /** @param {Choice} choice */
  show(choice) {
    this.choice = choice;
    const scope = choice.system.slices[choice.slice]?.scope;
    this.section.hidden = !scope;
    partOf(this.section, "h2").textContent = filled(this.run.forms.examples, { head: choice.system.name });
    partOf(this.section, "p").textContent = scope ?? "";
    this.draw();
  }

  draw() {
    const { choice, mentions, run } = this;
    const examples = choice?.system.slices[choice.slice]?.examples;
    if (!choice || !mentions || !examples || this.drawn === `${choice.head} ${choice.slice}`) return;
    this.drawn = `${choice.head} ${choice.slice}`;
    /** @type {(link: ExampleLink, isError: boolean) => ExampleRow} */
    const rowOf = ([number, mention, chosen, measure], isError) => {
      const [passage, place] = run.passages[number];
      const [before, anaphor, after, entity] = mentions.byPassage[number][mention];
      const antecedent = mentions.byPassage[number][chosen][1];
      return { passage, mention, before, anaphor, after, antecedent, meant: isError ? entity : null, measure, place };
    };
    /** @type {[string, ExampleRow[]][]} */
    const kinds = examples.map((links, kind) => {
      const [title, isError] = run.kinds[kind];
      return [title, links.map((link) => rowOf(link, isError))];
    });
    mountExamples({ parentElement: this.root, data: { head: choice.head, kinds } });
  }
}
