// A cited paper, sentence by sentence, with its targets, their band and the rankers' picks.
import { button, element } from "../../figures/assets/dom.js";
import { shorten } from "../../figures/assets/writing.js";

/** @import { Mounting } from "./mounting.d.ts" */
/** @import { PaperViewData, RankerPicks } from "./payloads.d.ts" */

/** @type {(node: HTMLElement, colour: string) => HTMLElement} */
function tinted(node, colour) {
  node.style.setProperty("--colour", colour);
  return node;
}

/** @param {Mounting<PaperViewData>} mounting */
export default function mount({ parentElement, data }) {
  const previous = parentElement.querySelector(".paper-view");
  const place = previous?.getAttribute("data-id") === data.id ? previous.querySelector(".paper")?.scrollTop : undefined;
  /** @param {number} index */
  const distance = (index) => Math.min(...data.targets.map((target) => Math.abs(target - index)));
  const shades = data.attention?.shades ?? [];
  const rows = data.sentences.map(([sid, text, , page], index) => {
    const tags = data.rankers.flatMap(({ name, colour, picks }) =>
      picks
        .filter(([picked]) => picked === index)
        .map(([, rank]) =>
          tinted(element("span", { class: "tag" }, data.rankers.length > 1 ? `${name} #${rank}` : `#${rank}`), colour),
        ),
    );
    const kind =
      distance(index) === 0
        ? "target"
        : distance(index) <= data.width
          ? "band"
          : tags.length && !data.targets.length
            ? "picked"
            : "";
    const startsPage = page !== null && page !== data.sentences[index - 1]?.[3];
    const row = element(
      "p",
      { class: kind, "data-sentence": sid },
      element("small", {}, String(sid)),
      element("span", {}, startsPage && element("small", { class: "page" }, `page ${page}`), text, " ", tags),
      data.attention && element("i", { class: "shade", title: `${Math.round(100 * shades[index])}% of the most` }),
    );
    if (data.attention) row.style.setProperty("--shade", String(shades[index]));
    return row;
  });
  const titled = rows.flatMap((row, index) => {
    const section = data.sentences[index][2];
    return section && section !== data.sentences[index - 1]?.[2] ? [element("h4", {}, section), row] : [row];
  });
  const paper = element("div", { class: "paper", tabindex: 0 }, titled);
  /** @type {(index: number, behavior: ScrollBehavior) => void} */
  const reveal = (index, behavior) => paper.scrollTo({ top: rows[index].offsetTop - paper.clientHeight / 3, behavior });
  /** @type {(index: number, label: string) => HTMLElement} */
  const jump = (index, label) =>
    button(label, () => reveal(index, "smooth"), { class: distance(index) <= data.width ? "hit" : "" });
  /** @param {RankerPicks} ranker */
  const ranker = ({ name, picks, colour, summary }) =>
    element(
      "div",
      { class: "ranker" },
      tinted(element("span", { class: "tag" }, name), colour),
      element("small", {}, summary),
      element(
        "div",
        { class: "picks" },
        picks.map(([index, , label]) => jump(index, label)),
      ),
    );
  const targets =
    data.targets.length > 0 &&
    element(
      "div",
      { class: "ranker cited" },
      data.targets.length > 1 ? "It means sentences" : "It means sentence",
      data.targets.map((index) => button(data.sentences[index][0], () => reveal(index, "smooth"))),
      data.width > 0 && element("small", {}, `with a band of ±${data.width}`),
    );
  const attended = [...shades.keys()].sort((first, second) => shades[second] - shades[first]).slice(0, 3);
  const attention =
    data.attention &&
    ranker({
      name: data.attention.name,
      colour: "#8d5bd6",
      summary: "its attention is the bar beside each sentence",
      picks: attended.map((index, rank) => [
        index,
        String(rank + 1),
        `#${rank + 1} ${shorten(data.sentences[index][1], 90)}`,
      ]),
    });
  const quoted = element("blockquote", {}, data.citance);
  const side = element("aside", {}, quoted, targets, attention, data.rankers.map(ranker));
  previous?.remove();
  parentElement.append(element("div", { class: "paper-view", "data-id": data.id }, element("div", {}, side, paper)));
  if (place === undefined)
    requestAnimationFrame(() => reveal(data.targets[0] ?? data.rankers[0]?.picks[0]?.[0] ?? 0, "instant"));
  else paper.scrollTop = place;
}
