"""A run: one model's scores on one corpus, with where they came from. A folder under runs/."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from pathlib import Path

import numpy as np

from linklens import settings
from linklens.arrays import Arrays, Floats, Ints
from linklens.coreference.baselines import BASELINES, baselines_to_beat, usual_baseline
from linklens.coreference.head_scores import CORRELATIONS, HABITS, TALLIES, WEIGHT_BINS, Scores
from linklens.coreference.measures import MEASURES, USUAL_MEASURE
from linklens.coreference.metrics import COUNTS, LINK_COUNTS
from linklens.coreference.slices import SLICES, slice_in_words, slice_title, workable_slices
from linklens.coreference.statistics import rank_systems, sum_by_unit
from linklens.corpora.language import Language
from linklens.corpora.load import BUILT_IN, LABELS, PUBLIC, built_in_language
from linklens.corpora.passage import Passage
from linklens.errors import DamagedFileError, LinklensError, log
from linklens.files import COMPRESSED, pack, unpack, write_atomically
from linklens.head import Head
from linklens.models import ModelRef, short_name
from linklens.store.layout import Layout
from linklens.store.links import LinkStore
from linklens.store.passages import PASSAGES_FILE, pack_passages
from linklens.store.schema import RunMeta, ScanOptions
from linklens.store.shelf import Shelf

SCORES_FILE = "scores.npz"
SCORES_LAYOUT = Layout(
    RunMeta,
    axes={
        "counts": ("count", "passage", "system"),
        "slice_counts": ("link count", "slice", "passage", "system"),
        "habits": ("habit", "slice", "system"),
        "calibration": ("tally", "slice", "head", "weight"),
        "correlations": ("correlation", "head"),
        "hidden": ("layer",),
    },
    labels={
        "count": COUNTS,
        "link count": LINK_COUNTS,
        "tally": TALLIES,
        "slice": tuple(SLICES),
        "system": tuple(BASELINES),
        "habit": HABITS,
        "correlation": CORRELATIONS,
        "weight": WEIGHT_BINS,
    },
)


def scores_layout(meta: RunMeta) -> Layout[RunMeta]:
    """With the corpus's own slices."""
    return replace(SCORES_LAYOUT, labels={**SCORES_LAYOUT.labels, "slice": (*SLICES, *meta.corpus.own_slices)})


@dataclass(frozen=True, eq=False)
class Run:
    folder: Path
    meta: RunMeta
    # By axis, what Linklens has gained since the run was made.
    lacks: dict[str, list[str]] = field(default_factory=dict)
    completed: Scores | None = None  # in place of the stored scores, once slices have been added

    @property
    def key(self) -> str:
        return self.folder.name

    @property
    def shipped(self) -> bool:
        return self.folder.parents[1] == settings.shipped_dir()

    @property
    def model(self) -> ModelRef:
        return self.meta.model.ref

    @property
    def corpus(self) -> str:
        return self.meta.corpus.name

    @property
    def labels(self) -> str:
        return LABELS[self.meta.corpus.labels]

    @property
    def language(self) -> Language:
        return self.meta.corpus.language or (built_in_language(self.corpus) if self.corpus in BUILT_IN else Language())

    @property
    def options(self) -> ScanOptions:
        return self.meta.options

    @property
    def shape(self) -> tuple[int, int]:
        return self.meta.model.shape

    @property
    def link_store(self) -> LinkStore:
        return LinkStore(self.meta.links)

    @cached_property
    def heads(self) -> list[Head]:
        return self.meta.model.every_head

    @cached_property
    def ids(self) -> list[str]:
        return [passage.id for passage in self.meta.passages]

    @cached_property
    def books(self) -> list[str]:
        return [passage.book for passage in self.meta.passages]

    @cached_property
    def passage_keys(self) -> list[str]:
        return [passage.key for passage in self.meta.passages]

    @cached_property
    def input_keys(self) -> list[str]:
        return [passage.input_key for passage in self.meta.passages]

    @cached_property
    def has_conditions(self) -> bool:
        return any(passage.conditions or passage.pair for passage in self.meta.passages)

    @cached_property
    def units(self) -> Ints:
        """For each passage, what is resampled with it: its pair, or else itself."""
        numbers: dict[str | int, int] = {}
        return np.array([numbers.setdefault(one.pair or n, len(numbers)) for n, one in enumerate(self.meta.passages)])

    def by_unit(self, counts: Floats) -> Floats:
        """With the passages of the second axis summed by pair."""
        return sum_by_unit(counts, self.units) if self.has_conditions else counts

    @property
    def anaphors(self) -> int:
        return sum(passage.anaphors for passage in self.meta.passages)

    @property
    def every_slice(self) -> list[str]:
        """Those that can be worked out for its corpus, whether or not it has their scores."""
        return [*workable_slices(self.language), *self.meta.corpus.own_slices]

    def slice_title(self, name: str) -> str:
        return slice_title(name, self.language)

    def slice_in_words(self, name: str) -> str:
        return slice_in_words(name, self.language)

    @property
    def slices(self) -> list[str]:
        """Like `baselines` and `measures`, those that this run has."""
        return [name for name in self.every_slice if name not in self.lacks.get("slice", ())]

    @cached_property
    def filled_slices(self) -> list[str]:
        """Those that hold an anaphor."""
        anaphors = self.scores.slice_counts[LINK_COUNTS.index("anaphors"), :, :, 0].sum(axis=1).tolist()
        return [name for name in self.slices if anaphors[self.scores.place_of(name)]]

    @property
    def baselines(self) -> list[str]:
        """Those that a winner must beat."""
        return [name for name in baselines_to_beat(self.language) if name not in self.lacks.get("system", ())]

    @property
    def usual_baseline(self) -> str:
        return usual_baseline(self.language)

    def in_place_of(self, baseline: str) -> str:
        """Outside English the rules are no baseline."""
        return self.usual_baseline if baseline == "rules" else baseline

    @property
    def measures(self) -> list[str]:
        absent = {*self.lacks.get("count", ()), *self.lacks.get("correlation", ())}
        return [name for name, measure in MEASURES.items() if absent.isdisjoint(measure.needs)]

    @property
    def gaps(self) -> str:
        """A sentence on what the run lacks, or nothing."""
        missing = [
            *(f"the slice {name}" for name in self.lacks.get("slice", ())),
            *(f"the measure {name}" for name in MEASURES if name not in self.measures),
            *(f"the baseline {name}" for name in baselines_to_beat(self.language) if name not in self.baselines),
            *(f"the habit {name}" for name in self.lacks.get("habit", ())),
        ]
        said = f"This run was made before Linklens had {', '.join(missing)}. To add that, scan again with --force."
        return said if missing else ""

    @property
    def notes(self) -> list[str]:
        """A slice that is lacking, or a baseline that no winner must beat, is added when it is asked for."""
        is_whole = self.lacks.keys() <= {"slice", "system"} and self.baselines == baselines_to_beat(self.language)
        return self.meta.notes if is_whole else [self.gaps, *self.meta.notes]

    def index(self, system: Head | str) -> int:
        """Where a head or a baseline is on the systems axis of the scores."""
        if isinstance(system, str):
            return len(self.heads) + list(BASELINES).index(system)
        return system.layer * self.shape[1] + system.head

    def passages_holding(self, heads: Sequence[Head]) -> list[str]:
        """The ids of the passages on which these heads can be drawn with no model."""
        return list(compress(self.ids, self.link_store.holding(heads, self.input_keys)))

    def passage_index(self, passage: str | int | None) -> int:
        """By id or by number; the first if none is given."""
        ids = self.ids
        if isinstance(passage, str) and passage in ids:
            return ids.index(passage)
        if passage is None or (isinstance(passage, int) and 0 <= passage < len(ids)):
            return passage or 0
        raise LinklensError(f"{self.title} has no passage {passage!r}. Its {len(ids)} passages start with {ids[0]!r}.")

    @property
    def title(self) -> str:
        return f"{self.model_title} on {short_name(self.corpus)}"

    @property
    def model_title(self) -> str:
        return self.meta.model.title

    @property
    def step(self) -> int | None:
        """How far into training the checkpoint is, if its revision is named as Pythia's and OLMo's are."""
        found = re.search(r"(?<![a-z])step[-_]?([0-9]{1,12})", self.meta.model.revision_name or "", re.IGNORECASE)
        return int(found[1]) if found else None

    @property
    def training(self) -> float:
        """For finding the most trained: its step, or infinity for a revision that names none."""
        return np.inf if self.step is None else self.step

    @property
    def model_caption(self) -> str:
        return self.meta.model.caption

    @property
    def caption(self) -> str:
        """What an export says of its source."""
        options = ", ".join(f"{name} {value}" for name, value in self.options if value is not None)
        language = f" in {self.language.name}" * (not self.language.is_english)
        return (
            f"{self.model_caption}; {short_name(self.corpus)}, {len(self.ids)} passages{language} ({self.labels}); "
            f"{options}; "
            f"Linklens {self.meta.provenance.linklens}, run {self.key}"
        )

    @cached_property
    def scores(self) -> Scores:
        return self.completed or self.checked_scores(scores_layout(self.meta).read(self.folder / SCORES_FILE).arrays)

    def checked_scores(self, arrays: Arrays) -> Scores:
        heads = self.shape[0] * self.shape[1]
        sizes = {"passage": len(self.ids), "layer": self.shape[0], "head": heads, "system": heads + len(BASELINES)}
        scores_layout(self.meta).check_sizes(arrays, self.folder / SCORES_FILE, **sizes)
        return Scores(**arrays, own_slices=tuple(self.meta.corpus.own_slices))

    @cached_property
    def head_counts(self) -> Floats:
        return self.scores.counts_in("all")[:, :, : len(self.heads)]

    @cached_property
    def ranked_heads(self) -> list[Head]:
        return self.ranked_by(USUAL_MEASURE)

    def ranked_by(self, measure: str) -> list[Head]:
        return [self.heads[index] for index in rank_systems(self.head_counts, measure)]


def save_run(key: str, meta: RunMeta, scores: Scores, passages: Sequence[Passage]) -> Run:
    folder = RunShelf().own_path(key).parent
    if meta.corpus.name not in PUBLIC:
        write_atomically(folder / PASSAGES_FILE, pack_passages(passages))
    # Written last: a run exists once this file does.
    RunShelf().write(key, scores_layout(meta).write(meta, scores.arrays))
    return Run(folder, meta)


def with_revision_name(run: Run, name: str | None) -> Run:
    """A run that was scanned by its commit takes the name that it is now asked for by."""
    if name is None or run.meta.model.revision_name or run.shipped:
        return run
    meta = run.meta.model_copy(update={"model": run.meta.model.model_copy(update={"revision_name": name})})
    header, arrays = unpack(run.folder / SCORES_FILE)
    header["model"]["revision_name"] = name
    with suppress(LinklensError):  # a cache that cannot be written can still be read
        RunShelf().write(run.key, pack(header, arrays, COMPRESSED))
    return Run(run.folder, meta, run.lacks)


@dataclass(frozen=True)
class RunShelf(Shelf[Run]):
    if_unreadable = "That run is left out until it is scanned again."

    def place(self, key: str) -> str:
        return f"runs/{key}/{SCORES_FILE}"

    def roots(self) -> list[Path]:
        return settings.run_roots()

    def read(self, path: Path) -> Run:
        meta, _, lacks = SCORES_LAYOUT.read(path, header_only=True)
        return Run(path.parent, meta, lacks)


def list_runs() -> list[Run]:
    """The user's runs, then the shipped ones that they do not replace."""
    return RunShelf().all()


def with_scores(runs: Iterable[Run]) -> Iterator[Run]:
    """Listing reads only a run's header. One whose scores then turn out to be damaged is named and passed over."""
    for run in runs:
        try:
            if run.scores:
                yield run
        except DamagedFileError as error:
            log.warning(f"{error} So {run.title} is left out until it is scanned again.")


def get_run(key: str) -> Run:
    matches = [run for run in list_runs() if key and run.key.startswith(key.lower())]
    if len(matches) != 1:
        raise LinklensError(
            f"{len(matches) or 'No'} runs have an id that starts with {key!r}. See `linklens runs list`."
        )
    return matches[0]
