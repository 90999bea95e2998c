"""The citation experiment: every ranker on every set, leaving out the topic being scored."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated

import numpy as np

from linklens.arrays import Arrays, Floats
from linklens.citations import trec
from linklens.citations.catalogue import CHANCE, DEFAULT_ENCODER, RANKERS, THE_PAPERS_MODELS, ranker_class
from linklens.citations.ranker import Parts, Ranker, Trained
from linklens.citations.task import POOLED
from linklens.citations.xts import CUTOFFS, chance, first_hits, measures_of, order_of
from linklens.corpora.decoding import read_bytes
from linklens.corpora.papers.paper import Paper
from linklens.corpora.public.scisumm import SETS, Topic
from linklens.errors import LinklensError, chosen_names, log
from linklens.keys import digest
from linklens.models import ModelRef, canonical_name, resolve
from linklens.progress import track
from linklens.store.citations import Ranking, RankingShelf, pool
from linklens.store.locks import at_work
from linklens.store.schema import RankingMeta, provenance
from linklens.store.steps import Steps
from linklens.store.tasks import Task
from linklens.studies.citation_heads.reading import PaperReader
from linklens.studies.citations.data import CitationData, TaskFolder, describe_topic, remembering
from linklens.studies.citations.folds import FOLDS, Folds, size_complaint, training_topics
from linklens.studies.citations.shipped_weights import shipped_attention, shipped_fusion
from linklens.studies.models import check_dtype
from linklens.studies.requests import Device, Dtype, Flag, Force, Request

Results = dict[str, dict[str, Ranking]]  # by set, then by ranker

MIN_TRAINING_CITANCES = 100


@dataclass(frozen=True)
class Upload:
    """What became of a run file."""

    ranker: str
    sets: list[str]
    notes: list[str]  # on what it left unranked, and what it replaced


@dataclass(frozen=True)
class Evaluation:
    results: Results
    uploads: list[Upload]


@dataclass(frozen=True, kw_only=True)
class CitationsRequest(Request[list[Upload]]):
    sets: Annotated[str | None, Flag(f"{', '.join(SETS)}. Default: all.")] = None
    rankers: Annotated[str | None, Flag(f"{', '.join(RANKERS)}. Default: all that are stored or quick.")] = None
    run_files: Annotated[tuple[Path, ...], Flag("Your own scores as a TREC run file. Repeatable.", "--run")] = ()
    encoder: Annotated[str, Flag("The sentence encoder of embedding and fusion.")] = DEFAULT_ENCODER
    task: TaskFolder = None
    model: Annotated[str | None, Flag("The decoder of attention and fusion-attention. Default: as shipped.")] = None
    dtype: Dtype = None
    device: Device = None
    force: Force = False

    def perform(self) -> Evaluation:
        check_dtype(self.dtype)
        with at_work():
            return _Experiment(self).evaluate()

    def answer(self) -> list[Upload]:
        return self.perform().uploads


def _current_rankings(task: Task | None) -> list[Ranking]:
    """A user's own scores never go out of date."""
    found = ((one, RANKERS.get(one.meta.ranker)) for one in RankingShelf(task).all())
    return [one for one, entry in found if entry is None or one.meta.file or entry.method == one.meta.method]


def browse(task: Task | None = None) -> Results:
    """What is stored, with no computation: for each ranker, the user's latest result or else the shipped one."""
    results: Results = {name: {} for name in SETS}
    for ranking in sorted(_current_rankings(task), key=_place):
        results.setdefault(ranking.meta.set, {}).setdefault(ranking.name, ranking)
    return {name: found for name, found in results.items() if found}


def _place(ranking: Ranking) -> tuple[int, str]:
    return (list(RANKERS).index(ranking.meta.ranker) if ranking.meta.ranker in RANKERS else len(RANKERS), ranking.name)


def with_pooled(results: Results) -> Results:
    everywhere = [name for name in next(iter(results.values())) if all(name in found for found in results.values())]
    return results | {POOLED: {name: pool([found[name] for found in results.values()]) for name in everywhere}}


class _Experiment:
    """One request's work. The corpus is read, and a model pinned or loaded, only if something needs it."""

    def __init__(self, request: CitationsRequest) -> None:
        self._request = request
        self._data = CitationData(request.task)
        self._shelf = RankingShelf(self._data.task)
        self._stored = _current_rankings(self._data.task)
        self._sets = chosen_names(request.sets, self._data.sets, "set")
        self._remember = remembering(force=request.force)
        self._pinned: dict[str, ModelRef] = {}

    def evaluate(self) -> Evaluation:
        others = [one.name for one in self._stored if one.name not in RANKERS]
        names = chosen_names(self._request.rankers, [*RANKERS, *others], "ranker")
        names = names if self._request.rankers else list(filter(self._is_usual, names))
        if self._data.task:
            self._require_room(names)
            self._warn_if_seen(names)
        results: Results = {name: {} for name in self._sets}
        for name in names:
            for ranking in self._of_ranker(name):
                results[ranking.meta.set][name] = ranking
        uploads = []
        for path in self._request.run_files:
            scored, notes = self._of_run_file(path)
            uploads.append(Upload(scored[0].name, [one.meta.set for one in scored], notes))
            for set_name, found in results.items():
                found.pop(scored[0].name, None)
                found |= {one.name: one for one in scored if one.meta.set == set_name}
            for note in notes:
                log.warning(note)
        return Evaluation({name: found for name, found in results.items() if found}, uploads)

    def _require_room(self, names: list[str]) -> None:
        """Before any ranker is scored. What is stored still opens."""
        if complaint := size_complaint(self._data.topics):
            stored = [] if self._request.force else [one.meta.ranker for one in self._stored]
            for name in (name for name in names if name in RANKERS and name not in stored):
                if ranker_class(name).trains_on != "nothing":
                    raise LinklensError(
                        f"{self._request.task} has {complaint} for a ranker that learns, as {name} does. Split it, or "
                        "choose rankers that do not, as in --rankers bm25,embedding."
                    )

    @cached_property
    def _seen(self) -> list[str]:
        return [topic.id for topic in self._data.topics if shipped_fusion().has_seen(topic)]

    def _warn_if_seen(self, names: list[str]) -> None:
        if not (self._seen and (rankers := [name for name in names if name in shipped_fusion().weights])):
            return
        outcome = (
            "With no other topic to learn from they are used all the same, so these scores are not held out."
            if self._takes_shipped_weights(rankers[0])
            else "So they are not used: each topic is scored with weights from your other topics."
        )
        log.warning(
            f"The shipped weights of {', '.join(rankers)} were trained on {len(self._seen)} of this task's topics, "
            f"such as {self._seen[0]}. {outcome}"
        )

    def _is_usual(self, name: str) -> bool:
        """Unless it is asked for, a language model is not run, nor a model of the paper's trained on a user's set."""
        if name not in RANKERS or (RANKERS[name].reads_attention and self._request.model):
            return True
        if not (RANKERS[name].reads_attention or (self._data.task and name in THE_PAPERS_MODELS)):
            return True
        is_stored = any(one.name == name and self._data.fits(one.meta.data) for one in self._stored)
        return is_stored and not self._request.force and self._request.encoder == DEFAULT_ENCODER

    def _of_ranker(self, name: str) -> list[Ranking]:
        if name not in RANKERS:
            stored = [one for one in self._stored if one.name == name and self._data.fits(one.meta.data)]
            return [one for one in reversed(stored) if one.meta.set in self._sets]
        model = self._model_of(name)
        ranker = None
        folds = None
        rankings = []
        reader = self._reader_ref if RANKERS[name].reads_attention else None
        for set_name in self._sets:
            found = None if self._request.force else self._find(name, set_name, model, reader)
            if found is None:
                ranker = ranker or self._make(name, model)
                folds = folds or self._folds(ranker)
                found = self._compute(name, ranker, folds, set_name, reader)
            rankings.append(found)
        return rankings

    def _find(self, name: str, set_name: str, model: ModelRef | None, reader: ModelRef | None) -> Ranking | None:
        for one in self._stored:
            meta = one.meta
            is_same = (meta.ranker, meta.set, meta.encoder, meta.reader) == (name, set_name, model, reader)
            if is_same and self._data.fits(meta.data) and (not reader or self._request.dtype in (None, meta.dtype)):
                return one
        return None

    def _model_of(self, name: str) -> ModelRef | None:
        model = RANKERS[name].model
        if model is not None and model not in self._pinned:
            self._pinned[model] = self._pin(self._request.encoder if model == DEFAULT_ENCODER else model)
        return None if model is None else self._pinned[model]

    def _pin(self, model: str) -> ModelRef:
        """With no network, the revision of a stored result serves."""
        try:
            return resolve(model)
        except LinklensError:
            for ref in (ref for one in self._stored for ref in (one.meta.encoder, one.meta.reader)):
                if ref and ref.name == canonical_name(model):
                    return ref
            raise

    @cached_property
    def _reader_ref(self) -> ModelRef:
        asked = self._request.model
        return self._pin(asked) if asked else shipped_attention().reader

    @cached_property
    def _reader(self) -> PaperReader:
        reader = PaperReader(self._reader_ref, self._request.dtype, self._request.device)
        reader.read_all(self._data.scored)
        return reader

    def _make(self, name: str, model: ModelRef | None) -> Ranker:
        parts = Parts(model=model, remember=self._remember)
        if self._takes_shipped_weights(name):
            log.warning(f"With under {MIN_TRAINING_CITANCES} citances to learn from, {name} keeps its shipped weights.")
            parts = replace(parts, trained=Trained(shipped_fusion().weights[name]))
        if RANKERS[name].reads_attention:
            parts = replace(parts, reader=self._attention)
        ranker = ranker_class(name)(parts)
        if ranker.needs_fitting and not all(
            training_topics(ranker, one, self._data.topics) for one in self._data.scored
        ):
            raise LinklensError(f"{name} learns from other topics of the set than the one scored, and there are none.")
        return ranker

    def _attention(self, paper: Paper, citances: list[str]) -> Floats:
        return self._reader.remembered(paper, citances)

    def _takes_shipped_weights(self, name: str) -> bool:
        """On a small set of the user's own, unless those weights were trained on one of its papers."""
        if not self._data.task or name not in shipped_fusion().weights:
            return False
        sizes = [len(topic.citances) for topic in self._data.topics]
        return sum(sizes) - max(sizes) < MIN_TRAINING_CITANCES and not (self._seen and len(sizes) > 1)

    def _folds(self, ranker: Ranker) -> Folds | None:
        """None where one topic is left out at a time, which takes a time that grows with the square of their number."""
        is_large = self._data.task and len(self._data.topics) > FOLDS
        return Folds(ranker, self._data.topics) if is_large and ranker.needs_fitting else None

    def _compute(
        self, name: str, ranker: Ranker, folds: Folds | None, set_name: str, reader: ModelRef | None
    ) -> Ranking:
        topics = self._data.topics
        method = RANKERS[name].method
        dtype = reader and self._reader.model.dtype
        more = [*([vars(reader), dtype] if reader else []), *([self._data.task.folder.name] if self._data.task else [])]
        more += [f"{FOLDS} folds"] if folds else []
        key = digest(name, method, set_name, self._data.key, ranker.model and vars(ranker.model), *more)
        steps = Steps(f"citations-{key}", force=self._request.force)

        def judged(topic: Topic, seed: int) -> Arrays:
            if name == CHANCE:
                return by_chance(topic)
            return judge(topic, folds.scores(topic, seed) if folds else held_out_scores(ranker, topic, topics, seed))

        work = [(topic, seed) for seed in range(ranker.seeds) for topic in self._of_set(set_name)]
        by_topic = [
            steps.find_or_compute(f"{topic.key}-{seed}", partial(judged, topic, seed))
            for topic, seed in track(work, f"{name} on {set_name}", len(work))
        ]
        models = {"encoder": ranker.model, "reader": reader, "dtype": dtype}
        training = {"folds": str(FOLDS)} if folds else {}
        training |= {"shipped_weights_saw": str(len(self._seen))} if self._takes_shipped_weights(name) else {}
        return self._store(by_topic, set_name, training, key=key, ranker=name, method=method, **models)

    def _of_run_file(self, path: Path) -> tuple[list[Ranking], list[str]]:
        tag, scores = trec.read_run(path, self._data.topics)
        name = f"{tag} (yours)" if tag.lower() in RANKERS else tag.replace(",", ";")  # commas separate rankers
        source = {"file": path.name, "file_key": digest(hashlib.sha256(read_bytes(path)).hexdigest())}
        earlier = [one.meta for one in self._shelf.all() if one.meta.ranker == name]
        rankings = []
        notes = []
        for set_name in self._sets:
            scored = self._of_set(set_name)
            unranked = np.concatenate([~np.isfinite(scores[topic.id]).any(axis=1) for topic in scored])
            if unranked.all():
                continue
            if unranked.any():
                share = f"{unranked.sum()} of {set_name}'s {len(unranked)}"
                notes.append(f"{path.name}: {share} citances are not ranked and score 0.")
            by_topic = [judge(topic, scores[topic.id]) for topic in scored]
            key = digest("imported", name, set_name)
            rankings.append(self._store(by_topic, set_name, {}, key=key, ranker=name, encoder=None, **source))
        if not rankings:
            raise LinklensError(f"{path} ranks no citance of {', '.join(self._sets)}.")
        if replaced := sorted({meta.set for meta in earlier if meta.file_key != source["file_key"]}):
            self._shelf.delete_ranker(name, keeping_file=source["file_key"])
            notes.append(f"{path.name} replaces all the earlier scores of {name}, which covered {', '.join(replaced)}.")
        return rankings, notes

    def _of_set(self, set_name: str) -> list[Topic]:
        return [topic for topic in self._data.topics if topic.set == set_name]

    def _store(self, by_topic: list[Arrays], set_name: str, training: dict[str, str], **about: object) -> Ranking:
        """`by_topic` has each topic of the set, and then each again for every further seed."""
        scored = self._of_set(set_name)
        measures = np.concatenate([one["measures"] for one in by_topic]).astype(np.float32)
        picks = np.concatenate([one["picks"] for one in by_topic[: len(scored)]])
        about |= {"set": set_name, "data": self._data.key, "topics": [describe_topic(topic) for topic in scored]}
        about["task"] = self._data.task and self._data.task.name
        about["provenance"] = provenance("scikit-learn", "keras", "torch", "transformers", **training)
        meta = RankingMeta.model_validate(about)
        ranking = self._dated(Ranking(meta, measures.reshape(-1, len(picks), *measures.shape[1:]), picks))
        self._shelf.save(ranking)
        return ranking

    def _dated(self, ranking: Ranking) -> Ranking:
        """Rankers that are not built in take their colours in the order in which they first came."""
        if ranking.name in RANKERS:
            return ranking
        earlier = [one.first_scored for one in self._stored if one.name == ranking.name]
        first_scored = min(earlier, default=datetime.now(UTC).isoformat())
        dated = ranking.meta.provenance.model_copy(update={"first_scored": first_scored})
        return replace(ranking, meta=ranking.meta.model_copy(update={"provenance": dated}))


def held_out_scores(ranker: Ranker, topic: Topic, topics: Sequence[Topic], seed: int = 0) -> Floats:
    if ranker.needs_fitting:
        ranker.fit(training_topics(ranker, topic, topics), seed)
    return ranker.score(topic.paper, topic.queries)


def judge(topic: Topic, scores: Floats) -> Arrays:
    """A sentence scored -inf is not ranked at all."""
    picks = np.full((len(scores), max(CUTOFFS)), -1, dtype=np.int16)
    ranks = []
    for row, citance in enumerate(topic.citances):
        order = order_of(scores[row])[: np.isfinite(scores[row]).sum()]
        picks[row, : len(order)] = order[: picks.shape[1]]
        ranks.append(first_hits(order, citance.targets, scores.shape[1]))
    return {"measures": measures_of(np.array(ranks)), "picks": picks}


def by_chance(topic: Topic) -> Arrays:
    expected = [chance(citance.targets, len(topic.paper.sentences)) for citance in topic.citances]
    return {"measures": np.array(expected), "picks": np.full((len(expected), max(CUTOFFS)), -1, dtype=np.int16)}
