"""Citation results as tables and sentences."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from linklens.citations.catalogue import CHANCE, RANKERS, THE_PAPERS_MODELS, full_name
from linklens.citations.statistics import MIN_TOPICS_TO_TEST
from linklens.citations.task import POOLED
from linklens.citations.xts import RANK_MEASURES, WIDTHS
from linklens.reports.table import Table
from linklens.store.citations import Ranking
from linklens.studies.citations.experiment import Results

GROUPS = {"paper": "The paper's", "models": "Language models", "all": "Everything"}


def caption(results: Iterable[Ranking]) -> str:
    metas = [result.meta for result in results]
    encoders = sorted(
        {f"; encoder {used.public_name} @ {used.revision[:12]}" for meta in metas if (used := meta.encoder)}
    )
    encoders += sorted(
        {
            f"; attention of {read.public_name} @ {read.revision[:12]} in {meta.dtype}"
            for meta in metas
            if (read := meta.reader)
        }
    )
    labels = next((f"{meta.task} (your labels" for meta in metas if meta.task), "CL-SciSumm (gold labels")
    versions = ", ".join(sorted({meta.provenance.linklens for meta in metas}))
    data = ", ".join(sorted({meta.data[:12] for meta in metas}))
    folds = next(filter(None, (getattr(meta.provenance, "folds", None) for meta in metas)), None)
    held_out = f"topics left out in {folds} folds" if folds else "one topic left out at a time"
    return f"{labels}, data {data}), {held_out}{''.join(encoders)}; Linklens {versions}"


def set_title(found: Mapping[str, Ranking]) -> str:
    ranking = next(iter(found.values()))
    return f"Set {ranking.meta.set} ({len(ranking.picks):,} citances)"


def set_labels(results: Results) -> dict[str, str]:
    """The pooled sets first."""
    pooled = {POOLED: "All sets, pooled"} if POOLED in results else {}
    return pooled | {name: f"Set {name}" for name in results if name != POOLED}


def members_of(group: str, every: Mapping[str, Ranking]) -> list[str]:
    """The language models come with `fusion`, which their heads are added to."""
    if group == "paper":
        return [name for name in every if name in ("tfidf", *THE_PAPERS_MODELS)]
    if group == "models":
        return [name for name, one in every.items() if one.meta.reader or name in ("embedding", "fusion")]
    return list(every)


def description(ranking: Ranking) -> str:
    entry = None if ranking.meta.file else RANKERS.get(ranking.meta.ranker)
    return f"{full_name(ranking.name)}: {entry.description if entry else 'Your own scores'}."


def rankers_in(results: Mapping[str, Mapping[str, Ranking]]) -> list[str]:
    return list(dict.fromkeys(name for found in results.values() for name in found))


def of_rankers(results: Results, rankers: Sequence[str]) -> Results:
    """Only these rankers, on the sets that have any of them."""
    chosen = {name: {one: found[one] for one in found if one in rankers} for name, found in results.items()}
    return {name: found for name, found in chosen.items() if found}


def absence_note(results: Results, set_name: str, rankers: Sequence[str]) -> str:
    """Why some of these rankers are not shown on a set."""
    said = [
        f"{full_name(ranker)} was scored only on {' and '.join(name for name in results if ranker in results[name])}"
        for ranker in rankers
        if ranker not in results[set_name]
    ]
    where = "in the pooled figures" if set_name == POOLED else f"shown on {set_name}"
    return f"{'; '.join(said)}, so {'it is' if len(said) == 1 else 'they are'} not {where}." if said else ""


def first_hit(
    ranking: Ranking, number: int, targets: Sequence[int], width: int, sentences: int
) -> tuple[int, list[int]]:
    """The rank of a citance's first right sentence, or 0, and which sentence that is.

    Only the top picks are stored. Past them, the narrowest width with the same rank gives its distance from a target,
    which may leave more than one sentence.
    """
    ranks = [round(1 / reciprocal) if reciprocal else 0 for reciprocal in ranking.reciprocal_ranks[0, number].tolist()]
    rank = ranks[width]
    picks = ranking.picks[number].tolist()
    if rank <= len(picks):
        return rank, picks[rank - 1 : rank] if rank else []
    distance = ranks.index(rank)
    return rank, [index for index in range(sentences) if min(abs(index - one) for one in targets) == distance]


def width_table(found: Mapping[str, Ranking], width: int) -> Table:
    rows = []
    for name, result in sorted(found.items(), key=lambda item: -item[1].mean()[width]):
        seeds = result.by_seed()[:, width]
        rows.append(
            {
                "ranker": name,
                **result.mrr().at(width).columns("mrr"),
                "seeds": f"{seeds.min():.3f}–{seeds.max():.3f}" if len(seeds) > 1 else "",
                **{measure: float(result.mean(measure)[width]) for measure in RANK_MEASURES[1:]},
            }
        )
    about = "The 95% interval of MRR resamples topics; seeds is its range over seeds."
    return Table(rows, f"{set_title(found)}, XTS ±{width}. {about} {caption(found.values())}")


def with_full_names(table: Table) -> Table:
    """For reading. What programs read keeps the ids."""
    return Table([row | {"ranker": full_name(row["ranker"])} for row in table.rows], table.source)


def with_name_column(table: Table) -> Table:
    return Table([row | {"name": full_name(row["ranker"])} for row in table.rows], table.source)


def curve_table(results: Mapping[str, Mapping[str, Ranking]]) -> Table:
    rows = [
        {"set": set_name, "ranker": name} | {f"±{width}": float(result.mean()[width]) for width in WIDTHS}
        for set_name, found in results.items()
        for name, result in found.items()
    ]
    return Table(
        rows, f"MRR by XTS width; {caption(result for found in results.values() for result in found.values())}"
    )


def best_first(found: Mapping[str, Ranking], width: int) -> list[str]:
    """By MRR. Chance is no candidate."""
    return sorted((name for name in found if name != CHANCE), key=lambda name: -found[name].mean()[width])


def finding(found: Mapping[str, Ranking], width: int) -> str:
    best = best_first(found, width)[0]
    scores = {name: f"{result.mean()[width]:.3f}" for name, result in found.items()}
    others = [f"{scores[name]} for {full_name(name)}" for name in ("bm25", CHANCE) if name in scores and name != best]
    return (
        f"Over {len(found[best].picks):,} citances at ±{width}, {full_name(best)} ranks best with MRR {scores[best]}"
        f"{', against ' + ' and '.join(others) if others else ''}."
    )


def close_behind(found: Mapping[str, Ranking], width: int) -> list[str]:
    """The rankers that the best is not clearly ahead of."""
    best, *others = best_first(found, width)
    return [name for name in others if not found[best].against(found[name], width).difference.low > 0]


def close_findings(found: Mapping[str, Ranking], width: int) -> list[str]:
    best = best_first(found, width)[0]
    can_tell = len(found[best].sizes) >= MIN_TOPICS_TO_TEST
    return [pair_finding(found, best, name, width) for name in close_behind(found, width) if can_tell]


def pair_finding(found: Mapping[str, Ranking], first: str, second: str, width: int) -> str:
    paired = found[first].against(found[second], width)
    lead = paired.difference.in_words("+.3f", "MRR")
    first, second = full_name(first), full_name(second)
    if not paired.difference.has_interval:
        return (
            f"At ±{width}, {first} differs from {second} by {lead}. With fewer than "
            f"{MIN_TOPICS_TO_TEST} topics there is no interval, so that may be chance."
        )
    verdict = paired.difference.verdict(above="is ahead of", below="is behind", unclear="is not clearly apart from")
    wins = sum(one > 0 for one in paired.by_topic.values())
    losses = sum(one < 0 for one in paired.by_topic.values())
    return (
        f"At ±{width}, {first} {verdict} {second}: {lead}. It wins {wins} topics and loses {losses}; it ranks "
        f"{paired.citances_better} citances better and {paired.citances_worse} worse."
    )


def gain_from_attention(found: Mapping[str, Ranking], width: int) -> list[str]:
    """A sentence for each model whose heads were added to `fusion`."""
    added = [name for name, one in found.items() if one.meta.ranker == "fusion-attention"]
    return [pair_finding(found, name, "fusion", width) for name in added if "fusion" in found]


def topic_table(results: Mapping[str, Ranking]) -> Table:
    """The paper's Table 4, as measured. `results` has any one ranker's result for each set."""
    rows = [{"set": name} | dict(topic) for name, result in results.items() for topic in result.meta.topics]
    return Table(rows, caption(results.values()))


def set_table(results: Mapping[str, Ranking]) -> Table:
    """The paper's Table 1, as measured."""
    rows = []
    for name, result in results.items():
        totals = {
            field: sum(getattr(topic, field) for topic in result.meta.topics)
            for field in ("sentences", "citances", "targets", "triplets")
        }
        per_topic = round(totals["triplets"] / len(result.meta.topics))
        rows.append({"set": name, "topics": len(result.meta.topics), **totals, "triplets_a_topic": per_topic})
    return Table(rows, caption(results.values()))


def mrr_report(results: Mapping[str, Mapping[str, Ranking]]) -> dict[str, Any]:
    def of_set(found: Mapping[str, Ranking]) -> dict[str, Any]:
        means = {
            measure: {name: one.mean(measure).tolist() for name, one in found.items()} for measure in RANK_MEASURES
        }
        gains = {
            name: [one.against(found["fusion"], width).difference.columns("difference") for width in WIDTHS]
            for name, one in found.items()
            if one.meta.reader and "fusion" in found
        }
        return {"citances": len(next(iter(found.values())).picks), **means} | (
            {"against_fusion": gains} if gains else {}
        )

    return {set_name: of_set(found) for set_name, found in results.items()}
