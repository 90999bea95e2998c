"""Names, revisions and keys of models."""

import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

import linklens
import tiny_models
from helpers import own_runs
from linklens import models
from linklens.attention import model as model_module
from linklens.attention.alignment import Aligner
from linklens.benchmark.browser import dashboard, serving
from linklens.files import pack, unpack
from linklens.keys import digest
from linklens.store.runs import get_run


@pytest.mark.parametrize("name", ["~nobody-at-all/x", "a\0b", "x" * 5000 + "/y/z"], ids=["home", "null", "long"])
def test_a_name_that_is_no_path_gets_a_message(cli, name):
    assert "neither a hub id nor a folder" in cli("heads", "--model", name, fails=True)


def test_a_model_that_was_downloaded_works_offline(tmp_path, stories, hub_model):
    hub_model("distilbert/distilgpt2", None)
    online = os.environ | {"HF_HOME": str(tmp_path / "hub")}
    online.pop("HF_HUB_CACHE", None)
    for environment, limit in ((online, 1), (online | {"HF_HUB_OFFLINE": "1"}, 2)):
        command = [
            sys.executable,
            "-m",
            "linklens",
            "heads",
            "--model=distilgpt2",
            f"--corpus={stories}",
            f"--limit={limit}",
        ]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode == 0 and "cannot be reached" not in done.stderr, done.stderr
    assert len(own_runs()) == 2


def test_only_a_model_that_starts_otherwise_gets_a_new_key(cli, scan, stories, tmp_path, monkeypatch):
    plain = get_run(cli(*scan)["run"])
    assert plain.link_store.key == digest("links", 1, plain.model.revision, "float32")

    qwen = ["heads", "--model", tiny_models.save_like_qwen(tmp_path / "qwen"), "--corpus", stories, "--limit", 1]
    with monkeypatch.context() as released:
        released.setattr(model_module.Aligner, "of", lambda tokenizer, **_: Aligner(tokenizer, [151645], [], True))
        old = get_run(cli(*qwen)["run"])
    for run in (plain, old):
        header, arrays = unpack(run.folder / "scores.npz")
        del header["model"]["reading"]
        (run.folder / "scores.npz").write_bytes(pack(header, arrays))
    assert get_run(cli(*qwen)["run"]).link_store != old.link_store
    assert "another version's scan" in cli("ablate", "--run", old.key, fails=True)
    assert cli(*scan)["run"] == plain.key and "Scoring" not in cli.stderr


@pytest.fixture
def checkpoints(tmp_path, monkeypatch):
    """A hub model whose revisions are folders here."""
    commits = {f"step{step}": str(seed + 1) * 40 for seed, step in enumerate((0, 1000, 20))}
    folders = {
        commit: tiny_models.save("gpt_neox", tmp_path / name, int(commit[0])) for name, commit in commits.items()
    }
    start = model_module.Model.__init__

    def from_folder(self, ref, **options):
        start(self, models.resolve(folders[ref.revision]), **options)
        self.load()
        self.ref = ref

    monkeypatch.setattr(model_module.Model, "__init__", from_folder)
    monkeypatch.setattr("linklens.studies.models.resolve", lambda name, at: models.ModelRef(name, commits.get(at, at)))
    return commits


def test_checkpoints_keep_their_names_and_are_drawn_by_step(cli, checkpoints, stories, tmp_path, browser):
    scan = ["--model", "lab/model", "--corpus", stories]
    cli("heads", *scan, "--revision", checkpoints["step20"])  # by its commit, and so unnamed at first
    others = ["--with", "lab/model@step1000", "--with", "lab/model@step20"]
    rows = cli("compare", *scan, "--revision", "step0", *others, "--chart", tmp_path / "steps.html")
    assert [(row["model"], row["step"]) for row in rows] == [
        ("model@step0", 0),
        ("model@step1000", 1000),
        ("model@step20", 20),
    ]
    assert {row["revision_name"] for row in cli("runs", "list") if not row["shipped"]} == set(checkpoints)
    assert "Training step" in (tmp_path / "steps.html").read_text()

    studies = [linklens.scan_heads("lab/model", stories, revision=name) for name in checkpoints]
    table, figure = linklens.compare(*studies)
    assert list(figure.layout.xaxis.ticktext) == ["0", "20", "1,000"]
    assert list(figure.data[0].y) == table.sort_values("step").conll_f1.tolist()
    studies[1].export(tmp_path / "run.zip")
    assert "lab/model @ step1000 (22222" in linklens.import_run(tmp_path / "run.zip").links().attrs["source"]
    with serving(dashboard, os.environ) as url, browser.new_page() as page:
        page.goto(f"{url}/findings?model=lab/model&view=compare")
        expect(page.locator(".st-key-models-side-by-side .xtick")).to_have_text(["0", "20", "1,000"], timeout=60_000)
        page.goto(f"{url}/?model=~nobody-at-all/x")
        expect(page.get_by_text("There is no stored run of ~nobody-at-all/x")).to_be_visible(timeout=60_000)
