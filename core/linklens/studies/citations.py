"""The citation experiment: every ranker on every set, leaving out the topic being scored."""

import json
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from linklens import settings
from linklens.arrays import Arrays, Floats
from linklens.citations import trec
from linklens.citations.catalogue import CHANCE, RANKERS, ranker_class
from linklens.citations.encoder import DEFAULT_ENCODER, Encoder, meaning_scores
from linklens.citations.results import POOLED, Result, pool
from linklens.citations.xts import CUTOFFS, MEASURES, chance, first_hits, measures_of, order_of
from linklens.corpora.download import is_downloaded
from linklens.corpora.papers import Paper
from linklens.corpora.scisumm import SETS, Topic, load_topics
from linklens.errors import LinklensError, log
from linklens.files import load_or_compute, prepare_folder, write_atomically
from linklens.keys import digest
from linklens.models import ModelRef, canonical_name, resolve
from linklens.progress import track
from linklens.store.rankings import save_result, stored_results
from linklens.store.runs import provenance

if TYPE_CHECKING:
    from linklens.citations.ranker import Meaning, Ranker

Results = dict[str, dict[str, Result]]  # by set, then by ranker
# Raise this when `meaning_scores` would give other numbers.
_MEANING_METHOD = 1


def chosen_names(given: str | Iterable[str] | None, known: Iterable[str], kind: str) -> list[str]:
    spelled = {name.lower(): name for name in known}
    listed = [name.strip() for name in (given.split(",") if isinstance(given, str) else given or ()) if name.strip()]
    for name in listed:
        if name.lower() not in spelled:
            raise LinklensError(f"There is no {kind} {name!r}. Choose from: {', '.join(spelled.values())}.")
    return list(dict.fromkeys(spelled[name.lower()] for name in listed)) or list(spelled.values())


def _is_current(meta: dict[str, Any]) -> bool:
    return meta["ranker"] not in RANKERS or meta["method"] == RANKERS[meta["ranker"]].method


def browse() -> Results:
    """What is stored, with no computation: for each ranker, the user's latest result or else the shipped one."""
    results: Results = {name: {} for name in SETS}
    for result in stored_results():
        if _is_current(result.meta):
            results[result.meta["set"]].setdefault(result.meta["ranker"], result)
    return {
        name: dict(sorted(found.items(), key=lambda item: _place(item[0]))) for name, found in results.items() if found
    }


def _place(ranker: str) -> tuple[int, str]:
    return (list(RANKERS).index(ranker) if ranker in RANKERS else len(RANKERS), ranker)


def with_pooled(results: Results) -> Results:
    everywhere = [name for name in next(iter(results.values())) if all(name in found for found in results.values())]
    return results | {POOLED: {name: pool([found[name] for found in results.values()]) for name in everywhere}}


def evaluate(
    sets: str | Iterable[str] | None = None,
    rankers: str | Iterable[str] | None = None,
    *,
    run_files: Sequence[Path] = (),
    encoder: str = DEFAULT_ENCODER,
    force: bool = False,
) -> Results:
    set_names = chosen_names(sets, SETS, "set")
    every = [result for result in stored_results() if _is_current(result.meta)]
    imported = [result for result in every if result.meta["ranker"] not in RANKERS]
    names = chosen_names(rankers, [*RANKERS, *(result.meta["ranker"] for result in imported)], "ranker")
    topics = _topics() if force or run_files or is_downloaded("scisumm") else []
    ref = _pin_encoder(encoder, every) if any(RANKERS[name].uses_encoder for name in names if name in RANKERS) else None
    meaning = remembered_meaning(ref, force=force) if ref else None
    results: Results = {name: {} for name in set_names}
    for name in names:
        model = vars(ref) if name in RANKERS and RANKERS[name].uses_encoder else None
        ranker = None
        for set_name in set_names:
            wanted = {"ranker": name, "set": set_name, "encoder": model} | (
                {"data": data_key(topics)} if topics else {}
            )
            stored = imported if force else every
            result = next((result for result in stored if wanted.items() <= result.meta.items()), None)
            if result is None and name in RANKERS:
                topics = topics or _topics()
                ranker = ranker or ranker_class(name)(meaning if model else None)
                result = _run(name, ranker, set_name, topics, model, force)
            if result is not None:
                results[set_name][name] = result
    for path in run_files:
        for result in _import_run(path, topics, set_names):
            results[result.meta["set"]][result.meta["ranker"]] = result
    return {name: found for name, found in results.items() if found}


def _topics() -> list[Topic]:
    topics, warnings = load_topics()
    for warning in warnings:
        log.warning(warning)
    return topics


def data_key(topics: Sequence[Topic]) -> str:
    return digest([topic.key for topic in topics])


def _pin_encoder(encoder: str, stored: Sequence[Result]) -> ModelRef:
    try:
        return resolve(encoder)
    except LinklensError:
        for result in stored:
            if (used := result.meta["encoder"]) and used["name"] == canonical_name(encoder):
                return ModelRef(**used)
        raise


def remembered_meaning(ref: ModelRef, *, force: bool = False) -> "Meaning":
    """The encoder's scores, kept on disk: they are most of the cost of the rankers that use them."""
    encoder, fresh = Encoder(ref), set()

    def meaning(paper: Paper, citances: list[str]) -> Arrays:
        key = digest(_MEANING_METHOD, ref.revision, paper.key, citances)
        again = force and key not in fresh
        fresh.add(key)
        path = settings.cache_dir() / "parts" / "meaning" / f"{key}.npz"
        return load_or_compute(path, partial(meaning_scores, encoder, paper, citances), force=again)

    return meaning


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


def _run(
    name: str, ranker: "Ranker", set_name: str, topics: list[Topic], model: dict[str, Any] | None, force: bool
) -> Result:
    key = digest(name, RANKERS[name].method, set_name, data_key(topics), model)
    parts = settings.cache_dir() / "parts" / f"citations-{key}"
    prepare_folder(parts)
    scored = [topic for topic in topics if topic.set == set_name]

    def fold(topic: Topic, seed: int) -> Arrays:
        if name != CHANCE:
            return judge(topic, held_out_scores(ranker, topic, topics, seed))
        expected = [chance(citance.targets, len(topic.paper.sentences)) for citance in topic.citances]
        return {"measures": np.array(expected), "picks": np.full((len(expected), max(CUTOFFS)), -1, dtype=np.int16)}

    work = [(topic, seed) for seed in range(ranker.seeds) for topic in scored]
    folds = [
        load_or_compute(parts / f"{topic.id}-{seed}.npz", partial(fold, topic, seed), force=force)
        for topic, seed in track(work, f"{name} on {set_name}", len(work))
    ]
    meta = {"key": key, "ranker": name, "method": RANKERS[name].method, "encoder": model}
    return _store(meta, scored, topics, folds)


def _store(meta: dict[str, Any], scored: list[Topic], topics: Sequence[Topic], folds: list[Arrays]) -> Result:
    measures = np.concatenate([fold["measures"] for fold in folds]).astype(np.float32)
    picks = np.concatenate([fold["picks"] for fold in folds[: len(scored)]])
    meta = meta | {
        "set": scored[0].set,
        "data": data_key(topics),
        "topics": [
            {
                "id": topic.id,
                "sentences": len(topic.paper.sentences),
                "citing_papers": len({citance.citing_paper for citance in topic.citances}),
                "citances": len(topic.citances),
                "targets": sum(len(citance.targets) for citance in topic.citances),
                "triplets": topic.triplets,
            }
            for topic in scored
        ],
        "provenance": provenance("scikit-learn", "keras", "torch", "transformers"),
    }
    result = Result(meta, measures.reshape(-1, len(picks), *measures.shape[1:]), picks)
    save_result(result)
    return result


def _import_run(path: Path, topics: list[Topic], set_names: list[str]) -> list[Result]:
    tag, scores = trec.read_run(path, topics)
    name = f"{tag} (yours)" if tag.lower() in RANKERS else tag.replace(",", ";")  # commas separate rankers
    results = []
    for set_name in set_names:
        scored = [topic for topic in topics if topic.set == set_name]
        answered = np.concatenate([np.isfinite(scores[topic.id]).any(axis=1) for topic in scored])
        if not answered.any():
            continue
        if not answered.all():
            log.warning(
                f"{path}: {(~answered).sum()} of {set_name}'s {len(answered)} citances are not ranked and score 0."
            )
        meta = {"key": digest("imported", name, set_name), "ranker": name, "encoder": None, "file": path.name}
        results.append(_store(meta, scored, topics, [judge(topic, scores[topic.id]) for topic in scored]))
    if not results:
        raise LinklensError(f"{path} ranks no citance of {', '.join(set_names)}.")
    return results


def report(results: Results) -> dict[str, Any]:
    return {
        set_name: {
            "citances": len(next(iter(found.values())).picks),
            **{
                measure: {name: result.mean(measure).tolist() for name, result in found.items()} for measure in MEASURES
            },
        }
        for set_name, found in results.items()
    }


def export_task(folder: Path) -> None:
    """The citances and sentences under the ids that a run file uses, with the targets as TREC qrels."""
    topics = [topic for topic in _topics() if topic.set in SETS]
    citances = [{"id": c.id, "topic": t.id, "set": t.set, "text": c.text} for t in topics for c in t.citances]
    sentences = [{"topic": t.id, **sentence._asdict()} for t in topics for sentence in t.paper.sentences]
    qrels = [f"{c.id} 0 {t.paper.sentences[n].sid} 1\n" for t in topics for c in t.citances for n in c.targets]
    for name, rows in (("citances.jsonl", citances), ("sentences.jsonl", sentences)):
        write_atomically(folder / name, "".join(json.dumps(row) + "\n" for row in rows).encode())
    write_atomically(folder / "qrels.txt", "".join(qrels).encode())
