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
    records = [StoredPassage.model_validate(passage, from_attributes=True) for passage in passages]
    return _LAYOUT.write(StoredPassages(passages=records), {})


def _as_passage(record: StoredPassage) -> Passage:
    mentions = tuple(Mention(*mention) for mention in record.mentions)
    return Passage(mentions=mentions, **record.model_dump(exclude={"mentions"}))


def read_passages(source: Path | bytes, scored_keys: Sequence[str], name: str = "") -> list[Passage]:
    passages = [_as_passage(record) for record in _LAYOUT.read(source, name).meta.passages]
    if [passage.key for passage in passages] != list(scored_keys):
        raise DamagedFileError(f"{name or str(source)} is damaged (it does not hold the passages that were scored).")
    return passages
