"""The text and labels that are kept with a run, unless its corpus is a public one."""

from collections.abc import Sequence
from pathlib import Path

from linklens.corpora.passage import Mention, Passage
from linklens.errors import DamagedFileError
from linklens.store.layout import Layout
from linklens.store.schema import StoredPassage, StoredPassages

PASSAGES_FILE = "passages.npz"
_LAYOUT = Layout(StoredPassages, axes={})


def pack_passages(passages: Sequence[Passage]) -> bytes:
    return _LAYOUT.write(StoredPassages(passages=list(map(_as_record, passages))), {})


def _as_record(passage: Passage) -> StoredPassage:
    by_span = {"labels": list(passage.labels.items()), "kinds": list(passage.kinds.items())}
    return StoredPassage.model_validate(vars(passage) | by_span)


def _as_passage(record: StoredPassage) -> Passage:
    mentions = tuple(Mention(*mention) for mention in record.mentions)
    as_stored = {name: value for name, value in record if name not in ("mentions", "labels", "kinds")}
    return Passage(mentions=mentions, labels=dict(record.labels), kinds=dict(record.kinds), **as_stored)


def read_passages(source: Path | bytes, scored_keys: Sequence[str], name: str = "") -> list[Passage]:
    passages = [_as_passage(record) for record in _LAYOUT.read(source, name).meta.passages]
    if [passage.key for passage in passages] != list(scored_keys):
        raise DamagedFileError(f"{name or str(source)} is damaged (it does not hold the passages that were scored).")
    return passages
