"""The links across a corpus that say most about a head."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from linklens.corpora.passage import Passage
from linklens.corpora.scripts import is_mostly_unspaced
from linklens.errors import LinklensError, require_choice
from linklens.head import Head
from linklens.reports.passage_facts import facts_of
from linklens.reports.strongest_links import CRITERIA, Links, Strongest, strongest_links
from linklens.reports.table import Table
from linklens.store.runs import Run
from linklens.warning import warning_once_each

ERRORS = "confident-errors"
KINDS = {
    ERRORS: "Most confident errors",
    "longest-right": "Longest right links",
    "beats-rules": "Right where the rules fail",
}
HEADING = "Telling examples of {head}"
HOW_TO_OPEN = "Click one to open it above."
_CONTEXT_CHARACTERS = 48


def kind_title(run: Run, kind: str) -> str:
    return KINDS[kind] if run.language.is_english else KINDS[kind].replace("the rules fail", "string matching fails")


class Example(NamedTuple):
    passage: Passage
    mention: int
    antecedent: int
    weight: float
    words_back: int
    coarse: bool

    def measure(self, kind: str) -> str:
        """What makes it an example of this kind."""
        if kind == "longest-right":
            return f"{self.words_back:,} words back"
        return f"weight ≈{self.weight:.2g}" if self.coarse else f"weight {self.weight:.3f}"


def entity_of(passage: Passage, mention: int) -> str:
    """Whom the labels take it to mean."""
    return facts_of(passage).names[passage.mentions[mention].entity]


def context_of(passage: Passage, mention: int) -> tuple[str, str]:
    """A few whole words before the mention, and after it."""
    start, end, _ = passage.mentions[mention]
    before = re.sub(r"\s+", " ", passage.text[max(0, start - _CONTEXT_CHARACTERS) : start])
    after = re.sub(r"\s+", " ", passage.text[end : end + _CONTEXT_CHARACTERS])
    is_unspaced = is_mostly_unspaced(before + after)  # its characters are twice as wide, and a cut may fall anywhere
    if start > _CONTEXT_CHARACTERS:
        before = "…" + (before[len(before) // 2 :] if is_unspaced else before.split(" ", 1)[-1])
    if end + _CONTEXT_CHARACTERS < len(passage.text):
        after = (after[: len(after) // 2] if is_unspaced else after.rsplit(" ", 1)[0]) + "…"
    return before, after


@dataclass(frozen=True)
class Examples:
    run: Run
    head: Head
    by_kind: dict[str, list[Example]]
    searched: int  # passages whose links are stored
    coarse: bool
    slice_name: str

    @property
    def scope(self) -> str:
        total = len(self.run.ids)
        some = f"the {self.searched} of {total} passages where its links are stored"
        said = f"From {f'all {total} passages' if self.searched == total else some}."
        if self.slice_name != "all":
            said += f" Only the slice “{self.run.slice_title(self.slice_name)}”."
        return said + " Weights are coarse, so links of about the same weight are in corpus order." * self.coarse

    def table(self) -> Table:
        rows = [{"kind": kind} | _row(one) for kind, found in self.by_kind.items() for one in found]
        return Table(rows, f"{self.head.label}; {self.run.caption}. {self.scope}")


def _row(example: Example) -> dict[str, Any]:
    passage = example.passage
    before, after = context_of(passage, example.mention)
    anaphor = passage.strings[example.mention]
    return {
        "passage": passage.id,
        "mention": example.mention,
        "anaphor": anaphor,
        "antecedent": passage.strings[example.antecedent],
        "entity": entity_of(passage, example.mention),
        "weight": example.weight,
        "coarse": example.coarse,
        "words_back": example.words_back,
        "context": f"{before}[{anaphor}]{after}",
    }


def examples_among(
    run: Run, passages: Sequence[Passage], head: Head, slice_name: str, found: Strongest, row: int
) -> Examples:
    """`row` is the head's place among those that were searched."""

    def examples(kind: str, links: Links) -> list[Example]:
        admitted = links[links[CRITERIA[kind][0]]]
        fields = admitted[["passage", "mention", "antecedent", "weight", "words_back", "is_coarse"]]
        return [Example(passages[number], *rest) for number, *rest in fields.tolist()]

    by_kind = {kind: examples(kind, links[row]) for kind, links in found.by_slice[slice_name].items()}
    return Examples(run, head, by_kind, int(found.stored[row].sum()), bool(found.coarse[row]), slice_name)


@warning_once_each()
def find_examples(run: Run, passages: Sequence[Passage], head: Head, top: int, slice_name: str = "all") -> Examples:
    """The first `top` of each kind, from the passages whose links are stored. No model is run."""
    if top < 1:
        raise LinklensError(f"--top must be 1 or more, not {top}.")
    require_choice(slice_name, run.every_slice, f"{run.title} has no slice")
    return examples_among(run, passages, head, slice_name, strongest_links(run, passages, [head], top, [slice_name]), 0)
