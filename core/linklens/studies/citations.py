"""The citation experiment: every ranker on every set, leaving out the topic being scored."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np

from linklens import settings
from linklens.arrays import Arrays, Floats
from linklens.citations import trec
from linklens.citations.catalogue import CHANCE, DEFAULT_ENCODER, RANKERS, ranker_class
from linklens.citations.xts import CUTOFFS, chance, first_hits, measures_of, order_of
from linklens.corpora.decoding import read_bytes
from linklens.corpora.download import is_downloaded
from linklens.corpora.scisumm import SETS, Topic, load_topics
from linklens.errors import LinklensError, chosen_names, log
from linklens.files import load_or_compute, prepare_folder
from linklens.keys import digest
from linklens.models import ModelRef, canonical_name, resolve
from linklens.progress import track
from linklens.store.locks import at_work
from linklens.store.rankings import POOLED, Ranking, delete_ranker, pool, save_ranking, stored_rankings
from linklens.store.schema import RankingMeta, TopicMeta, provenance
from linklens.studies.requests import Flag, Force, Request

if TYPE_CHECKING:
    from linklens.citations.ranker import Ranker, Remember

Results = dict[str, dict[str, Ranking]]  # by set, then by ranker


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
    rankers: Annotated[str | None, Flag(f"{', '.join(RANKERS)}. Default: all.")] = None
    run_files: Annotated[tuple[Path, ...], Flag("Your own scores as a TREC run file. Repeatable.", "--run")] = ()
    encoder: Annotated[str, Flag("The sentence encoder of embedding and fusion.")] = DEFAULT_ENCODER
    force: Force = False

    def perform(self) -> Evaluation:
        with at_work():
            return _Experiment(self).evaluate()

    def answer(self) -> list[Upload]:
        return self.perform().uploads


def _current_rankings() -> list[Ranking]:
    """A user's own scores never go out of date."""
    found = ((one, RANKERS.get(one.meta.ranker)) for one in stored_rankings())
    return [one for one, entry in found if entry is None or entry.method == one.meta.method]


def browse() -> Results:
    """What is stored, with no computation: for each ranker, the user's latest result or else the shipped one."""
    results: Results = {name: {} for name in SETS}
    for ranking in sorted(_current_rankings(), key=lambda one: _place(one.meta.ranker)):
        results[ranking.meta.set].setdefault(ranking.meta.ranker, ranking)
    return {name: found for name, found in results.items() if found}


def _place(ranker: str) -> tuple[int, str]:
    return (list(RANKERS).index(ranker) if ranker in RANKERS else len(RANKERS), ranker)


def with_pooled(results: Results) -> Results:
    everywhere = [name for name in next(iter(results.values())) if all(name in found for found in results.values())]
    return results | {POOLED: {name: pool([found[name] for found in results.values()]) for name in everywhere}}


class _Experiment:
    """One request's work. The corpus is read, and a model pinned or loaded, only if something needs it."""

    def __init__(self, request: CitationsRequest) -> None:
        self._request, self._stored = request, _current_rankings()
        self._sets = chosen_names(request.sets, SETS, "set")
        self._remember = remembering(force=request.force)
        self._pinned: dict[str, ModelRef] = {}

    @cached_property
    def _topics(self) -> list[Topic]:
        return read_topics()

    def evaluate(self) -> Evaluation:
        uploaded = [one.meta.ranker for one in self._stored if one.meta.ranker not in RANKERS]
        rankings, uploads = list[Ranking](), list[Upload]()
        for name in chosen_names(self._request.rankers, [*RANKERS, *uploaded], "ranker"):
            rankings += self._of_ranker(name)
        for path in self._request.run_files:
            scored, notes = self._of_run_file(path)
            uploads.append(Upload(scored[0].meta.ranker, [one.meta.set for one in scored], notes))
            rankings = [one for one in rankings if one.meta.ranker != uploads[-1].ranker] + scored
            for note in notes:
                log.warning(note)
        results = {name: {one.meta.ranker: one for one in rankings if one.meta.set == name} for name in self._sets}
        return Evaluation({name: found for name, found in results.items() if found}, uploads)

    def _of_ranker(self, name: str) -> list[Ranking]:
        if name not in RANKERS:
            return [found for set_name in self._sets if (found := self._find(name, set_name, None))]
        model, ranker, rankings = self._model_of(name), None, []
        for set_name in self._sets:
            found = None if self._request.force else self._find(name, set_name, model)
            if found is None:
                ranker = ranker or ranker_class(name)(model, self._remember)
                found = self._compute(name, ranker, set_name)
            rankings.append(found)
        return rankings

    def _find(self, name: str, set_name: str, model: ModelRef | None) -> Ranking | None:
        """With the corpus at hand, only a result on those very files will do."""
        data = data_key(self._topics) if is_downloaded("scisumm") else None
        of_ranker = (one for one in self._stored if (one.meta.ranker, one.meta.set) == (name, set_name))
        return next((one for one in of_ranker if one.meta.encoder == model and data in (None, one.meta.data)), None)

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
            for one in self._stored:
                if one.meta.encoder and one.meta.encoder.name == canonical_name(model):
                    return one.meta.encoder
            raise

    def _compute(self, name: str, ranker: "Ranker", set_name: str) -> Ranking:
        topics, method = self._topics, RANKERS[name].method
        key = digest(name, method, set_name, data_key(topics), ranker.model and vars(ranker.model))
        steps = settings.steps_dir() / f"citations-{key}"
        prepare_folder(steps)

        def fold(topic: Topic, seed: int) -> Arrays:
            return _by_chance(topic) if name == CHANCE else judge(topic, held_out_scores(ranker, topic, topics, seed))

        work = [(topic, seed) for seed in range(ranker.seeds) for topic in self._of_set(set_name)]
        folds = [
            load_or_compute(steps / f"{topic.id}-{seed}.npz", partial(fold, topic, seed), force=self._request.force)
            for topic, seed in track(work, f"{name} on {set_name}", len(work))
        ]
        return self._store(folds, set_name, key=key, ranker=name, method=method, encoder=ranker.model)

    def _of_run_file(self, path: Path) -> tuple[list[Ranking], list[str]]:
        tag, scores = trec.read_run(path, self._topics)
        name = f"{tag} (yours)" if tag.lower() in RANKERS else tag.replace(",", ";")  # commas separate rankers
        source = {"file": path.name, "file_key": digest(hashlib.sha256(read_bytes(path)).hexdigest())}
        earlier = [one.meta for one in stored_rankings() if one.meta.ranker == name]
        rankings, notes = [], []
        for set_name in self._sets:
            scored = self._of_set(set_name)
            unranked = np.concatenate([~np.isfinite(scores[topic.id]).any(axis=1) for topic in scored])
            if unranked.all():
                continue
            if unranked.any():
                share = f"{unranked.sum()} of {set_name}'s {len(unranked)}"
                notes.append(f"{path.name}: {share} citances are not ranked and score 0.")
            folds, key = [judge(topic, scores[topic.id]) for topic in scored], digest("imported", name, set_name)
            rankings.append(self._store(folds, set_name, key=key, ranker=name, encoder=None, **source))
        if not rankings:
            raise LinklensError(f"{path} ranks no citance of {', '.join(self._sets)}.")
        if replaced := sorted({meta.set for meta in earlier if meta.file_key != source["file_key"]}):
            delete_ranker(name, keeping_file=source["file_key"])
            notes.append(f"{path.name} replaces all the earlier scores of {name}, which covered {', '.join(replaced)}.")
        return rankings, notes

    def _of_set(self, set_name: str) -> list[Topic]:
        return [topic for topic in self._topics if topic.set == set_name]

    def _store(self, folds: list[Arrays], set_name: str, **about: object) -> Ranking:
        """`folds` has each topic of the set, and then each again for every further seed."""
        scored = self._of_set(set_name)
        measures = np.concatenate([fold["measures"] for fold in folds]).astype(np.float32)
        picks = np.concatenate([fold["picks"] for fold in folds[: len(scored)]])
        about |= {"set": set_name, "data": data_key(self._topics), "topics": [_describe(topic) for topic in scored]}
        about["provenance"] = provenance("scikit-learn", "keras", "torch", "transformers")
        ranking = Ranking(
            RankingMeta.model_validate(about), measures.reshape(-1, len(picks), *measures.shape[1:]), picks
        )
        save_ranking(ranking)
        return ranking


def _describe(topic: Topic) -> TopicMeta:
    return TopicMeta(
        id=topic.id,
        sentences=len(topic.paper.sentences),
        citing_papers=len({citance.citing_paper for citance in topic.citances}),
        citances=len(topic.citances),
        targets=sum(len(citance.targets) for citance in topic.citances),
        triplets=topic.triplets,
    )


def read_topics() -> list[Topic]:
    topics, warnings = load_topics()
    for warning in warnings:
        log.warning(warning)
    return topics


def data_key(topics: Sequence[Topic]) -> str:
    return digest([topic.key for topic in topics])


def remembering(*, force: bool = False) -> "Remember":
    """Keeps a model's scores on disk: they are most of the cost of the rankers that share them."""
    fresh = set()

    def remember(key: str, compute: Callable[[], Arrays]) -> Arrays:
        again = force and key not in fresh
        fresh.add(key)
        return load_or_compute(settings.steps_dir() / "meaning" / f"{key}.npz", compute, force=again)

    return remember


def training_topics(ranker: "Ranker", scored: Topic, topics: Sequence[Topic]) -> list[Topic]:
    in_scope = {"nothing": [], "set": [topic for topic in topics if topic.set == scored.set], "all": list(topics)}
    return [topic for topic in in_scope[ranker.trains_on] if topic.id != scored.id]


def held_out_scores(ranker: "Ranker", topic: Topic, topics: Sequence[Topic], seed: int = 0) -> Floats:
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


def _by_chance(topic: Topic) -> Arrays:
    expected = [chance(citance.targets, len(topic.paper.sentences)) for citance in topic.citances]
    return {"measures": np.array(expected), "picks": np.full((len(expected), max(CUTOFFS)), -1, dtype=np.int16)}
