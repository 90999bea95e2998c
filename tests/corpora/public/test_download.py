import hashlib
import json
import os
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from playwright.sync_api import expect

import tiny_models
from helpers import clusters
from linklens.attention.model import Model
from linklens.benchmark.browser import dashboard, serving
from linklens.corpora.load import load_corpus
from linklens.corpora.public import download

TEXTS = [
    {"doc_key": "tale_1_split1500_S0", "sentences": [["Ann", "met", "old"]], "clusters": []},
    {"doc_key": "tale_1_split1500_S1", "sentences": [["Bob", ".", "She", "liked", "him"]], "clusters": []},
]


GOLD = {
    "doc_key": "tale_1",
    "clusters": [[[0, 0], [5, 5]], [[2, 3], [7, 7]]],
    "characters": [{"name": "Ann Lee", "mentions": [[0, 0], [5, 5]]}, {"name": "Bob", "cluster": [[2, 3], [7, 7]]}],
}


FILES = {"b/gold.jsonl": json.dumps(GOLD).encode(), "b/texts.jsonl": "\n".join(map(json.dumps, TEXTS)).encode()}


@pytest.fixture
def mirror(no_corpora, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = FILES[self.path[1:]]
            server.asked.append(self.path)
            if server.waits:
                self.send_response(429)
                self.send_header("Retry-After", str(server.waits.pop()))
                self.end_headers()
                return
            self.send_response(200)
            if server.tells_length:
                self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(server.spoil(body) if "texts" in self.path else body)

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.asked, server.waits, server.spoil = [], [], lambda body: body
    server.tells_length = True
    pins = [
        [download.PinnedFile(path, "http://127.0.0.1:9/", hashlib.sha256(body).hexdigest())]
        for path, body in FILES.items()
    ]
    monkeypatch.setattr(
        download, "_manifest", lambda: dict(zip(("bookcoref", "bookcoref-predicted"), pins, strict=True))
    )
    monkeypatch.setenv("LINKLENS_MIRROR", f"http://127.0.0.1:{server.server_port}")
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_gold_labels_are_fetched_once_and_laid_over_the_passages(mirror, cli):
    cli("fetch", "bookcoref")
    corpus = load_corpus("bookcoref")
    assert [clusters(passage) for passage in corpus.passages] == [[["Ann"], ["old"]], [["She"], ["him"]]]
    assert corpus.passages[1].entity_names == {0: "Ann Lee", 1: "Bob"}
    assert corpus.labels == "gold" and "is cut there" in corpus.warnings[0]
    assert len(mirror.asked) == 2


@pytest.mark.parametrize(
    ("spoil", "cause", "tries"),
    [(lambda body: body[:20], "connection broke off", 4), (bytes.upper, "checksum is wrong", 1)],
)
def test_a_bad_download_leaves_nothing_behind_and_resumes(mirror, cli, no_corpora, spoil, cause, tries):
    mirror.spoil = spoil
    assert cause in cli("fetch", "bookcoref", fails=True)
    assert [path.name for path in (no_corpora / "b").iterdir()] == ["gold.jsonl"]
    mirror.spoil = bytes
    cli("fetch", "bookcoref")
    assert mirror.asked == ["/b/gold.jsonl", *["/b/texts.jsonl"] * (tries + 1)]


@pytest.mark.parametrize("tells_length", [True, False])
def test_a_download_cut_short_is_tried_again(mirror, cli, no_corpora, tells_length):
    mirror.tells_length = tells_length
    mirror.spoil = lambda body: body if len(mirror.asked) > 2 else body[:20]
    cli("fetch", "bookcoref-predicted")
    assert (no_corpora / "b/texts.jsonl").read_bytes() == FILES["b/texts.jsonl"]
    assert len(mirror.asked) == 3 and "Trying again" in cli.stderr


def test_an_altered_file_is_named_and_restored(mirror, cli, no_corpora):
    cli("fetch", "bookcoref-predicted")
    (no_corpora / "b/texts.jsonl").write_text(json.dumps(TEXTS[0]))
    cli("inspect", "bookcoref-predicted")
    assert "differs from the published file" in cli.stderr
    cli("fetch", "bookcoref-predicted")
    assert (no_corpora / "b/texts.jsonl").read_bytes() == FILES["b/texts.jsonl"]


def test_with_no_network_it_says_which_file_goes_where(no_corpora, cli):
    said = cli("inspect", "litbank", fails=True)
    assert f"save it as {no_corpora}/litbank/coref/conll/1023_bleak_house_brat.conll" in said
    assert "(127.0.0.1 could not be reached, or did not answer)" in said and "ConnectionPool" not in said
    assert "Choose from" in cli("fetch", "nothing", fails=True)


def test_a_busy_server_is_waited_for_as_it_asks(mirror, cli, monkeypatch):
    slept = []
    monkeypatch.setattr("urllib3.util.retry.time.sleep", slept.append)
    mirror.waits = [7, 3]
    cli("fetch", "bookcoref-predicted")
    assert [wait for wait in slept if wait > 1] == [3, 7] and "asks for a wait of 7 s" in cli.stderr
    mirror.waits = [7200]
    assert "asks for a wait of 2.0 h" in cli("fetch", "bookcoref", fails=True)


def test_colleagues_can_read_what_was_fetched(mirror, cli, no_corpora):
    usual = os.umask(0o022)
    try:
        cli("fetch", "bookcoref")
    finally:
        os.umask(usual)
    assert {path.stat().st_mode & 0o777 for path in (no_corpora / "b").iterdir()} == {0o644}


def test_a_model_like_the_papers_from_the_command_line_to_the_heatmap(mirror, cli, tmp_path, monkeypatch, browser):
    """On a file of the gold one's shape, with the ids of Qwen2.5-Instruct's special tokens."""
    model, seen, as_input = tiny_models.save_like_qwen(tmp_path / "qwen"), [], Model.as_input
    story = {"doc_key": "tale_1_split1500_S2", "sentences": [["Cy", "met", "Di", "and", "he", "left", "her"]]}
    gold = GOLD | {"clusters": [*GOLD["clusters"], [[8, 8], [12, 12]], [[10, 10], [14, 14]]]}
    texts = "\n".join(map(json.dumps, [*TEXTS, story | {"clusters": []}]))
    for path, content, pins in zip(FILES, (json.dumps(gold), texts), download._manifest().values(), strict=True):
        monkeypatch.setitem(FILES, path, content.encode())
        pins[0] = replace(pins[0], sha256=hashlib.sha256(content.encode()).hexdigest())
    monkeypatch.setattr(Model, "as_input", lambda self, *inputs: seen.extend(inputs) or as_input(self, *inputs))
    run = cli("heads", "--model", model, "--corpus", "bookcoref")
    assert {ids[0] for ids in seen} == {151643} and not any(151645 in ids for ids in seen)
    assert (run["model"]["reading"], run["anaphors"], run["corpus"]["labels"]) == (["start token 151643"], 2, "gold")
    with serving(dashboard, os.environ) as url, browser.new_page() as page:
        page.goto(f"{url}/?model=qwen&corpus=bookcoref")
        expect(page.locator(".heatmaplayer image")).to_be_attached(timeout=60_000)
        expect(page.get_by_text("qwen on bookcoref")).to_be_visible()
