"""What is said of patching, also where there is nothing to find."""

from dataclasses import replace

import numpy as np
import pytest

from answers import brief
from linklens import settings
from linklens.coreference.patching import moments
from linklens.head import Head
from linklens.reports.patching import paths, summary, task
from linklens.reports.patching.circuit import CircuitView
from linklens.studies.causal.patching import PatchRequest, current_maps
from linklens.studies.causal.paths import current_paths

LEADERS = "14.16,15.19,12.13,12.29,12.27"


@pytest.fixture
def patched():
    whole = next(
        one for one in current_maps() if (one.meta.model.name, one.meta.pairs) == (settings.DEFAULT_MODEL, "gender")
    )
    return PatchRequest(heads=LEADERS, cut=True, circuit=True).stored(whole)


def sums_of(gaps, shares, seed=0):
    """Each intervention carries its share of every gap, give or take."""
    noise = np.random.default_rng(seed).normal(0, 0.1, (len(gaps), len(shares)))
    return moments(gaps[:, None] * (shares + noise), gaps)


def with_shares(patched, gaps, shares, cut=None):
    """`shares` are of the chosen heads, and then of each random set."""
    gaps = np.array(gaps, dtype=float)
    whole = replace(patched.whole, own=gaps / 2, other=-gaps / 2, numbers=np.arange(len(gaps))[::-1] + 1)
    chosen = replace(patched.chosen, sums=sums_of(gaps, shares))
    cut = None if cut is None else replace(patched.cut, sums=sums_of(gaps, [cut] * 7))
    return patched._replace(whole=whole, chosen=chosen, cut=cut)


@pytest.mark.parametrize(
    ("gaps", "shares", "opening"),
    [
        ([2] * 30, [0.9, 0, 0], "Yes."),
        ([2] * 30, [0.4, 0, 0], "Partly."),
        ([2] * 30, [0.4, 0.4, 0], "Not clearly."),
        ([2] * 30, [0, 0, 0], "Not clearly."),
        ([2] * 30, [-0.5, 0, 0], "They pull the other way."),
        ([2, 3], [0.9, 0, 0], "Too few to tell."),
        ([0.1, 0.1, 0.1, 0.2, 0.1, 9], [0.9, 0, 0], "Too few to tell. The model leans the right way on all"),
        ([1, -3, 1], [0.9, 0, 0], "Too few to tell. The model leans the right way on two of these three"),
        ([1] * 26 + [-9] * 4, [0.9, 0, 0], "Too few to tell."),
        ([-1], [0.9, 0, 0], "Too few to tell. The model leans the wrong way"),
        ([1, -1] * 15, [0.9, 0, 0], "It cannot be told here."),
        ([-2] * 30, [0.9, 0, 0], "It cannot be told here. The model leans the wrong way"),
    ],
)
def test_the_verdict_on_patching(patched, gaps, shares, opening):
    made_up = with_shares(patched, gaps, shares, cut=0.1)
    assert brief(summary.answer(made_up, "these five heads")).startswith(opening)
    report = summary.patch_report(made_up._replace(circuit=None), None)
    assert report["too_few_to_tell"] is opening.startswith("Too few") is bool(report["next_step"])
    assert ("too few to tell" in report["finding"]) is report["too_few_to_tell"]
    assert [row["gap"] for row in report["gaps"]] == gaps[::-1]


def test_a_share_too_wide_to_judge_is_no_denial(patched):
    made_up = with_shares(patched, [2] * 6, [0, 0])
    falls = np.array([[2.0, 0], [-1, 0]] * 3)
    made_up = made_up._replace(chosen=replace(made_up.chosen, sums=moments(falls, made_up.whole.gaps)))
    assert summary.answer(made_up, "these five heads").startswith("Too few to tell.") and summary.needs_more_pairs(
        made_up
    )


@pytest.mark.parametrize(
    ("gaps", "advice"),
    [
        ([2], "Give a file of 20 or more"),
        ([-2, -1], "a larger model"),
        ([2, -1, 3], "keep the pair if they are right"),
        ([0.1] * 24 + [90], "outweigh the rest. Give a file of twice as many"),
    ],
)
def test_the_next_step_fits_the_gaps(patched, gaps, advice):
    assert advice in task.next_step(with_shares(patched, gaps, [0, 0]).whole)


def test_few_pairs_get_no_interval(patched):
    assert "interval" not in " ".join(summary.findings(with_shares(patched, [2, 3], [0.5, 0], cut=0.1)))


@pytest.mark.parametrize(
    ("carried", "cut", "words"),
    [
        (0.5, 0.03, "But cutting their link to the antecedent costs only "),
        (0.5, 0.25, "Cutting their link to the antecedent costs 2"),
        (0, 0.05, "Cutting their link to the antecedent costs "),
        (0.5, -0.1, "Cutting their link to the antecedent does no harm."),
    ],
)
def test_a_cut_costs_only_so_much_where_that_is_little_beside_the_patch(patched, carried, cut, words):
    answer = brief(summary.answer(with_shares(patched, [2] * 30, [carried, 0], cut), "these five heads"))
    assert words in answer and ("only" in answer) is ("only" in words)


def test_the_shipped_answer_has_the_patch_the_cut_and_the_place(patched):
    answer = brief(summary.answer(patched, "the top five heads"))
    assert "carry 48%" in answer and "only 4%, and every head's 12%" in answer and "Three act at the changed" in answer


def test_a_saved_picture_of_too_few_pairs_says_so(patched):
    few = with_shares(patched, [2], [0.5, 0]).whole
    assert "too few pairs" in CircuitView(few, patched.circuit, None).caption
    whole = CircuitView(patched.whole, patched.circuit, None, patched.cut).caption
    assert "too few" not in whole and "12% in all heads" in whole


def test_heads_that_act_everywhere_alike_are_given_no_place(patched):
    even = replace(patched.whole, parts=np.ones_like(patched.whole.parts))
    assert " act " not in summary.answer(patched._replace(whole=even), "the top five heads")


def test_paths_that_carry_nothing_are_neither_drawn_nor_named(patched):
    gaps = patched.whole.gaps
    noise = np.random.default_rng(0).normal(0, 0.1, (len(gaps) // 2, len(patched.circuit.paths)))
    nothing = replace(patched.circuit, sums=moments(np.concatenate([noise, -noise]) + 0.001, gaps))
    view = CircuitView(patched.whole, nothing, None)
    assert view.edges == [] and view.finding().startswith("No path among the")
    found = current_paths()[0]
    said = paths.side_findings(replace(found, sums=moments(np.zeros((48, len(found.paths))), found.gaps)))
    assert len(said) == 2 and all(one.startswith("No single path") for one in said)


def test_a_head_that_does_nothing_known_is_not_given_a_kind(patched):
    circuit = patched.circuit
    blank = replace(circuit, looks=circuit.looks * 0 + 0.05, kinds=circuit.kinds * 0 + 0.01)
    assert {node.kind for node in CircuitView(patched.whole, blank, None).nodes.values()} == {"no known kind"}
    assert CircuitView(patched.whole, circuit, None).nodes[Head(16, 7)].kind == "fetches the answer"


def test_one_heads_share_of_a_few_pairs_is_not_stated_as_a_finding(patched):
    few = with_shares(patched, [3, 4, 3, 4], [0.5, 0, 0])._replace(chosen=None)
    assert brief(summary.answer(few, "the top five heads")).endswith("too few to tell that from luck.")
    assert "too few" not in summary.answer(patched._replace(chosen=None), "the top five heads")
