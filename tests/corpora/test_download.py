import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from helpers import clusters
from linklens.corpora import download
from linklens.corpora.load import load_corpus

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
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(server.spoil(body) if "texts" in self.path else body)

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.asked, server.spoil = [], lambda body: body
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
    ("spoil", "cause"), [(lambda body: body[:20], "IncompleteRead"), (bytes.upper, "checksum is wrong")]
)
def test_a_bad_download_leaves_nothing_behind_and_resumes(mirror, cli, no_corpora, spoil, cause):
    mirror.spoil = spoil
    assert cause in cli("fetch", "bookcoref", fails=True)
    assert [path.name for path in (no_corpora / "b").iterdir()] == ["gold.jsonl"]
    mirror.spoil = bytes
    cli("fetch", "bookcoref")
    assert mirror.asked == ["/b/gold.jsonl", "/b/texts.jsonl", "/b/texts.jsonl"]


def test_an_altered_file_is_named_and_restored(mirror, cli, no_corpora):
    cli("fetch", "bookcoref-predicted")
    (no_corpora / "b/texts.jsonl").write_text(json.dumps(TEXTS[0]))
    cli("inspect", "bookcoref-predicted")
    assert "differs from the published file" in cli.stderr
    cli("fetch", "bookcoref-predicted")
    assert (no_corpora / "b/texts.jsonl").read_bytes() == FILES["b/texts.jsonl"]


def test_with_no_network_it_says_which_file_goes_where(no_corpora, cli):
    assert f"save it as {no_corpora}/litbank/coref/conll/1023_bleak_house_brat.conll" in cli(
        "inspect", "litbank", fails=True
    )
    assert "Choose from" in cli("fetch", "nothing", fails=True)
