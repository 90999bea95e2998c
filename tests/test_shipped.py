"""What is in cache/ is what the code computes today, and it opens with nothing else at hand."""

import os
import re
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest

import linklens
from helpers import ROOT
from linklens import settings
from linklens.benchmark.browser import serving
from linklens.citations.catalogue import RANKERS, ranker_class
from linklens.coreference.anaphors import is_right
from linklens.coreference.combination import FITTED, METHODS
from linklens.coreference.head_scores import score_heads
from linklens.coreference.metrics import COUNTS, conll_f1, link_counts
from linklens.corpora.prepare import evenly_spaced
from linklens.corpora.public.scisumm import SETS, load_topics
from linklens.files import unpack
from linklens.reports.head_view import head_view
from linklens.store import trained
from linklens.store.links import Detail
from linklens.store.runs import list_runs
from linklens.studies.causal.patching import PatchRequest, current_maps
from linklens.studies.citations import experiment
from linklens.studies.heads.combination import CombineRequest, stored_combinations
from linklens.studies.heads.fitting import stored_weights
from linklens.studies.heads.kinds import stored_kinds
from linklens.studies.heads.linking import load_links
from linklens.studies.heads.scanning import ScanRequest
from linklens.studies.heads.slicing import with_every_baseline
from linklens.studies.heads.systems import links_of
from linklens.studies.models import open_run_model
from linklens.studies.resolving.sources import usual_heads, usual_source
from linklens.studies.texts import passages_of

LAST_STEP = 143_000  # of the checkpoints, only this one comes with its links


def shipped(model, corpus):
    return next(run for run in list_runs() if run.shipped and (run.model.name, run.corpus) == (model, corpus))


@pytest.mark.parametrize("model", [settings.SMALL_MODEL, "openai-community/gpt2", "google-bert/bert-base-uncased"])
def test_a_shipped_passage_recomputed(model, corpora, hub_model):
    run = shipped(model, "bookcoref-predicted" if model == settings.SMALL_MODEL else "litbank")
    hub_model(model, run.model.revision)
    index = int(np.argmin([one.tokens if one.anaphors > 20 else 9999 for one in run.meta.passages]))
    passage, best = passages_of(run)[index], run.ranked_heads[:3]
    fresh = open_run_model(run, device="cpu").scan(passage)
    stored, again = load_links(run, passage, best), fresh.take(fresh.rows(best))
    np.testing.assert_array_equal(again.candidates[:, :, 0], stored.candidates[:, :, 0])
    np.testing.assert_allclose(again.weights[:, :, 0], stored.weights[:, :, 0], rtol=1e-3, atol=1e-6)
    same = np.isclose(score_heads([(passage, fresh)]).counts[:, 0], run.scores.counts[:, index], rtol=1e-5).all(axis=0)
    assert same.mean() > 0.99  # another processor may turn a near tie in a head or two


def test_every_heads_links_on_the_samples_give_the_shipped_scores():
    runs = [run for run in list_runs() if run.corpus == "samples"]
    assert settings.SMALL_MODEL in [run.model.name for run in runs]
    for run in runs:
        again = score_heads(
            (passage, load_links(run, passage, run.heads, Detail.FIRST_CHOICES)) for passage in passages_of(run)
        )
        np.testing.assert_allclose(again.counts, with_every_baseline(run).scores.counts, rtol=1e-6)
        np.testing.assert_array_equal(again.slice_counts, with_every_baseline(run).scores.slice_counts)


def test_every_head_is_shipped_and_gives_its_scores(corpora):
    for run in (run for run in list_runs() if run.corpus != "samples" and run.step in (None, LAST_STEP)):
        passages, whole = passages_of(run), run.passages_holding(run.heads)
        is_default = (run.model.name, run.corpus) == (settings.DEFAULT_MODEL, "bookcoref-predicted")
        is_whole = is_default or run.has_conditions or run.step is not None or run.corpus == "wikipedia-ja"
        assert whole == [one.id for one in evenly_spaced(passages, None if is_whole else 12)], run.title
        indexes = list(map(run.passage_index, evenly_spaced(whole, 200)))
        choices = [load_links(run, passages[n], run.heads, Detail.COARSE).candidates[:, :, 0] for n in indexes]
        right = [is_right(passages[n], chosen).sum(axis=1) for n, chosen in zip(indexes, choices, strict=True)]
        apart = np.abs(right - run.head_counts[COUNTS.index("right"), indexes])
        # The other runs' twelve passages were scanned again, where another processor may turn a near tie.
        assert apart.max() <= (0 if is_whole else 1) and apart.mean() < 0.001, run.title
        same = np.isclose(link_counts(passages[indexes[-1]], choices[-1]), run.head_counts[:, indexes[-1]], rtol=1e-5)
        assert same.all(axis=0).mean() > 0.99, run.title


def test_the_default_runs_leaders_have_runners_up():
    run = shipped(settings.DEFAULT_MODEL, "bookcoref-predicted")
    leaders = [*run.ranked_heads[:10], *(run.heads[n] for n in head_view(run, "link_f1").ranking[:5])]
    leaders += [head_view(run, slice_name=name).best for name in ("pronoun", "name", "nominal", "beyond-200", "hard")]
    assert all(run.link_store.find(key, leaders, Detail.ROUNDED) for key in run.input_keys)


def test_any_heads_links_are_served_with_no_model(cli, corpora, monkeypatch):
    monkeypatch.setattr("linklens.studies.models.open_model", lambda *_, **__: pytest.fail("ran the model"))
    run = shipped(settings.DEFAULT_MODEL, "bookcoref-predicted")
    links = cli("links", "--run", run.key, "--head", "0.0")
    assert len(links) == 19_314 and "weights are coarse" in cli.stderr
    assert np.mean([link["correct"] for link in links]) == pytest.approx(head_view(run, "link_f1").values[0])
    for run in (run for run in list_runs() if run.corpus == "samples"):
        assert len(cli("combine", "--run", run.key, "--curve", "--top", 16)) == 18
        assert cli("combine", "--run", run.key, "--method", "max", "--heads", "0.0,0.1")["link_f1"] > 0


@pytest.mark.parametrize(
    ("model", "corpus"),
    [
        (settings.DEFAULT_MODEL, "bookcoref-predicted"),
        (settings.DEFAULT_MODEL, "litbank"),
        ("HuggingFaceTB/SmolLM2-360M-Instruct", "bookcoref-predicted"),
    ],
)
def test_the_larger_models_shipped_links_give_their_scores(model, corpus, corpora):
    run = shipped(model, corpus)
    best, passages = run.ranked_heads[:5], passages_of(run)
    again = [link_counts(passage, load_links(run, passage, best).candidates[:, :, 0]) for passage in passages]
    stored = run.head_counts[:, :, [run.index(head) for head in best]]
    np.testing.assert_allclose(np.stack(again, axis=1), stored, rtol=1e-5)
    combinations = [one for one in stored_combinations(run) if one.meta.top == 5 and not one.meta.source]
    assert [one.meta.method for one in combinations if one.which == "top 5"] == list(METHODS)
    for one in combinations:
        chosen = ((passage, links_of(run, one, passage)[0][None]) for passage in passages)
        counts = sum(link_counts(*pair, unaided=one.is_unaided)[:, 0] for pair in chosen)
        assert conll_f1(counts) == pytest.approx(one.score("conll_f1"), abs=0.003), one.meta.method


def test_a_shipped_combination_recomputed(corpora):
    run = shipped(settings.SMALL_MODEL, "bookcoref-predicted")
    stored = next(one for one in stored_combinations(run) if (one.meta.method, one.meta.top) == ("learned", 5))
    _, (again,) = CombineRequest(scan=ScanRequest(run=run.key, force=True)).perform()
    assert again.score("conll_f1") == pytest.approx(stored.score("conll_f1"), abs=0.003)


def test_shipped_citation_results_recomputed(corpora):
    topics, results = load_topics()[0], experiment.browse()
    assert all([one for one in results[name] if "(" not in one] == list(RANKERS) for name in SETS)
    for name in ("bm25", "tfidf", "rsvm", "fusion-lexical"):
        again = experiment.judge(topics[0], experiment.held_out_scores(ranker_class(name)(), topics[0], topics))[
            "measures"
        ]
        np.testing.assert_allclose(again, results["tac2014"][name].measures[0, : len(again)], atol=0.01, err_msg=name)


def test_shipped_patching_recomputed(hub_model):
    stored = next(one for one in current_maps() if (one.meta.model.family, one.meta.pairs) == ("gpt2", "gender"))
    hub_model(*vars(stored.meta.model.ref).values())
    again = PatchRequest(model="gpt2", at=stored.meta.at, dtype="float32", force=True).perform().whole
    np.testing.assert_allclose(again.effects.value, stored.effects.value, atol=2e-3)
    np.testing.assert_allclose(again.effects_by_part, stored.effects_by_part, atol=2e-3)


def test_a_shipped_circuit_and_cut_recomputed(hub_model):
    request = PatchRequest(model="gpt2", pairs="indirect-object", cut=True, circuit=True)
    hub_model(*vars(shipped("openai-community/gpt2", "litbank").model).values())
    stored = request.perform()
    again = replace(request, dtype="float32", force=True).perform()
    assert again.circuit.meta.heads == stored.circuit.meta.heads
    np.testing.assert_allclose(again.cut.sums[0], stored.cut.sums[0], atol=0.05)
    np.testing.assert_allclose(again.circuit.sums[0], stored.circuit.sums[0], atol=0.05)
    np.testing.assert_allclose(again.circuit.attention, stored.circuit.attention, atol=1e-3)


def test_paths_find_the_published_circuit_for_indirect_objects(hub_model):
    """Wang and others (2022) name the heads that steer the name movers, and the induction heads that feed those."""
    hub_model(*vars(shipped("openai-community/gpt2", "litbank").model).values())

    def strongest(head, count):
        senders = linklens.paths("gpt2", "indirect-object", head=head, sample=12, dtype="float32").senders()[:count]
        return set(zip(senders["head"], senders.through, strict=True))

    assert strongest("9.9", 4) == {(head, "query") for head in ("L7 H3", "L7 H9", "L8 H6", "L8 H10")}
    assert strongest("8.6", 2) == {("L5 H5", "value"), ("L6 H9", "value")}


@pytest.mark.parametrize(
    ("model", "pairs"),
    [
        (settings.DEFAULT_MODEL, "gender"),
        (settings.DEFAULT_MODEL, "same-gender"),
        (settings.TEXT_MODEL, "gender"),
        ("gpt2", "indirect-object"),
    ],
)
def test_a_shipped_circuit_opens_with_no_model_and_all_that_it_names_is_exact(cli, monkeypatch, model, pairs):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("linklens.studies.causal.pair_job.open_model", lambda *_, **__: pytest.fail("ran the model"))
    command = ["patch", "--model", model, "--pairs", pairs, "--cut", "--circuit"]
    found = cli(*command)
    exact = {f"L{head['layer']} H{head['head']}" for head in found["heads"] if head["exact"]}
    sentences = [block for block in cli(*command, as_json=False).split("\n\n") if "---" not in block]
    named = set(re.findall(r"L\d+ H\d+", " ".join(sentences)))
    assert len(named) > 10 and named <= exact
    assert all(path["exact"] for path in found["circuit"]["paths"][:8]) and len(found["cut"]["random"]) == 5


def test_every_shipped_model_has_its_kinds_and_a_resolver():
    for run in list_runs():
        source = usual_source(run.model.name)
        assert stored_kinds(run), run.title
        assert source.step == LAST_STEP or stored_weights(source, "resolver", usual_heads(source)), run.title


def test_the_shipped_resolvers_belong_to_the_finder_and_share_its_held_out_books():
    finder = trained.read_finder()
    assert trained.finder_file().stat().st_size < 2_000_000 and len(finder.meta.held_out) == 20
    for model in (settings.DEFAULT_MODEL, settings.TEXT_MODEL, settings.SMALL_MODEL):
        meta, _ = trained.find_chain(model)
        assert (meta.finder, meta.held_out, meta.books) == (finder.key, finder.meta.held_out, 80)
        assert meta.model.ref == usual_source(model).model
    assert unpack(trained.chain_file(trained.NO_ATTENTION))[0]["finder"] == finder.key


def test_the_cache_is_small_and_holds_no_corpus_text():
    files = [path for path in settings.shipped_dir().rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 65_000_000
    with_text = {path.parent.name for path in files if path.name == "passages.npz"}
    assert with_text == {run.key for run in list_runs() if run.corpus == "samples"}
    for path in files:
        if path.parents[1].name != "links" and path.name != "passages.npz":
            meta, arrays = unpack(path)
            assert '"/' not in str(meta).replace("'", '"'), f"{path} names a local path"
            assert all(array.dtype.kind in "iuf" for array in arrays.values())


def test_shipped_results_need_no_network_corpus_or_model_library(no_corpora, tmp_path):
    script = f"""
import sys
import linklens
study = linklens.scan_heads({settings.SMALL_MODEL!r}, "samples")
print(study.finding(), study.combine("learned"), study.links(), study.methods())
study.arrows(passage="the_ferry_ledger").save({str(tmp_path / "arrows.html")!r})
linklens.publish(study, {str(tmp_path / "site")!r}, citations=True)
assert len(linklens.scan_heads({settings.SMALL_MODEL!r}, "litbank").heads()) == 270
assert len(linklens.evaluate_citations().curves(paper=True).data) > 40
assert len(linklens.scan_heads("openai-community/gpt2", "winobias").groups("stereotype")) == 145
assert len(linklens.patch({settings.DEFAULT_MODEL!r}, "gender").heads()) == 768
assert len(linklens.citation_heads().heads()) == 480
import importlib, pkgutil, linklens.dashboard, linklens.cli
for module in pkgutil.walk_packages(linklens.dashboard.__path__, "linklens.dashboard."):
    importlib.import_module(module.name)
assert not {{"torch", "transformers", "keras", "spacy"}} & set(sys.modules)
"""
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "hub")}
    done = subprocess.run([sys.executable, "-c", script], env=offline, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "leads with CoNLL F1" in done.stdout and "Marit Oller" in (tmp_path / "arrows.html").read_text()


def test_a_wheel_runs_away_from_the_checkout(tmp_path, browser, no_corpora):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
        capture_output=True,
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    check = f"import linklens.cli; assert linklens.settings.app_dir().is_relative_to({str(tmp_path)!r})"
    check += "; linklens.cli.main()"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    with serving(
        lambda port: [sys.executable, "-c", check, "serve", f"--port={port}", "--no-browser"], environment, tmp_path
    ) as url:
        page = browser.new_page()
        page.goto(f"{url}/passage")
        page.wait_for_selector("[data-link]", state="attached", timeout=90_000)
        assert page.locator("[data-link]").count() > 100
        page.close()


def test_shipped_weights_record_the_names_of_their_features():
    headers = [unpack(path, only=[])[0] for path in settings.shipped_dir().glob("runs/*/*.npz")]
    fitted = [header for header in headers if header.get("method") in FITTED]
    assert fitted and all("head_1.share" in header["features"] for header in fitted)


def test_the_agreement_of_two_rankings_names_the_head_that_just_misses(cli):
    said = " ".join(cli("patch", as_json=False).split())
    assert "2 are among the 10 best" in said and "L12 H13, is number 12 by effect, and misses by 0.022." in said
