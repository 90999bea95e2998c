"""Combining, ablating and comparing."""

import re

import numpy as np
import pytest
import torch
import transformers

import linklens
from helpers import made_up_links, typed
from linklens.attention.ablation import OutputSums, SwitchOff, ablated_passes, forward
from linklens.coreference import learned
from linklens.coreference.anaphors import is_anaphor, is_right
from linklens.coreference.combination import combined_links, shared_errors
from linklens.coreference.links import Head
from linklens.corpora.load import load_corpus
from linklens.models import resolve
from linklens.studies.ablate import random_controls, token_regions
from linklens.studies.combine import combine
from linklens.studies.scan import ScanRequest, open_model, scan

STORY = load_corpus("samples").passages[0].cut(0, 400, "story")


def test_oracle_max_and_shared_errors_by_hand():
    passage = typed("[Ada|a] [Bo|b] [she|a] [he|b] [her|a]")
    links = made_up_links([[-1, 0, 1, 0, 0], [-1, 0, 0, 2, 2]], [[0, 1, 0.9, 0.2, 0.3], [0, 1, 0.1, 0.4, 0.5]])
    assert combined_links("max", passage, links, None)[0][2:].tolist() == [1, 2, 2]
    assert combined_links("oracle", passage, links, None)[0][2:].tolist() == [0, 2, 2]
    assert shared_errors(passage, links).tolist() == [[2, 1], [1, 1]]


def test_learned_trusts_a_quiet_right_head_over_a_loud_wrong_one():
    generator = np.random.default_rng(0)

    def example():
        entities = [0, 1, 2, *generator.integers(0, 3, 30)]
        passage = typed(" ".join(f"[w|e{entity}]" for entity in entities))
        good = [-1, 0, 0, *entities[3:]]
        bad = [-1, *(generator.integers(0, n) for n in range(1, len(entities)))]
        return passage, made_up_links([bad, good], [[0.9] * len(entities), [0.1] * len(entities)])

    training = [example() for _ in range(4)]
    coefficients = learned.fit([(learned.make_pairs(links, is_anaphor(p)), p.entities) for p, links in training])
    passage, links = example()
    accuracy = {
        m: is_right(passage, combined_links(m, passage, links, coefficients)[0])[3:].mean() for m in ("max", "learned")
    }
    assert accuracy["learned"] == 1 and accuracy["max"] < 0.6


def test_a_books_labels_have_no_say_in_its_own_heads_and_weights(tiny, stories):
    def learn():
        return combine(scan(ScanRequest(model=tiny(), corpus=stories)), "learned", top=3)

    before = learn()
    stories.write_text(stories.read_text().replace("[He|ben]", "[He|kite]").replace("[him|ben]", "[him|ada]"))
    after, fold = learn(), before.fold_of[0]
    assert after.fold_heads[fold] == before.fold_heads[fold]
    np.testing.assert_array_equal(after.coefficients[fold], before.coefficients[fold])
    assert not np.allclose(after.coefficients[fold - 1], before.coefficients[fold - 1])


def test_one_named_head_combines_into_itself(cli, tiny, stories):
    scanning = ["--model", tiny(), "--corpus", stories]
    head = cli("heads", *scanning)["heads"][6]
    for method in ("max", "oracle"):
        combined = cli("combine", *scanning, "--method", method, "--heads", "1.2")
        assert (combined["heads"], combined["conll_f1"]) == (["1.2"], pytest.approx(head["conll_f1"]))
    assert "two passages" in cli("combine", *scanning, "--limit", 1, "--method", "learned", fails=True)


def test_a_single_book_is_held_out_by_passage_and_says_so(cli, tiny, stories):
    stories.write_text(re.sub(r"doc: (\w+)", lambda name: f"doc: tale_split1500_S{name.start()}", stories.read_text()))
    combined = cli("combine", "--model", tiny(), "--corpus", stories, "--method", "learned")
    assert len(combined["folds"]) == 4 and combined["chosen_on"] == "other passages of the same book"
    assert "has one book" in cli.stderr


def test_an_empty_set_changes_nothing(cli, tiny, stories):
    effects = cli("ablate", "--model", tiny(), "--corpus", stories, "--heads", "")["effects"]
    assert [effect["chosen"]["change"] for effect in effects] == [0] * 5 and effects[0]["intact"] > 1


def test_one_query_head_goes_without_its_group(tiny):
    model = open_model(resolve(tiny()), dtype="float32", device="cpu", with_logits=True)
    ours, _ = forward(model, STORY, SwitchOff([Head(1, 2)], None))
    ids = torch.tensor([model.aligner.encode(STORY).ids])

    def losses_without(columns):
        def erase(_module, inputs):
            inputs[0][:, 1:, columns] = 0

        network = transformers.AutoModelForCausalLM.from_pretrained(tiny(), attn_implementation="eager")
        network.model.layers[1].self_attn.o_proj.register_forward_pre_hook(erase)
        with torch.no_grad():
            return torch.nn.functional.cross_entropy(network(ids).logits[0, :-1], ids[0, 1:], reduction="none").numpy()

    np.testing.assert_allclose(ours[1:], losses_without(slice(16, 24)), atol=1e-3)
    assert np.abs(ours[1:] - losses_without(slice(16, 32))).max() > 0.1  # heads 2 and 3 share their keys


@pytest.mark.parametrize("family", ["llama", "gpt2", "gemma2", "gpt_neox"])
def test_reusing_the_lower_layers_changes_nothing(family, tiny):
    model = open_model(resolve(tiny(family)), dtype="float32", device="cpu", with_logits=True)
    sums = OutputSums()
    intact, _ = forward(model, STORY, sums)
    means, sets = np.stack(sums.layers) / (len(intact) - 1), [[Head(1, 0)], [Head(1, 3), Head(2, 1)]]
    for heads, (losses, links) in zip(sets, list(ablated_passes(model, STORY, sets, means)), strict=True):
        after = OutputSums()
        expected, expected_links = forward(model, STORY, SwitchOff(heads, means), after)
        np.testing.assert_array_equal(losses, expected)
        np.testing.assert_array_equal(links.weights[-4:], expected_links.weights[-4:])
        np.testing.assert_allclose(after.layers[1], sums.layers[1], atol=1e-3)  # the mean stands in for the head
        assert not np.allclose(losses, intact)


def test_controls_come_from_the_same_layers_and_regions_do_not_overlap():
    chosen = [Head(2, 0), Head(2, 5), Head(7, 1)]
    controls = random_controls(chosen, 9, 6, seed=0)
    assert all([head.layer for head in draw] == [2, 2, 7] and not set(draw) & set(chosen) for draw in controls)
    assert len({tuple(draw) for draw in controls}) > 1
    assert all(len(set(draw)) == 3 for draw in random_controls([Head(0, n) for n in range(3)], 4, 5, seed=0))
    assert token_regions(np.array([[2, 4], [5, 6]]), 11).argmax(axis=0)[1:].tolist() == [2, 0, 0, 1, 0, 1, 1, 1, 2, 2]


def test_only_runs_on_the_same_passages_are_compared(tiny, stories):
    llama, gpt2, short = (linklens.scan_heads(tiny(family), stories) for family in ("llama", "gpt2", "short"))
    table, figure = linklens.compare(llama, gpt2)
    assert table.conll_f1.tolist() == [llama.heads().conll_f1.max(), gpt2.heads().conll_f1.max()]
    assert table.difference[1] == pytest.approx(table.conll_f1[1] - table.conll_f1[0])
    assert list(figure.data[0].x) == [0, 0.5, 1]
    with pytest.raises(linklens.LinklensError, match="not scored on the same passages"):
        linklens.compare(llama, short)


def test_comparing_from_a_stored_run_keeps_to_its_passages(cli, tiny, stories):
    first = cli("heads", "--model", tiny(), "--corpus", stories, "--limit", 2)
    second = cli("heads", "--model", tiny("gpt2"), "--corpus", stories, "--limit", 2)
    rows = cli("compare", "--run", first["run"], "--with", tiny("gpt2"), "--measure", "link_f1")
    assert [row["link_f1"] for row in rows] == [max(h["link_f1"] for h in run["heads"]) for run in (first, second)]


def test_models_are_not_compared_by_a_correlation(tiny, stories):
    studies = [linklens.scan_heads(tiny(family), stories) for family in ("llama", "gpt2")]
    with pytest.raises(linklens.LinklensError, match="not compared by 'spearman'"):
        linklens.compare(*studies, measure="spearman")


def test_shared_errors_are_those_in_the_two_heads_own_links(cli, tiny, stories):
    study = linklens.scan_heads(tiny(), stories)
    wrong = {f"L{layer} H{head}": ~study.links((layer, head)).correct for layer, head in ((0, 1), (1, 2), (2, 0))}
    pairs = study.shared_errors(heads="0.1,1.2,2.0").to_dict("records")
    assert len(pairs) == 3 and pairs[0]["overlap"] > pairs[-1]["overlap"]
    for pair in pairs:
        first, second = wrong[pair["head"]], wrong[pair["other_head"]]
        both, either = (first & second).sum(), (first | second).sum()
        assert (pair["both_wrong"], pair["either_wrong"], pair["overlap"]) == (both, either, both / either)
    printed = cli("combine", "--model", tiny(), "--corpus", stories, "--method", "max", "--heads", "0.1,1.2,2.0")
    assert printed["shared_errors"] == pairs


def test_scripts_get_every_difference_with_its_interval(cli, tiny, stories):
    scanning = ["--model", tiny(), "--corpus", stories, "--measure", "link_f1"]
    run = cli("heads", *scanning, "--baseline", "nearest")
    best, nearest = max(head["link_f1"] for head in run["heads"]), run["baselines"]["nearest"]["link_f1"]
    leader = run["ranking"]["heads"][0]
    assert leader["difference"] == pytest.approx(best - nearest) and leader["low"] < best - nearest < leader["high"]
    for baseline, score in (("nearest", nearest), ("best-head", best)):
        oracle = cli("combine", *scanning, "--method", "oracle", "--baseline", baseline)
        against = oracle["against"]
        assert against["difference"] == pytest.approx(oracle["link_f1"] - score)
        assert against["low"] < against["difference"] < against["high"]
    said = cli("combine", *scanning, "--method", "oracle", as_json=False)
    assert f"Link F1 {oracle['link_f1']:.3f} for an oracle" in said and f"alone has {best:.3f}" in said
    alone = cli("combine", *scanning, "--method", "max", "--heads", run["ranking"]["best"], "--baseline", "best-head")
    assert [alone["against"][name] for name in ("difference", "low", "high")] == [0, 0, 0]
