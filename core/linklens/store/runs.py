"""A run: one model's scores on one corpus, with where they came from. A folder under runs/."""

import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from importlib.metadata import version
from itertools import compress
from pathlib import Path
from typing import Any

from linklens import settings
from linklens.arrays import Arrays, Floats
from linklens.coreference.baselines import BASELINES
from linklens.coreference.links import Head
from linklens.coreference.metrics import COUNTS
from linklens.coreference.scores import Scores
from linklens.coreference.statistics import rank_systems
from linklens.corpora.load import LABELS, PUBLIC, load_corpus
from linklens.corpora.passage import Mention, Passage
from linklens.errors import DamagedFileError, LinklensError, log
from linklens.files import COMPRESSED, Stamp, pack, stamp, unpack, unwritable, write_atomically
from linklens.models import ModelRef
from linklens.store.links import LinkStore
from linklens.version import __version__

SCORES_FILE = "scores.npz"
PASSAGES_FILE = "passages.npz"
KEY = "[0-9a-f]{20}"
_FIELDS = {
    "model": ("name", "revision", "family", "layers", "heads"),
    "corpus": ("name", "key", "labels"),
    "options": ("dtype", "limit", "filter", "shard"),
    "provenance": ("linklens", "created"),
}
_PASSAGE_FIELDS = ("id", "book", "document", "start", "end", "key", "input_key", "tokens", "anaphors")


def provenance(*libraries: str) -> dict[str, str]:
    made = {"linklens": __version__, "created": datetime.now(UTC).isoformat(timespec="seconds")}
    return made | {library: version(library) for library in libraries}


def short_name(name: str) -> str:
    return re.split(r"[/\\]", name)[-1]


@dataclass(frozen=True, eq=False)
class Run:
    folder: Path
    meta: dict[str, Any]

    @property
    def key(self) -> str:
        return self.folder.name

    @property
    def shipped(self) -> bool:
        return self.folder.parents[1] == settings.shipped_dir()

    @property
    def model(self) -> ModelRef:
        return ModelRef(self.meta["model"]["name"], self.meta["model"]["revision"])

    @property
    def corpus(self) -> str:
        return self.meta["corpus"]["name"]

    @property
    def labels(self) -> str:
        return LABELS[self.meta["corpus"]["labels"]]

    @property
    def options(self) -> dict[str, Any]:
        return self.meta["options"]

    @property
    def shape(self) -> tuple[int, int]:
        return self.meta["model"]["layers"], self.meta["model"]["heads"]

    @property
    def link_store(self) -> LinkStore:
        return LinkStore(self.meta["links"])

    @cached_property
    def heads(self) -> list[Head]:
        return [Head(layer, head) for layer in range(self.shape[0]) for head in range(self.shape[1])]

    def index(self, system: Head | str) -> int:
        """Where a head or a baseline is on the systems axis of the scores."""
        if isinstance(system, str):
            return len(self.heads) + BASELINES.index(system)
        return system.layer * self.shape[1] + system.head

    def column(self, field: str) -> list[Any]:
        """One fact about every passage."""
        return [passage[field] for passage in self.meta["passages"]]

    def passages_holding(self, heads: Sequence[Head]) -> list[str]:
        """The ids of the passages on which these heads can be drawn with no model."""
        return list(compress(self.column("id"), self.link_store.holding(heads, self.column("input_key"))))

    def passage_index(self, passage: str | int | None) -> int:
        """By id or by number; the first if none is given."""
        ids = self.column("id")
        if passage in ids:
            return ids.index(passage)
        if passage is None or (isinstance(passage, int) and 0 <= passage < len(ids)):
            return passage or 0
        raise LinklensError(f"{self.title} has no passage {passage!r}. Its {len(ids)} passages start with {ids[0]!r}.")

    @property
    def title(self) -> str:
        return f"{short_name(self.model.name)} on {short_name(self.corpus)}"

    @property
    def caption(self) -> str:
        """What an export says of its source."""
        options = ", ".join(f"{name} {value}" for name, value in self.options.items() if value is not None)
        return (
            f"{short_name(self.model.name) if self.model.is_folder else self.model.name} @ {self.model.revision[:14]}; "
            f"{short_name(self.corpus)}, {len(self.meta['passages'])} passages ({self.labels}); {options}; "
            f"Linklens {self.meta['provenance']['linklens']}, run {self.key}"
        )

    @cached_property
    def scores(self) -> Scores:
        return check_scores(self, unpack(self.folder / SCORES_FILE)[1])

    @cached_property
    def head_counts(self) -> Floats:
        return self.scores.counts_in("all")[:, :, : len(self.heads)]

    @cached_property
    def ranked_heads(self) -> list[Head]:
        return [self.heads[index] for index in rank_systems(self.head_counts)]

    def passages(self, *, download: bool = False) -> list[Passage]:
        """The text and labels. A public corpus is read from the data folder; any other was stored with the run."""
        if self.corpus not in PUBLIC:
            return read_passages(self, unpack(self.folder / PASSAGES_FILE)[0])
        documents = {document.id: document for document in load_corpus(self.corpus, download=download).passages}
        passages = []
        for listed in self.meta["passages"]:
            document = documents.get(listed["document"])
            passage = document and document.cut(listed["start"], listed["end"], listed["id"])
            if not passage or passage.key != listed["key"]:
                raise LinklensError(
                    f"The passage {listed['id']} in {settings.data_dir()} is not the one this run scored. "
                    f"Restore the corpus with `linklens fetch {self.corpus}`, or scan it again."
                )
            passages.append(passage)
        return passages

    def attachment_paths(self, pattern: str) -> list[Path]:
        """Later results on this run. A shipped run's may be the user's own."""
        roots = reversed(settings.result_roots())
        found = {path.name: path for root in roots for path in (root / "runs" / self.key).glob(f"{pattern}.npz")}
        return sorted(found.values())

    def attachments(self, pattern: str) -> Iterator[tuple[dict[str, Any], Arrays]]:
        for path in self.attachment_paths(pattern):
            try:
                yield _unpack_once(path, stamp(path))
            except DamagedFileError as error:
                log.warning(f"{error} It will be computed again.")

    def attach(self, name: str, meta: Mapping[str, Any], arrays: Arrays) -> None:
        write_atomically(settings.cache_dir() / "runs" / self.key / f"{name}.npz", pack(meta, arrays, COMPRESSED))


def check_meta(meta: dict[str, Any], name: object) -> dict[str, Any]:
    """Runs can come from other people, and their keys become file names."""
    try:
        whole = all(field in meta[part] for part, fields in _FIELDS.items() for field in fields)
        whole &= all(field in passage for passage in meta["passages"] for field in _PASSAGE_FIELDS)
        whole &= (
            meta["corpus"]["labels"] in LABELS
            and {"dropped", "notes", "scoring"} <= meta.keys()
            and bool(meta["passages"])
        )
        whole &= all(
            isinstance(x, str) for x in (meta["model"]["name"], meta["model"]["revision"], meta["corpus"]["name"])
        )
        whole &= isinstance(meta["dropped"], dict) and all(isinstance(note, str) for note in meta["notes"])
        whole &= all(isinstance(p["id"], str) and isinstance(p["anaphors"], int) for p in meta["passages"])
        whole &= meta["options"]["dtype"] in settings.DTYPES
        keys = [meta["links"], *(passage["input_key"] for passage in meta["passages"])]
        if whole and all(re.fullmatch(KEY, key) for key in keys):
            return meta
    except (KeyError, TypeError):
        pass
    raise DamagedFileError(f"{name} is damaged (its description is incomplete).")


def check_scores(run: Run, arrays: Arrays) -> Scores:
    try:
        scores = Scores(**arrays)
        if scores.counts.shape == (
            len(COUNTS),
            len(run.meta["passages"]),
            run.shape[0] * run.shape[1] + len(BASELINES),
        ):
            return scores
    except TypeError:
        pass
    raise DamagedFileError(f"{run.folder / SCORES_FILE} is damaged (its arrays do not fit its description).")


def read_passages(run: Run, stored: dict[str, Any]) -> list[Passage]:
    try:
        passages = [
            Passage(
                id=record["id"],
                text=record["text"],
                mentions=tuple(Mention(*mention) for mention in record["mentions"]),
                book=record["book"],
                sentence_starts=tuple(record["sentence_starts"]),
                entity_names={int(entity): name for entity, name in record["entity_names"].items()},
            )
            for record in stored["passages"]
        ]
        if [passage.key for passage in passages] == run.column("key"):
            return passages
    except (KeyError, TypeError, ValueError, AttributeError):
        pass
    raise DamagedFileError(f"{run.folder / PASSAGES_FILE} is damaged (it does not hold the passages that were scored).")


def save_run(key: str, meta: dict[str, Any], scores: Scores, passages: Sequence[Passage]) -> Run:
    folder = settings.cache_dir() / "runs" / key
    if meta["corpus"]["name"] not in PUBLIC:
        fields = ("id", "text", "mentions", "book", "sentence_starts", "entity_names")
        records = [{field: getattr(passage, field) for field in fields} for passage in passages]
        write_atomically(folder / PASSAGES_FILE, pack({"passages": records}, {}))
    # Written last: a run exists once this file does.
    write_atomically(folder / SCORES_FILE, pack(meta, vars(scores), COMPRESSED))
    return Run(folder, meta)


@lru_cache(maxsize=256)
def _unpack_once(path: Path, _stamp: Stamp) -> tuple[dict[str, Any], Arrays]:
    return unpack(path)


@lru_cache(maxsize=256)
def _open_run(path: Path, _stamp: Stamp) -> Run:
    return Run(path.parent, check_meta(unpack(path, only=[])[0], path))


def list_runs() -> list[Run]:
    """The user's runs, then the shipped ones that they do not replace."""
    runs: dict[str, Run] = {}
    for root in settings.result_roots():
        for path in sorted(root.glob(f"runs/*/{SCORES_FILE}")):
            try:
                runs.setdefault(path.parent.name, _open_run(path, stamp(path)))
            except (LinklensError, OSError) as error:
                log.warning(f"{error} That run is left out until it is scanned again.")
    return list(runs.values())


def get_run(key: str) -> Run:
    matches = [run for run in list_runs() if key and run.key.startswith(key.lower())]
    if len(matches) != 1:
        raise LinklensError(
            f"{len(matches) or 'No'} runs have an id that starts with {key!r}. See `linklens runs list`."
        )
    return matches[0]


def delete_run(run: Run) -> None:
    """Its links go too, except those that another run uses."""
    if run.shipped:
        raise LinklensError(f"{run.title} is shipped with Linklens and cannot be deleted.")
    others = [other for other in list_runs() if other.key != run.key and other.link_store == run.link_store]
    used = {key for other in others for key in other.column("input_key")}
    try:
        (run.folder / SCORES_FILE).unlink()
        for folder in [run.folder, *settings.cache_dir().glob(f"parts/{run.key}-*")]:
            shutil.rmtree(folder)
        for key in set(run.column("input_key")) - used:
            run.link_store.delete(key)
    except OSError as error:
        raise unwritable(run.folder, error) from error
