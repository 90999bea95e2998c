"""Corpora, pairs and papers that are in memory. Each is checked, and then kept as a file that a job can read."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from linklens.corpora import jsonl
from linklens.corpora.load import canonical_corpus, read_corpus_text, report
from linklens.corpora.passage import Passage
from linklens.corpora.prompt_pairs import canonical_pairs, read_pairs
from linklens.errors import LinklensError
from linklens.store.uploads import save_upload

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


def corpus_name(corpus: Given) -> str:
    if is_a_name(corpus):
        return canonical_corpus(corpus)
    passages, warnings = list[Passage](), list[str]()
    for number, item in enumerate(items_of(corpus, "The corpus"), start=1):
        where = f"item {number}"
        passages += read_corpus_text(item if isinstance(item, str) else _json_line(item, where), where, warnings)
    report(warnings)
    return str(save_upload("in-memory.jsonl", jsonl.write(passages).encode()))


def pairs_name(pairs: Given) -> str:
    if isinstance(pairs, str | Path):
        return canonical_pairs(pairs)
    rows = items_of(pairs, "The pairs")
    if any(isinstance(row, str) for row in rows):
        raise wrong_type("Each pair", "", "a dictionary")
    text = "".join(_json_line(row, "A pair") for row in rows if isinstance(row, Mapping))
    read_pairs(text, "The pairs")
    return str(save_upload("in-memory-pairs.jsonl", text.encode()))


def model_name(model: object) -> str:
    if not isinstance(model, str | os.PathLike):
        raise wrong_type("The model", model, "a Hugging Face id or a folder")
    return os.fspath(model)
