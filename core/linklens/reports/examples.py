"""The links across a corpus that say most about a head."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nlargest
from typing import Any, NamedTuple

import numpy as np

from linklens.coreference.anaphors import is_right
from linklens.corpora.passage import Passage
from linklens.corpora.scripts import is_mostly_unspaced
from linklens.errors import LinklensError
from linklens.head import Head
from linklens.reports.passage_facts import facts_of
from linklens.reports.table import Table
from linklens.store.links import Detail
from linklens.store.runs import Run
from linklens.warning import warning_once_each

KINDS = {
    "confident-errors": "Most confident errors",
    "longest-right": "Longest right links",
    "beats-rules": "Right where the rules fail",
}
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

    @property
    def entity(self) -> str:
        """Whom the labels take the anaphor to mean."""
        return facts_of(self.passage).names[self.passage.mentions[self.mention].entity]

    def context(self) -> tuple[str, str]:
        """A few whole words before the anaphor, and after it."""
        start, end, _ = self.passage.mentions[self.mention]
        before = re.sub(r"\s+", " ", self.passage.text[max(0, start - _CONTEXT_CHARACTERS) : start])
        after = re.sub(r"\s+", " ", self.passage.text[end : end + _CONTEXT_CHARACTERS])
        is_unspaced = is_mostly_unspaced(
            before + after
        )  # its characters are twice as wide, and a cut may fall anywhere
        if start > _CONTEXT_CHARACTERS:
            before = "…" + (before[len(before) // 2 :] if is_unspaced else before.split(" ", 1)[-1])
        if end + _CONTEXT_CHARACTERS < len(self.passage.text):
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
    before, after = example.context()
    anaphor = passage.strings[example.mention]
    return {
        "passage": passage.id,
        "mention": example.mention,
        "anaphor": anaphor,
        "antecedent": passage.strings[example.antecedent],
        "entity": example.entity,
        "weight": example.weight,
        "coarse": example.coarse,
        "words_back": example.words_back,
        "context": f"{before}[{anaphor}]{after}",
    }


@warning_once_each()
def find_examples(run: Run, passages: Sequence[Passage], head: Head, top: int, slice_name: str = "all") -> Examples:
    """The first `top` of each kind, from the passages whose links are stored. No model is run."""
    if top < 1:
        raise LinklensError(f"--top must be 1 or more, not {top}.")
    found: dict[str, list[tuple[float, Example]]] = {kind: [] for kind in KINDS}
    details = []
    for passage in passages:
        stored = run.link_store.find(passage.input_key, [head], Detail.COARSE, runners_up=False)
        if stored is None:
            continue
        details.append(stored.detail)
        links = stored.links.candidates[0, :, 0]
        weights = stored.links.weights[0, :, 0]
        facts = facts_of(passage)
        anaphors = facts.members(slice_name)
        right = anaphors & is_right(passage, links)
        words_back = facts.words_back(links)
        criteria = ((anaphors & ~right, weights), (right, words_back), (right & facts.rules_fail, weights))
        for kind, (members, strength) in zip(KINDS, criteria, strict=True):
            mentions = np.flatnonzero(members)
            for n in mentions[np.argsort(-strength[mentions], kind="stable")[:top]].tolist():
                coarse = stored.detail == Detail.COARSE
                example = Example(passage, n, int(links[n]), float(weights[n]), int(words_back[n]), coarse)
                found[kind].append((float(strength[n]), example))
    by_kind = {
        kind: [one for _, one in nlargest(top, pairs, key=lambda pair: pair[0])] for kind, pairs in found.items()
    }
    return Examples(run, head, by_kind, len(details), Detail.COARSE in details, slice_name)
