"""What a site holds, read without a browser."""

import logging
from dataclasses import replace
from urllib.parse import urlsplit

import pytest

import linklens
import sites
from helpers import HOSTILE, ROOT
from linklens import settings
from linklens.errors import log
from linklens.reports.head_answer import head_answer
from linklens.reports.head_view import head_view
from linklens.store.patching import PatchMapShelf
from linklens.store.runs import get_run
from linklens.studies.causal.patching import current_maps

SAMPLES = ("--model", settings.SMALL_MODEL, "--corpus", "samples")


@pytest.fixture
def site(tmp_path):
    return tmp_path / "site"


def test_a_shipped_run_needs_no_model_and_opens_on_the_dashboards_answer(cli, site, monkeypatch):
    monkeypatch.setattr("linklens.studies.models.open_model", lambda *_, **__: pytest.fail("ran the model"))
    written = cli("publish", *SAMPLES, "--citations", "--output", site)
    files = [one for one in site.rglob("*") if one.is_file()]
    assert (written["files"], written["bytes"]) == (len(files), sum(one.stat().st_size for one in files))
    assert written["index"] == str(site / "index.html") and not written["warnings"]
    run = linklens.scan_heads(settings.SMALL_MODEL)._run
    assert sites.answer(site / "index.html") == head_answer(head_view(run))
    assert sorted(sites.tree(site / "index.html").xpath("//@data-head")) == sorted(map(str, run.heads))
    leader = sites.tree(site / "index.html").xpath("//td/a")[0]
    assert leader.text == run.ranked_heads[0].label and leader.get("href").endswith(f"?head={run.ranked_heads[0]}")
    for page in site.glob("*.html"):
        for address in map(urlsplit, sites.tree(page).xpath("//a/@href | //script/@src | //link/@href")):
            assert address.scheme or (site / address.path).is_file(), address
            assert not address.path.startswith("/") or address.scheme
    footer = sites.tree(site / "citations-pooled-paper.html").xpath("string(//footer)")
    assert "CL-SciSumm, by" in footer and "Licence: CC BY 4.0" in footer


def test_every_heads_examples_and_tallies_are_those_of_the_commands(cli, scan, site):
    run = cli(*scan)["run"]
    cli("publish", "--run", run, "--output", site)
    folder = site / "data" / run[:8]
    ids = [passage for passage, _, _ in sites.data(folder / "run.js")["passages"]]
    mentions = sites.data(folder / "mentions.js")["byPassage"]
    for head, results in sites.data(folder / "layer-1.js").items():
        links = cli("links", "--run", run, "--head", head)
        right = [sum(link["correct"] for link in links if link["passage"] == one) for one in ids]
        assert results["slices"]["all"]["right"] == right
        printed = cli("examples", "--run", run, "--head", head, "--slice", "pronoun")
        published = [one for of_kind in results["slices"]["pronoun"]["examples"] for one in of_kind]
        assert printed and [(one["passage"], one["mention"], one["antecedent"]) for one in printed] == [
            (ids[number], mention, mentions[number][str(chosen)][1]) for number, mention, chosen, _ in published
        ]


def test_the_user_is_told_before_their_text_is_written_and_no_folder_is_named(cli, tiny, site, tmp_path):
    study = linklens.scan_heads(tiny(), sites.hostile_corpus(tmp_path))
    study.combine("all", top=2)
    study.ablate("0.1", draws=2)
    said = []

    def note(record: logging.LogRecord):
        said.append((record.getMessage(), site.exists()))

    log.addFilter(note)
    try:
        linklens.publish(study, site, credit=f"{HOSTILE}, CC0")
    finally:
        log.removeFilter(note)
    assert [was_written for text, was_written in said if "$x$.jsonl" in text and "will be public" in text] == [False]
    assert {page.name.partition("-")[0] for page in site.glob("*-*.html")} >= {"combined", "ablation", "gap"}
    everything = sites.everything(site)
    assert "Then it saw her" in everything
    assert not [path for path in (tmp_path.parent, ROOT, tiny()) if str(path) in everything]
    for page in site.glob("*.html"):
        assert not sites.tree(page).xpath("//img | //main//b"), page
        assert f"{HOSTILE}, CC0" in sites.tree(page).xpath("string(//footer)")


def test_ones_own_prompts_come_only_on_request_and_are_named(cli, site, tmp_path):
    command = ["publish", "--corpus", "samples", "--output", site]
    shipped = next(one for one in current_maps() if one.meta.model.name == settings.DEFAULT_MODEL)
    example = ("The secret is hers", " yes", "The secret is his", " no")
    own = shipped.meta.model_copy(update={"key": "a" * 20, "pairs": str(tmp_path / "mine.csv"), "example": example})
    made = own.provenance.model_copy(update={"created": "2020-01-01T00:00:00+00:00"})
    earlier = {"key": "b" * 20, "pairs_key": "other", "example": ("Removed", *example[1:]), "provenance": made}
    for meta in (own, own.model_copy(update=earlier)):
        PatchMapShelf().save(replace(shipped, meta=meta))
    (warning,) = cli(*command, "--own-pairs")["warnings"]
    assert "will be public: mine.csv (“The secret is hers”)" in warning
    assert "Removed" not in warning + sites.everything(site)
    assert "The secret is his" in sites.everything(site) and str(tmp_path) not in sites.everything(site)
    assert "is left out. --own-pairs" in cli(*command)["warnings"][0]
    everything = sites.everything(site)
    assert "The secret" not in everything and "mine.csv" not in everything
    answers = [sites.tree(page).xpath("string(//*[@data-answer])") for page in site.glob("patching-*.html")]
    assert "chart-circuit" in everything and any("The top five heads carry 48%" in one for one in answers)


def test_documents_that_are_named_by_their_paths_lose_their_folders(tiny, site):
    names = ["/home/secret/a.txt", "/data/secret/a.txt", "C:\\Users\\secret\\b.txt", "~/secret/c.txt", "bc/cctv/00"]
    names += ["secret@host:/d.txt", "s3://secret/e.txt", "./my secret/f.txt"]
    clusters = [[[0, 3], [13, 16]], [[8, 11], [26, 29]]]
    rows = [{"doc_key": name, "text": "Ada met Tom. She waved at him.", "clusters": clusters} for name in names]
    rows = [row | {"conditions": {"batch": f"/secret/{number % 2}"}} for number, row in enumerate(rows)]
    study = linklens.scan_heads(tiny(), rows)
    assert "secret" not in study.methods().text + study.arrows("0.0", names[0]).html
    study.combine("all", top=2)
    linklens.publish(study, site)
    everything = sites.everything(site)
    assert "secret" not in everything and "a.txt (2) has the same text as a.txt" in everything
    listed = sites.data(next(site.glob("data/*/run.js")))["passages"]
    assert [passage for passage, _, _ in listed] == [
        "a.txt",
        "a.txt (2)",
        "b.txt",
        "c.txt",
        "bc/cctv/00",
        "d.txt",
        "e.txt",
        "f.txt",
    ]
    assert list(site.glob("gap-*.html"))
    assert len(sites.data(next(site.glob("data/*/passage-2.js")))["systems"]) > 3
    assert study.passage_ids == names


def test_the_user_is_told_of_a_run_whose_links_will_break(cli, scan, site):
    first, second = cli(*scan)["run"], cli(*scan, "--limit", 2)["run"]

    def said(*runs):
        return " ".join(cli("publish", *(f"--run={run}" for run in runs), "--output", site)["warnings"])

    assert "will break" not in said(first) + said(second, first)
    assert f"the run {first[:8]}. Links to its pages will break" in said(second)


def test_several_runs_keep_their_addresses_in_any_order(cli, scan, site):
    first, second = cli(*scan)["run"], cli(*scan, "--limit", 2)["run"]
    pages = []
    for order in ((first, second), (second, first, second)):
        cli("publish", *(word for run in order for word in ("--run", run)), "--output", site)
        assert order[0] in sites.tree(site / "index.html").xpath("string(//footer)")
        pages.append({page.name for page in site.glob("*.html")})
    assert pages[0] == pages[1]
    choices = sites.tree(site / f"passage-{first[:8]}.html").xpath("//header/details//a")
    assert [one.get("href") for one in choices] == [f"passage-{run[:8]}.html" for run in (second, first)]
    assert len({one.text for one in choices}) == 2


def test_links_that_are_not_stored_are_said_to_be_missing(cli, scan, site):
    run = get_run(cli(*scan)["run"])
    run.link_store.delete(run.input_keys[1])
    warnings = cli("publish", "--run", run.key, "--output", site)["warnings"]
    assert f"on {len(run.ids) - 1} of its {len(run.ids)} passages" in warnings[-1]
    results = sites.data(site / "data" / run.key[:8] / "layer-0.js")["0.0"]
    assert results["stored"] == [0, *range(2, len(run.ids))]
    assert all(one["opening"] != 1 for one in results["slices"].values() if any(one["examples"]))


def test_a_bad_folder_is_refused_before_the_scan_and_bad_studies_by_name(cli, tmp_path, site):
    (tmp_path / "notes.txt").write_text("mine")
    assert "not a site that Linklens made" in cli("publish", "--model", "absent", "--output", tmp_path, fails=True)
    for studies, cause in (("efb772", "what `scan_heads` returns"), ([], "needs a run")):
        with pytest.raises(linklens.LinklensError, match=cause):
            linklens.publish(studies, site)
    assert not site.exists()
