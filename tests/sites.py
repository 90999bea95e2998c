"""Reading a published site without a browser."""

import base64
import json
import zlib

import lxml.html

from helpers import HOSTILE


def data(file):
    return json.loads(zlib.decompress(base64.b64decode(file.read_text().split('"')[1])))


def everything(site):
    """All that Linklens wrote there, with the data unpacked."""
    unpacked = [json.dumps(data(file), ensure_ascii=False) for file in site.glob("data/*/*.js")]
    plain = [file.read_text() for file in site.iterdir() if file.is_file() and file.name != "plotly.min.js"]
    return "\n".join([*unpacked, *plain])


def tree(file):
    return lxml.html.fromstring(file.read_text())


def answer(file):
    return tree(file).xpath("string(//*[@data-answer])")


def hostile_corpus(folder):
    """Two passages with markup in their ids, books, text, mentions and conditions."""
    rows = []
    for number, name in enumerate(("Ada", "Eve")):
        text = f"{HOSTILE} met {name} {{name}}. Then it saw her, and she left it."
        spans = [[text.rindex(word), text.rindex(word) + len(word)] for word in (HOSTILE, name, "her", "she", "it")]
        clusters = [[spans[0], spans[4]], spans[1:4]]
        conditions = {HOSTILE: f"{HOSTILE}{number}"}
        rows.append({"doc_key": f"{HOSTILE}&#{number}", "text": text, "clusters": clusters, "conditions": conditions})
    path = folder / "<b>mine & $x$.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    return path
