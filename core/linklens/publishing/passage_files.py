"""The files from which a site draws a run's passages: one for each passage, one for each layer, and a few lists."""

from collections.abc import Iterator, Sequence
from itertools import compress, groupby

import numpy as np

from linklens.arrays import Ints
from linklens.corpora.passage import Passage
from linklens.figures import arrows, markup
from linklens.figures.head_map import head_map
from linklens.head import Head
from linklens.progress import track
from linklens.publishing.site_data import (
    ExampleLink,
    InSlice,
    Listed,
    MentionInContext,
    Mentions,
    PassageData,
    RunData,
    SystemResults,
    Texts,
    as_script,
)
from linklens.reports import examples
from linklens.reports.head_view import head_view
from linklens.reports.passage_answer import answer_form, name_in_answer, not_stored
from linklens.reports.passage_facts import facts_of
from linklens.reports.passage_finding import opening_passage, places_holding
from linklens.reports.passages import EVERY_HEAD_MARK, LABEL, opening_words, places, tallied_slice, tally_arrays
from linklens.reports.search import search_rules
from linklens.reports.strongest_links import Strongest, strongest_links
from linklens.store.attachments import Combination
from linklens.store.links import Detail
from linklens.store.runs import Run
from linklens.studies.heads.systems import System, is_stored, stored_links

# Every other head has the map's coarse weights. Runners-up take 25 times the room.
EXACT_HEADS = 5
EXAMPLES = 10


class PassageFiles:
    def __init__(self, run: Run, passages: Sequence[Passage], combinations: Sequence[Combination]) -> None:
        self._run = run
        self._passages = passages
        self._number = {passage_id: number for number, passage_id in enumerate(run.ids)}
        self._combinations = combinations
        self._mapped = places_holding(run, run.heads)
        self._slices = [name for name in run.every_slice if any(facts_of(one).members(name).any() for one in passages)]
        self._quoted: list[set[int]] = [set() for _ in passages]

    def __iter__(self) -> Iterator[tuple[str, bytes]]:
        run = self._run
        yield "run", as_script(self._run_data())
        searched = "".join([*(one.text for one in self._passages), *run.ids, *places(run).values()])
        yield "texts", as_script(Texts(texts=[one.text for one in self._passages], rules=search_rules(searched)))
        reading = track(self._passages, "Finding telling examples", len(self._passages))
        found = strongest_links(run, reading, run.heads, EXAMPLES, self._slices)
        for layer, heads in track(groupby(run.heads, lambda head: head.layer), "Listing the heads", run.shape[0]):
            yield f"layer-{layer}", as_script({str(head): self._of_head(head, found) for head in heads})
        yield "combinations", as_script({one.meta.key: self._of_combination(one) for one in self._combinations})
        yield "mentions", as_script(Mentions(byPassage=list(map(_in_context, self._passages, self._quoted))))
        for number, passage in enumerate(track(self._passages, "Writing the passages", len(self._passages))):
            yield (
                f"passage-{number}",
                as_script(self._passage(passage, [*compress(run.heads, found.stored[:, number])])),
            )

    def _run_data(self) -> RunData:
        run = self._run
        view = head_view(run)
        heads = [(str(head), view.label_of(head)) for head in run.ranked_heads]
        combinations = [(one.meta.key, one.title) for one in self._combinations]
        answers = {
            name: [markup.answer(answer_form(run, name, count), set()) for count in range(3)]
            for name in run.every_slice
        }
        return {
            "title": run.title,
            "passages": [Listed(one.id, places(run)[one.id], opening_words(one.text)) for one in self._passages],
            "systems": [*heads[:EXACT_HEADS], *combinations, *heads[EXACT_HEADS:]],
            "anaphors": {name: tally_arrays(run, run.heads[0], name)[1].tolist() for name in run.slices},
            "mapped": self._mapped.tolist(),
            "kinds": [(examples.kind_title(run, kind), kind == examples.ERRORS) for kind in examples.KINDS],
            "forms": {"answers": answers, "label": LABEL, "examples": examples.HEADING, "mark": EVERY_HEAD_MARK},
        }

    def _in_slice(self, system: System, name: str, stored: Ints) -> InSlice:
        run = self._run
        opening = opening_passage(run, self._passages, system, name, mapped=self._mapped, stored=stored)
        has_scores = tallied_slice(run, system, name) == name
        return {
            "right": tally_arrays(run, system, name)[0].tolist() if has_scores else [],
            "opening": self._number[opening.id],
            "examples": [],
            "scope": "",
        }

    def _results(self, system: System, stored: Ints) -> SystemResults:
        return {
            "name": name_in_answer(self._run, self._run, system),
            "notStored": not_stored(self._run, self._run, system),
            "stored": None if len(stored) == len(self._passages) else stored.tolist(),
            "slices": {name: self._in_slice(system, name, stored) for name in self._slices},
        }

    def _of_head(self, head: Head, found: Strongest) -> SystemResults:
        row = self._run.index(head)
        of_head = self._results(head, np.flatnonzero(found.stored[row]))
        for name, results in of_head["slices"].items():
            telling = examples.examples_among(self._run, self._passages, head, name, found, row)
            if telling.searched:
                results["examples"] = [[self._link(kind, one) for one in own] for kind, own in telling.by_kind.items()]
                results["scope"] = f"{telling.scope} {examples.HOW_TO_OPEN}"
        return of_head

    def _link(self, kind: str, example: examples.Example) -> ExampleLink:
        number = self._number[example.passage.id]
        self._quoted[number] |= {example.mention, example.antecedent}
        return ExampleLink(number, example.mention, example.antecedent, example.measure(kind))

    def _of_combination(self, combination: Combination) -> SystemResults:
        stored = [is_stored(self._run, combination, passage) for passage in self._passages]
        return self._results(combination, np.flatnonzero(stored))

    def _passage(self, passage: Passage, stored_heads: Sequence[Head]) -> PassageData:
        run = self._run
        view = arrows.view_data(passage, [], run.caption, own_slices=run.meta.corpus.own_slices)
        systems = {
            one.meta.key: arrows.combination_system(run, one, passage)
            for one in self._combinations
            if is_stored(run, one, passage)
        }
        if packed := head_map(run, passage):
            view["map"] = packed
        leaders = run.ranked_heads[:EXACT_HEADS]
        for head in (head for head in stored_heads if head in leaders or not packed):
            stored = stored_links(run, head, passage, runners_up=head in leaders)
            if not packed or stored.detail > Detail.COARSE:
                systems[str(head)] = arrows.head_system(head, stored, passage)
        return {"view": view, "systems": systems}


def _in_context(passage: Passage, mentions: set[int]) -> dict[int, MentionInContext]:
    found = {}
    for mention in sorted(mentions):
        before, after = examples.context_of(passage, mention)
        words, entity = passage.strings[mention], examples.entity_of(passage, mention)
        found[mention] = MentionInContext(before, opening_words(words), after, opening_words(entity))
    return found
