"""Getting text: a public corpus, a run's own passages, and likely mentions in a plain text."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from linklens import settings
from linklens.corpora.decoding import read_text
from linklens.corpora.load import PUBLIC, load_corpus
from linklens.corpora.passage import Passage
from linklens.corpora.proposals import MAX_TEXT_CHARACTERS, propose_mentions, warn_if_rough
from linklens.corpora.public import download as downloading
from linklens.errors import LinklensError
from linklens.store.passages import PASSAGES_FILE, read_passages
from linklens.store.runs import Run
from linklens.studies.requests import Flag, Request


def passages_of(run: Run, *, download: bool = False) -> list[Passage]:
    """The text and labels. A public corpus is read from the data folder; any other was stored with the run."""
    if run.corpus not in PUBLIC:
        return read_passages(run.folder / PASSAGES_FILE, run.passage_keys)
    documents = {document.id: document for document in load_corpus(run.corpus, download=download).passages}
    passages = []
    for listed in run.meta.passages:
        document = documents.get(listed.document)
        passage = document and document.cut(listed.start, listed.end, listed.id)
        if not passage or passage.key != listed.key:
            raise LinklensError(
                f"The passage {listed.id} in {settings.data_dir()} is not the one this run scored. "
                f"Restore the corpus with `linklens fetch {run.corpus}`, or scan it again."
            )
        passages.append(passage)
    return passages


def conditions_of(run: Run, needed: Iterable[str] = ()) -> list[Mapping[str, str]]:
    """For each passage. A condition that is a public corpus's label is not stored, and is read from the corpus."""
    stored: list[Mapping[str, str]] = [passage.conditions for passage in run.meta.passages]
    if run.corpus in PUBLIC and run.has_conditions and set(needed).difference(*stored):
        return [passage.conditions for passage in passages_of(run, download=True)]
    return stored


@dataclass(frozen=True, kw_only=True)
class FetchRequest(Request[None]):
    names: Annotated[tuple[str, ...], Flag(f"{', '.join(PUBLIC)} or scisumm.", positional=True)]

    def perform(self) -> dict[str, list[Path]]:
        return {name: downloading.fetch(name.lower()) for name in self.names}


@dataclass(frozen=True)
class Proposal:
    start: int
    end: int
    text: str


@dataclass(frozen=True, kw_only=True)
class MentionsRequest(Request[list[Proposal]]):
    file: Annotated[Path, Flag("A plain text.", positional=True)]

    def perform(self) -> list[Proposal]:
        text = read_text(self.file)
        if not text.strip():
            raise LinklensError("The text is empty.")
        if len(text) > MAX_TEXT_CHARACTERS:
            raise LinklensError(f"The text has {len(text):,} characters; the limit is {MAX_TEXT_CHARACTERS:,}.")
        warn_if_rough()
        return [Proposal(start, end, text[start:end]) for start, end in propose_mentions(text)]
