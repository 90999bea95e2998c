"""What release 0.1.0 offered still works, and what it stored still opens, with no model.

That release wrote the fixture, which is never written again. A later release adds a folder of its own beside it.
"""

import json
import os
import re
import tomllib
import zipfile
from importlib.metadata import version

import pytest
from packaging.requirements import Requirement
from playwright.sync_api import expect

import linklens
import released
from helpers import RELEASE, ROOT
from linklens import settings
from linklens.benchmark.browser import dashboard, serving

with zipfile.ZipFile(RELEASE / "files.zip") as files:
    INTERFACE, PRINTED = (json.loads(files.read(name)) for name in ("interface.json", "printed.json"))
# The release gave intervals on the fixture's four passages, which are too few, and did not name the heads switched off.
CORRECTED = re.compile(r"/(low|high) was \S+ and is None$|^/finding was '4 passages are too few")


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """The release's cache, as this test's own. The folder of the model that made it does not exist."""
    zipfile.ZipFile(RELEASE / "files.zip").extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("linklens.studies.models.open_model", lambda *_, **__: pytest.fail("ran the model"))


def test_released_functions_take_the_same_arguments():
    today = released.signatures()
    for name, parameters in INTERFACE["signatures"].items():
        now = {one[0]: one for one in today[name]}
        positional = [one[0] for one in parameters if one[1] != "KEYWORD_ONLY"]
        assert list(now)[: len(positional)] == positional, name
        for parameter, kind, default in parameters:
            assert now.pop(parameter)[1:] == [kind, default] or "_empty" in default, (name, parameter)
        assert not any("_empty" in default for _, _, default in now.values()), f"{name} has a new required argument"


def test_released_commands_take_the_same_flags():
    assert released.differences(INTERFACE["flags"], released.flags()) == []


@pytest.mark.parametrize(("command", "printed"), PRINTED["commands"], ids=[one[0][0] for one in PRINTED["commands"]])
def test_stored_results_print_what_the_release_printed(cli, stored, corpora, command, printed):
    assert [line for line in released.differences(printed, cli(*command)) if not CORRECTED.search(line)] == []
    assert "damaged" not in cli.stderr and "Combining" not in cli.stderr


def test_other_commands_keep_their_keys(cli, tiny, stories, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    today = {
        "estimate": cli("estimate", "--model", tiny(), "--corpus", stories),
        "runs list": cli("runs", "list")[0],
        "mentions": cli("mentions", stories)[0],
        "compare --with": cli("compare", "--with", settings.SMALL_MODEL)[0],
        "compare --with-corpus": cli("compare", "--with-corpus", "litbank"),
    }
    assert {name: set(keys) - set(today[name]) for name, keys in PRINTED["keys"].items()} == {k: set() for k in today}


def test_a_released_export_of_two_heads_opens(stored, monkeypatch, tmp_path):
    monkeypatch.setenv("LINKLENS_CACHE", str(tmp_path / "elsewhere"))
    study = linklens.import_run("exported-top-2.zip")
    assert study.links().correct.mean() == pytest.approx(study.ranking().link_f1[0])
    assert len(study.ablate("0.1", draws=2)) == 5


def test_released_addresses_show_the_stored_work(stored, browser, corpora):
    run = f"model=llama&corpus=stories.txt&run={PRINTED['run']}"
    addresses = {
        f"/?{run}&measure=link_f1&baseline=nearest&head=1.2&details=habits": "L1 H2 picks the nearest mention",
        f"/passage?{run}&head=1.2&passage=boat&mention=4&versus=0.1&long=1": "B: L0 H1 links to",
        f"/passage?{run}&head=088fef3f970dec24ca9f&passage=cake": "learned (fitted on other text) of the top 2",
        f"/findings?{run}&view=combine&picked=0.1,2.3": "These 2 heads (L0 H1, L2 H3) together reach",
        f"/findings?{run}&view=ablate&ablation=0d53e5248ea531fccdf4": "4 passages are too few",
        f"/text?with=/tmp/study/llama&by=1.2&draft={PRINTED['draft']}": "2 of 2 links shown",
        "/runs": PRINTED["run"][:6],
        "/citations?set=tac2014&view=pair&first=mine&second=bm25&width=2": "At ±2, mine is behind bm25",
        "/locate": "Citing sentences",
    }
    with serving(dashboard, os.environ | {"HF_HUB_OFFLINE": "1"}) as url, browser.new_page() as page:
        for address, words in addresses.items():
            page.goto(url + address)
            expect(page.get_by_text(words).first).to_be_visible(timeout=60_000)


def test_every_direct_dependency_is_pinned_to_the_version_tested():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if "==" in line)
    for needed in map(Requirement, project["dependencies"]):
        assert pins[needed.name] == version(needed.name).partition("+")[0] and pins[needed.name] in needed.specifier
