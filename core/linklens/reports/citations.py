"""Citation results as tables and sentences."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from linklens.citations.catalogue import CHANCE
from linklens.citations.results import Result, compare
from linklens.citations.xts import MEASURES, WIDTHS
from linklens.reports.table import Table
from linklens.version import __version__


def caption(results: Iterable[Result]) -> str:
    metas = [result.meta for result in results]
    encoders = sorted({f"; encoder {used['name']} @ {used['revision'][:12]}" for m in metas if (used := m["encoder"])})
    versions = ", ".join(sorted({meta["provenance"]["linklens"] for meta in metas}))
    data = ", ".join(sorted({meta["data"][:12] for meta in metas}))
    return (
        f"CL-SciSumm (gold labels, data {data}), one topic left out at a time{''.join(encoders)}; Linklens {versions}"
    )


def width_table(found: Mapping[str, Result], width: int) -> Table:
    rows = []
    for name, result in sorted(found.items(), key=lambda item: -item[1].mean()[width]):
        (low, high), seeds = result.interval(), result.by_seed()[:, width]
        rows.append(
            {
                "ranker": name,
                "mrr": float(seeds.mean()),
                "low": float(low[width]),
                "high": float(high[width]),
                "seeds": f"{seeds.min():.3f}–{seeds.max():.3f}" if len(seeds) > 1 else "",
                **{measure: float(result.mean(measure)[width]) for measure in MEASURES[1:]},
            }
        )
    return Table(rows, f"{next(iter(found.values())).meta['set']}, XTS ±{width}; {caption(found.values())}")


def curve_table(results: Mapping[str, Mapping[str, Result]]) -> Table:
    rows = [
        {"set": set_name, "ranker": name} | {f"±{width}": float(result.mean()[width]) for width in WIDTHS}
        for set_name, found in results.items()
        for name, result in found.items()
    ]
    return Table(
        rows, f"MRR by XTS width; {caption(result for found in results.values() for result in found.values())}"
    )


def finding(found: Mapping[str, Result], width: int) -> str:
    scores = {name: result.mean()[width] for name, result in found.items()}
    best = max(scores, key=scores.__getitem__)
    others = " and ".join(
        f"{scores[name]:.3f} for {name}" for name in ("bm25", CHANCE) if name in scores and name != best
    )
    return (
        f"Over {len(found[best].picks):,} citances at ±{width}, {best} ranks best with MRR {scores[best]:.3f}"
        f"{', against ' + others if others else ''}; every curve rises with width, partly by luck alone."
    )


def pair_finding(found: Mapping[str, Result], first: str, second: str, width: int) -> str:
    paired = compare(found[first], found[second], width)
    wins, losses = (sum(sign * lead > 0 for lead in paired["topics"].values()) for sign in (1, -1))
    verdict = "is ahead of" if paired["low"] > 0 else "is behind" if paired["high"] < 0 else "is not clearly apart from"
    return (
        f"At ±{width}, {first} {verdict} {second}: {paired['difference']:+.3f} MRR (95% interval {paired['low']:+.3f} "
        f"to {paired['high']:+.3f}). It wins {wins} topics and loses {losses}; it ranks "
        f"{paired['citances']['first']} citances better and {paired['citances']['second']} worse."
    )


def topic_table(results: Mapping[str, Result]) -> Table:
    """The paper's Table 4, as measured. `results` has any one ranker's result for each set."""
    rows = [{"set": name} | topic for name, result in results.items() for topic in result.topics]
    return Table(rows, caption(results.values()))


def set_table(results: Mapping[str, Result]) -> Table:
    """The paper's Table 1, as measured."""
    rows = []
    for name, result in results.items():
        totals = {
            field: sum(topic[field] for topic in result.topics)
            for field in ("sentences", "citances", "targets", "triplets")
        }
        per_topic = round(totals["triplets"] / len(result.topics))
        rows.append({"set": name, "topics": len(result.topics), **totals, "triplets_a_topic": per_topic})
    return Table(rows, caption(results.values()))


def located_table(paper: str, ranker: str, citances: Sequence[str], found: Sequence[Sequence[dict[str, Any]]]) -> Table:
    rows = [
        {"citance": citance, "rank": rank} | pick
        for citance, picks in zip(citances, found, strict=True)
        for rank, pick in enumerate(picks, start=1)
    ]
    return Table(rows, f"{paper}, ranked by {ranker}; Linklens {__version__}")
