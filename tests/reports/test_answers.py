"""The opening answers: brief on every shipped result, and claiming nothing on data that has nothing."""

from dataclasses import replace

import numpy as np
import pytest

import linklens
from answers import brief
from helpers import typed
from linklens.coreference.ablation import OUTCOMES
from linklens.corpora.formats import jsonl
from linklens.figures.combination import combination_bars
from linklens.head import Head
from linklens.reports import combination
from linklens.reports.ablation import ablation_answer
from linklens.reports.comparison import comparison_answer, same_passages
from linklens.reports.conditions import group_view
from linklens.reports.group_answer import group_answer
from linklens.reports.head_answer import head_answer
from linklens.reports.head_view import head_view, usual_baseline_on
from linklens.store.attachments import AblationShelf
from linklens.store.runs import get_run, list_runs
from linklens.studies.heads.combination import stored_combinations

BEST = Head(14, 16)


def shipped(corpus, model="SmolLM2-1.7B-Instruct"):
    return next(run for run in list_runs() if run.title == f"{model} on {corpus}")


def test_the_heads_answer_carries_the_caveat_that_changes_it():
    assert head_answer(head_view(shipped("bookcoref-predicted"))) == (
        "L14 H16 picks the right antecedent 88% of the time, and simple rules score 81%. "
        "Four of the 768 heads clearly beat the rules. On LitBank's human labels, none does."
    )
    assert head_answer(head_view(shipped("litbank"))).endswith("No head clearly beats the rules.")
    small = head_answer(head_view(shipped("bookcoref-predicted", "SmolLM2-135M-Instruct")))
    assert small.endswith("No head clearly beats the rules. The chart's CoNLL F1 is kinder.")
    assert "too few to tell that from luck" in head_answer(head_view(shipped("samples")))
    hard = head_answer(head_view(shipped("bookcoref-predicted"), slice_name="hard"))
    assert hard.startswith("On hard cases, ") and "a random guess 24%" in hard


def test_the_heatmap_is_not_drawn_against_rules_that_do_worse_than_chance():
    novels = shipped("bookcoref-predicted")
    assert [usual_baseline_on(novels, name) for name in ("all", "pronoun", "hard")] == ["rules", "rules", "random"]
    assert usual_baseline_on(next(run for run in list_runs() if run.corpus == "winogender"), "all") == "nearest"


def test_the_resolver_is_drawn_and_printed_beside_systems_that_are_told_as_little(cli, tmp_path):
    run = shipped("bookcoref-predicted")
    resolver = next(one for one in stored_combinations(run) if one.is_unaided)
    (bars,) = combination_bars(run, [resolver]).data
    rows = combination.resolver_table(run, resolver).rows
    assert list(bars.x) == pytest.approx([row["conll_f1"] for row in reversed(rows)])
    cli("combine", "--run", run.key, "--method", "resolver", "--output", tmp_path / "table.tex")
    assert "-0.121" in (tmp_path / "table.tex").read_text()


def test_every_slice_and_measure_has_a_brief_answer():
    run = shipped("litbank", "SmolLM2-135M-Instruct")
    for name in run.filled_slices:
        brief(head_answer(head_view(run, slice_name=name)))
    for measure in run.measures:
        brief(head_answer(head_view(shipped("samples"), measure)))


def pairs_of(tiny, sentence):
    rows = [
        jsonl.as_record(typed(sentence(number, side)))
        | {
            "doc_key": f"{side}-{number}",
            "pair": number,
            "conditions": {"side": side, "kept": side == "ab"[number % 2]},
        }
        for number in range(1, 41)
        for side in "ab"
    ]
    return linklens.scan_heads(tiny(), rows)._run


def test_equal_groups_sway_no_head_and_a_filter_that_parts_the_pairs_is_named(tiny):
    run = pairs_of(tiny, lambda number, _: f"[Ann|x] {'met ' * number}[Tom|y], and [she|x] left.")
    whole = group_view(run, "side")
    assert brief(group_answer(whole, Head(1, 2))).endswith("No head has a clear gap.")
    assert whole.caveats() == []
    parted = group_view(run, "side", (f"kept={run.meta.passages[1].conditions['kept']}",))
    assert parted.broken_pairs == 40 and "break up the pairs" in brief(group_answer(parted, Head(1, 2)))


def test_word_order_is_not_passed_off_as_the_condition(tiny, caplog):
    run = pairs_of(tiny, lambda number, side: f"[Ann|a] {'met ' * number}[Tom|b], and [one|{side}] left.")
    view = group_view(run, "side")
    answer = brief(group_answer(view, Head(1, 2)))
    assert answer.startswith("It cannot be told") and "0% of “a” and 100% of “b”" in answer
    assert [row["head"] for row in view.table().rows[:2]] == ["chance", "nearest"]
    frame = linklens.HeadStudy(run).groups("side")
    assert len(frame) == 1 + len(run.heads) and "may not be about side" in caplog.text


def test_winobias_filtered_to_one_gender_is_word_order():
    run = shipped("winobias-test")
    assert "a clear gap, found in 184 of the 768" in brief(group_answer(group_view(run, "stereotype"), BEST))
    assert group_view(run, "stereotype", ("type=1",)).caveats() == []
    one_sided = group_view(run, "stereotype", ("type=1", "gender=female"))
    assert one_sided.of("nearest") == pytest.approx({"pro": 0.865, "anti": 0.190}, abs=1e-3)
    assert "break up the pairs" in brief(group_answer(one_sided, BEST)) and "768" not in group_answer(one_sided, BEST)
    assert one_sided.finding().startswith("The groups differ in where the candidates stand")


@pytest.mark.parametrize(
    ("chosen", "random", "elsewhere", "opening", "ending"),
    [
        (0.5, 0, 0, "Yes. ", "%."),
        (0.05, 0, 0, "Yes, a little.", "%."),
        (0.5, 0.5, 0, "Not clearly.", "%."),
        (-0.1, -0.5, 0, "Not clearly.", "%."),
        (0.5, 0, 0.5, "Yes. ", "Other words suffer too."),
    ],
)
def test_the_verdict_on_an_ablation(chosen, random, elsewhere, opening, ending):
    run = shipped("bookcoref-predicted")
    real = AblationShelf(run).all()[0]
    losses = np.ones(real.sums.shape)
    losses[1, :, :2] += chosen
    losses[2:, :, :2] += random
    losses[1, :, list(OUTCOMES).index("loss_elsewhere")] += elsewhere
    answer = brief(ablation_answer(run, replace(real, sums=losses, sizes=np.ones(real.sizes.shape))))
    assert answer.startswith(opening) and answer.endswith(ending)


def test_a_combination_that_is_only_its_best_head_is_no_better():
    run = shipped("bookcoref-predicted")
    five = [one for one in stored_combinations(run) if one.which == "top 5" and not one.is_unaided]
    assert brief(combination.combination_answer(run, five)).startswith("Yes. With learned weights, the top five")
    alone = replace(five[-1], counts=run.scores.counts_in("all")[:, :, run.index(BEST)])
    assert combination.combination_answer(run, [alone]).startswith("Not clearly.")
    by_hand = replace(five[-1], meta=five[-1].meta.model_copy(update={"top": None}))
    assert "picked by hand" in brief(combination.combination_answer(run, [by_hand]))
    assert (
        "picked by hand. The weights are fitted on other books" in combination.combination_table(run, [by_hand]).source
    )


def test_a_combination_that_loses_to_the_rules_says_so():
    run = get_run("cd87717c")  # the 135M model on LitBank
    five = [one for one in stored_combinations(run) if one.which == "top 5" and not one.is_unaided]
    assert brief(combination.combination_answer(run, five, "link_f1")).endswith("Simple rules do better than either.")
    assert brief(combination.combination_answer(run, five, "conll_f1")).endswith("antecedent at least as often.")


def test_a_row_that_is_worse_than_the_resolver_has_a_minus():
    run = shipped("bookcoref-predicted")
    resolver = next(one for one in stored_combinations(run) if one.is_unaided)
    best, *others = combination.behind_the_resolver(combination.resolver_table(run, resolver)).rows
    for row in others:
        assert row["low"] < row["difference"] == pytest.approx(row["conll_f1"] - best["conll_f1"], abs=1e-4)
        assert row["difference"] < row["high"] < 0


@pytest.mark.parametrize(
    ("corpus", "opening"), [("bookcoref-predicted", "Not all. Two of these three"), ("samples", "Too few passages")]
)
def test_the_answer_on_other_models(corpus, opening):
    runs = [run for run in list_runs() if same_passages(run, shipped(corpus))]
    assert brief(comparison_answer(runs)).startswith(opening)
    brief(comparison_answer(runs, slice_name="unquoted"))
