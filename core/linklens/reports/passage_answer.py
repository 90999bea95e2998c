"""In a sentence, how a head or a combination does on one passage."""

from collections.abc import Sequence

import numpy as np

from linklens.coreference.anaphors import is_right
from linklens.corpora.passage import Passage
from linklens.reports.passage_facts import facts_of
from linklens.reports.plain import BASELINE_NAMES
from linklens.store.attachments import Combination
from linklens.store.runs import Run
from linklens.studies.heads.systems import Rival, System

# With no figure in them, since an answer has room for four. A slice that is not here is “the chosen slice”.
_SLICE_NOUNS = {
    "all": "anaphor{s}",
    "pronoun": "pronoun{s}",
    "name": "name{s}",
    "nominal": "nominal{s}",
    "quoted": "anaphor{s} inside quotation marks",
    "unquoted": "anaphor{s} outside quotation marks",
    "hard": "hard anaphor{s}",
    "unseen": "anaphor{s} in new words",
}
_OTHER_SLICE = "anaphor{s} of the chosen slice"
_COMBINATIONS = {"oracle": "the oracle, which sees the answer,", "resolver": "the resolver"}


def name_in_answer(run: Run, owner: Run, system: System) -> str:
    """`owner` is the run that the system belongs to, and `run` the one on the page."""
    if isinstance(system, Combination):
        return _COMBINATIONS.get(system.meta.method, "the combination of heads")
    if owner.key == run.key:
        return system.label
    return f"the other {'run' if owner.model == run.model else 'model'}'s {system.label}"


def passage_answer(
    run: Run, passage: Passage, system: System, rival: Rival | None, links: Sequence[Sequence[int]], slice_name: str
) -> str:
    """`links` are the system's, and then the rival's."""
    facts = facts_of(passage)
    members = facts.members(slice_name)
    total = int(members.sum())
    noun = _SLICE_NOUNS.get(slice_name, _OTHER_SLICE).format(s="s" * (total != 1))
    where = "sample story" if run.corpus == "samples" else "passage"
    if not total:
        return f"This {where} has no {noun} to link."
    *right, by_rules = (int((is_right(passage, np.asarray(one)) & members).sum()) for one in (*links, facts.rules))
    name = name_in_answer(run, run, system)
    said = f"In this {where}, {name} picks a right antecedent for {right[0]:,} of {total:,} {noun}"
    if rival:
        said += f", {name_in_answer(run, *rival)} for {right[1]:,}"
    if slice_name == "hard":
        return f"{said}. Hard means that {BASELINE_NAMES[facts.baseline]} and the nearest mention both fail."
    return f"{said}, and {BASELINE_NAMES[facts.baseline]} for {by_rules:,}."
