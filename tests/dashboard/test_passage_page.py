"""What the Passage page says and offers, with no browser."""

import numpy as np
import pytest

from browsing import SMALL
from drawn_page import Page
from helpers import made_up_links
from linklens.coreference.slices import SLICES
from linklens.settings import DEFAULT_MODEL, SMALL_MODEL
from linklens.store.runs import get_run, list_runs
from linklens.studies.heads.combination import stored_combinations

SAMPLES = f"/passage?{SMALL}&corpus=samples"
STORY = "[Ada|a] met [Bo|b] by the old mill. [She|a] waved, and [the lad|b] bowed to [Ada|a]. [He|b] left [her|a]."


def tally(view, links, slice_name):
    entities = [entity for _, _, entity in view["mentions"]]
    (members,) = (members for name, _, members in view["slices"] if name == slice_name)
    return sum(links[one] >= 0 and entities[links[one]] == entities[one] for one in members), len(members)


def test_the_answer_counts_the_heads_and_the_rules_in_the_slice(app_test, cli, tiny, tmp_path):
    (tmp_path / "one.txt").write_text(STORY)
    run = get_run(cli("heads", "--model", tiny(), "--corpus", tmp_path / "one.txt")["run"])
    # The first is wrong on She and He, and the second always says Ada. The rules get the second Ada, and her.
    links = made_up_links([[-1, 0, 1, 1, 0, 4, 2], [-1, 0, 0, 0, 0, 0, 0]], np.full((2, 7), 0.5))
    run.link_store.save(run.input_keys[0], links, "cpu")

    def answer(more):
        return Page(app_test, f"/passage?model={tiny()}&{more}").answer

    assert answer("head=0.0") == (
        "In this passage, L0 H0 picks a right antecedent for 3 of 5 anaphors, and simple rules for 2."
    )
    assert answer("head=0.0&slice=pronoun&versus=0.1") == (
        "In this passage, L0 H0 picks a right antecedent for 1 of 3 pronouns, L0 H1 for 2, and simple rules for 1."
    )
    assert answer("head=0.0&slice=quoted") == "This passage has no anaphors inside quotation marks to link."
    assert answer("head=0.0&slice=nonsense") == answer("head=0.0")
    assert answer("head=1.1").startswith("The links of L1 H1 are not stored")

    heads = Page(app_test, f"/passage?model={tiny()}").select("Head").options
    assert sorted(label[:5] for label in heads if label.endswith("stored")) == ["L0 H0", "L0 H1"]


def test_the_answer_is_brief_for_every_slice_with_a_combination_and_another_models_head(app_test):
    small, large = (
        next(one for one in list_runs() if (one.model.name, one.corpus) == (name, "samples"))
        for name in (SMALL_MODEL, DEFAULT_MODEL)
    )
    oracle = next(one for one in stored_combinations(small) if one.meta.method == "oracle")
    page = Page(app_test, f"{SAMPLES}&head={oracle.meta.key}&versus={large.key}:{large.ranked_heads[0]}")
    assert not any("stored" in label for label in page.select("Head").options)
    assert "the oracle, which sees the answer," in page.answer and "the other model's L" in page.answer
    for name in SLICES:
        page.app.query_params["slice"] = name
        page.app.run()
        view = page.drawn("arrow_view")
        right, total = tally(view, view["systems"][0]["links"], name)
        assert (f" {right} of {total} " if total else " has no ") in page.answer


@pytest.mark.parametrize("head", ["17.0", "0.0"])
@pytest.mark.parametrize("slice_name", ["all", "hard"])
def test_it_opens_on_right_and_wrong_links(app_test, head, slice_name):
    view = Page(app_test, f"{SAMPLES}&head={head}&slice={slice_name}").drawn("arrow_view")
    right, total = tally(view, view["systems"][0]["links"], slice_name)
    assert 0 < right < total


def test_examples_and_the_list_follow_the_slice(app_test):
    page = Page(app_test, f"{SAMPLES}&head=17.0&slice=pronoun")
    shown = {row["anaphor"].lower() for _, rows in page.drawn("examples")["kinds"] for row in rows}
    view = page.drawn("arrow_view")
    right, total = tally(view, view["systems"][0]["links"], "pronoun")
    assert "she" in shown and all(" " not in one and len(one) <= len("themselves") for one in shown)
    assert any(f" {right}/{total} right" in label for label in page.select("Passage").options)
    assert "Only the slice “Pronouns”" in page.text
