"""Getting text: a public corpus, a run's own passages, or the user's."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from linklens import settings
from linklens.corpora.load import PUBLIC, load_corpus
from linklens.corpora.passage import Passage, make_passage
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


def own_passage(text: str, mentions: Sequence[Sequence[int]]) -> Passage:
    """A text that is labelled in the dashboard."""
    clusters: dict[Hashable, list[tuple[int, int]]] = {}
    for start, end, entity in mentions:
        clusters.setdefault(entity, []).append((start, end))
    return make_passage("your-text", text, clusters, where="Your text", warnings=[])


@dataclass(frozen=True, kw_only=True)
class FetchRequest(Request[None]):
    names: Annotated[tuple[str, ...], Flag(f"{', '.join(PUBLIC)} or scisumm.", positional=True)]

    def perform(self) -> dict[str, list[Path]]:
        return {name: downloading.fetch(name.lower()) for name in self.names}
