"""Corpora, pairs and papers that are in memory. Each is checked, and then kept as a file that a job can read."""

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from linklens.corpora.cast import cast_of
from linklens.corpora.corpus_files import read_corpus_text
from linklens.corpora.formats import jsonl
from linklens.corpora.load import canonical_corpus
from linklens.corpora.localising import localise
from linklens.corpora.papers import scisumm_xml
from linklens.corpora.papers.paper import Sentence
from linklens.corpora.passage import Passage
from linklens.corpora.prompt_pairs import canonical_pairs, read_pairs
from linklens.corpora.unlabelled import read_unlabelled_text
from linklens.errors import LinklensError
from linklens.outputs import expanded
from linklens.store.uploads import save_upload
from linklens.warning import warn_once_each

# One word, the start of a path, or a line that ends as a file's name does.
_NAME = re.compile(r"[^\s|]*|(?:[~.]*[/\\]|[A-Z]:\\)[^\n|]*|[^\n|]*\w\.[A-Za-z]\w{1,6}")

Given = Any  # a name, a path, a text, a dictionary, a list of texts or dictionaries, or a data frame


def wrong_type(what: str, given: object, wanted: str) -> LinklensError:
    return LinklensError(f"{what} must be {wanted}, not {type(given).__name__}.")


def items_of(given: Given, what: str) -> list[str | Mapping[str, Any]]:
    """A frame gives its rows, without their missing cells."""
    if hasattr(given, "columns") and hasattr(given, "to_dict"):
        rows = given.astype(object).where(given.notna(), None).to_dict("records")
        given = [{name: cell for name, cell in row.items() if cell is not None} for row in rows]
    elif isinstance(given, str | Mapping):
        given = [given]
    if isinstance(given, bytes | set) or not isinstance(given, Iterable):
        raise wrong_type(what, given, "a name, a path, text, dictionaries or a data frame")
    items = list(given)
    for number, item in enumerate(items, start=1):
        if not isinstance(item, str | Mapping):
            raise wrong_type(f"{what}, item {number},", item, "text or a dictionary")
    if not items:
        raise LinklensError(f"{what} is empty.")
    return items


def _json_line(row: Mapping[str, Any], where: str) -> str:
    def plain(value: Any) -> Any:
        return value.tolist() if hasattr(value, "tolist") else str(value)

    try:
        return json.dumps(dict(row), default=plain) + "\n"
    except (TypeError, ValueError) as error:
        raise LinklensError(f"{where} cannot be read as a JSON row: {error}.") from error


def is_a_name(given: Given) -> bool:
    """Of a file or of something built in, and not a text. A mistyped path should be reported as one."""
    if not isinstance(given, str):
        return isinstance(given, os.PathLike)
    return bool(_NAME.fullmatch(given)) or os.path.exists(given)  # noqa: PTH110


def corpus_name(corpus: Given, what: str = "corpus") -> str:
    if is_a_name(corpus):
        return canonical_corpus(corpus)
    lines = []
    for number, item in enumerate(items_of(corpus, f"The {what}"), start=1):
        text = item if isinstance(item, str) else _json_line(item, f"item {number}")
        passages = read_corpus_text(text, f"item {number}", warnings := list[str]())
        is_json = jsonl.recognises(text)  # kept as it is, with its words and any predicted clusters
        lines.append(
            text + "\n" * isinstance(item, str) if is_json else jsonl.write(localise(passages, None, warnings))
        )
        warn_once_each([] if is_json else warnings)
    return _kept("in-memory.jsonl", "".join(lines))


def unlabelled_name(given: Given) -> str:
    # Some languages have no spaces, and an empty name would be the working folder.
    is_text = isinstance(given, str) and (not given or given.endswith(("。", "！", "？", "」")))
    if isinstance(given, str | os.PathLike) and not is_text and is_a_name(given):
        return canonical_corpus(os.fspath(given))
    passages: list[Passage] = []
    warnings: list[str] = []
    for number, item in enumerate(items_of(given, "The text"), start=1):
        where = f"item {number}"
        passages += read_unlabelled_text(item if isinstance(item, str) else _json_line(item, where), where, warnings)
    warn_once_each(warnings)
    return _kept("in-memory.jsonl", jsonl.write(passages))


def cast_file(given: str | Path | Mapping[str, Sequence[str]] | None) -> Path | None:
    if given is None or isinstance(given, str | os.PathLike):
        return expanded(given) if given is not None else None
    if not isinstance(given, Mapping):
        raise wrong_type("The cast", given, "a file, or a dictionary from each name to its aliases")
    people = cast_of(given, "The cast").people
    return Path(_kept("cast.json", json.dumps({name: aliases for name, *aliases in people})))


def _kept(name: str, text: str) -> str:
    return str(save_upload(name, re.sub("[\ud800-\udfff]", "\ufffd", text).encode()))


def _text_of(item: str | Mapping[str, Any], where: str, *keys: str) -> str:
    text = item if isinstance(item, str) else next((item[key] for key in keys if key in item), None)
    if not isinstance(text, str):
        raise LinklensError(f"{where} needs {' or '.join(map(repr, keys))}, a string.")
    return text


def citance_texts(citances: Given) -> tuple[str, ...]:
    if isinstance(citances, list | tuple) and not citances:
        return ()
    items = enumerate(items_of(citances, "The citances"), start=1)
    return tuple(_text_of(item, f"Citance {number}", "citance", "text") for number, item in items)


def paper_path(paper: Given, name: str = "paper") -> Path:
    """A text is read as a file of it would be. Sentences that are given one by one are never split or joined."""
    if isinstance(paper, Mapping):
        paper = paper["sentences"] if "sentences" in paper else _whole_text(paper, name)
    elif isinstance(paper, str | os.PathLike) and (is_a_name(paper) or not re.search(r"[.?!\n]", str(paper))):
        return Path(paper)
    if isinstance(paper, str):
        return Path(_kept(f"{name}.txt", paper))
    sentences = []
    for place, item in enumerate(items_of(paper, f"The {name}")):
        where = f"The {name}, item {place + 1},"
        row = {} if isinstance(item, str) else item
        if not str(sid := row.get("sid", place)).isdecimal():
            raise LinklensError(f"{where} has the sid {str(sid)[:20]!r}, which is not a whole number.")
        sentences.append(Sentence(int(sid), _text_of(item, where, "text", "sentence"), str(row.get("section", ""))))
    return Path(_kept(f"{name}.xml", scisumm_xml.write(sentences)))


def _whole_text(paper: Mapping[str, Any], name: str) -> str:
    text = _text_of(paper, f"The {name}, as a dictionary with no 'sentences',", "text")
    abstract = paper.get("abstract") and f"Abstract\n\n{paper['abstract']}"
    return "\n\n".join(str(part) for part in (paper.get("title"), abstract, text) if part)


def pairs_name(pairs: Given) -> str:
    if isinstance(pairs, str | Path):
        return canonical_pairs(pairs)
    rows = items_of(pairs, "The pairs")
    if any(isinstance(row, str) for row in rows):
        raise wrong_type("Each pair", "", "a dictionary")
    text = "".join(_json_line(row, "A pair") for row in rows if isinstance(row, Mapping))
    read_pairs(text, "The pairs")
    return _kept("in-memory-pairs.jsonl", text)


def model_and_revision(model: object, tokenizer: object, revision: str | None) -> tuple[str, str | None]:
    """How a request names the model. A loaded one's revision is a hash of it as it is now."""
    if isinstance(model, str | os.PathLike):
        if tokenizer is not None:
            raise LinklensError("tokenizer= goes with a loaded model. An id or a folder brings its own.")
        return os.fspath(model), revision
    if not callable(model):
        raise wrong_type("The model", model, "a Hugging Face id, a folder or a loaded model")
    if revision:
        raise LinklensError("revision= picks a checkpoint on the hub, and this model is loaded already.")
    from linklens.attention.borrowed import borrow

    ref = borrow(model, tokenizer)
    return ref.name, ref.revision
