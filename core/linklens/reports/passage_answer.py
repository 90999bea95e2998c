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


def answer_form(run: Run, slice_name: str, anaphors: int, *, has_rival: bool = False) -> str:
    """With blanks, which a published site fills in by itself. None is named as a term, which would be marked."""
    noun = _SLICE_NOUNS.get(slice_name, _OTHER_SLICE).format(s="s" * (anaphors != 1))
    where = "sample story" if run.corpus == "samples" else "passage"
    if not anaphors:
        return f"This {where} has no {noun} to link."
    said = f"In this {where}, {{name}} picks a right antecedent for {{right}} of {{total}} {noun}"
    said += ", {rival} for {by_rival}" * has_rival
    baseline = BASELINE_NAMES[run.usual_baseline]
    if slice_name == "hard":
        return f"{said}. Hard means that {baseline} and the nearest mention both fail."
    return f"{said}, and {baseline} for {{by_rules}}."


def passage_answer(
    run: Run, passage: Passage, system: System, rival: Rival | None, links: Sequence[Sequence[int]], slice_name: str
) -> str:
    """`links` are the system's, and then the rival's."""
    facts = facts_of(passage)
    members = facts.members(slice_name)
    total = int(members.sum())
    *right, by_rules = (f"{(is_right(passage, np.asarray(one)) & members).sum():,}" for one in (*links, facts.rules))
    return answer_form(run, slice_name, total, has_rival=rival is not None).format(
        name=name_in_answer(run, run, system),
        right=right[0],
        total=f"{total:,}",
        rival=rival and name_in_answer(run, *rival),
        by_rival=right[-1],
        by_rules=by_rules,
    )


def not_stored(run: Run, owner: Run, system: System) -> str:
    if isinstance(system, Combination):
        lacking = "runners-up and exact weights that this combination needs"
    else:
        lacking = f"links of {name_in_answer(run, owner, system)}"
    return f"The {lacking} are not stored for this passage."
