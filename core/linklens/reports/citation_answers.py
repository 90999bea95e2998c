"""What the views of the Citations page open with, in words that need no knowledge of MRR or XTS."""

from collections.abc import Mapping

from linklens.citations.catalogue import CHANCE, full_name
from linklens.citations.statistics import MIN_TOPICS_TO_TEST, is_ahead_of_many
from linklens.reports import plain
from linklens.reports.citations import best_first, close_behind
from linklens.store.citations import Ranking

_WORD_MATCHERS = ("tfidf", "bm25")
_TOO_FEW = "With so few papers, that may be luck."


def _right_sentence(width: int) -> str:
    return f"a cited sentence, give or take {plain.count(width)}," if width else "a cited sentence"


def best_ranker(found: Mapping[str, Ranking], width: int, *, is_finished: bool = True, on: str = "") -> str:
    """The best is that by MRR, as in the chart. Its hit rate is said instead, since anyone can picture that.

    `on` names the set, where it is one of several.
    """
    best, *others = best_first(found, width)
    shares = {name: f"{one.mean('hit@3')[width]:.0%}" for name, one in found.items()}
    matcher = next((name for name in _WORD_MATCHERS if name in others and best not in _WORD_MATCHERS), None)
    beside = [f"word matching ({matcher}) manages {shares[matcher]}"] if matcher else []
    beside += [f"chance {shares[CHANCE]}"] if CHANCE in found else []
    role = "The best ranker" if others else "The only ranker"
    role += f" on {on}" * bool(on) + " so far" * (not is_finished)
    said = f"{role}, {full_name(best)}, puts {_right_sentence(width)} in its top three {shares[best]} of the time"
    said += f"; {', '.join(beside)}." if beside else "."
    if len(found[best].sizes) < MIN_TOPICS_TO_TEST:
        return f"{said} {_TOO_FEW}"
    if CHANCE in found and not _beats_chance(found, best, width):
        return f"No ranker clearly beats chance. {said}"
    if not (close := len(close_behind(found, width))):
        return said
    rivals = plain.sentence(plain.counted(close, "other ranker"))
    return f"{said} {rivals} {'is' if close == 1 else 'are'} not clearly worse."


def _beats_chance(found: Mapping[str, Ranking], best: str, width: int) -> bool:
    return is_ahead_of_many(found[best].against(found[CHANCE], width), found[best].sizes, len(found) - 1)


def pair(found: Mapping[str, Ranking], first: str, second: str, width: int) -> str:
    if first == second:
        return "That is one ranker twice. Choose another to set it against."
    paired = found[first].against(found[second], width)
    wins = sum(lead > 0 for lead in paired.by_topic.values())
    losses = sum(lead < 0 for lead in paired.by_topic.values())
    better, worse = (plain.count(count) if count else "none" for count in (wins, losses))
    record = f"better on {better} of {plain.counted(len(paired.by_topic), 'cited paper')}, and worse on {worse}"
    if not paired.difference.has_interval:
        return f"Against {full_name(second)}, {full_name(first)} does {record}. {_TOO_FEW}"
    verdict = paired.difference.verdict(
        above="clearly better than", below="clearly worse than", unclear="not clearly better or worse than"
    )
    return f"{full_name(first)} is {verdict} {full_name(second)}. It does {record}."


def citance(ranker: str, rank: int, width: int) -> str:
    """`rank` is that of the first right sentence, or 0. One line, so that Next stays under the pointer."""
    if not rank:
        return f"Here, {full_name(ranker)} does not rank {_right_sentence(width)} at all."
    place = "first" if rank == 1 else f"in place {rank:,}"
    return f"Here, {full_name(ranker)} puts {_right_sentence(width)} {place}."


def data_sets(by_set: Mapping[str, Ranking]) -> str:
    """`by_set` has any one ranker's result for each set."""
    citations = plain.counted(sum(len(one.picks) for one in by_set.values()), "citation")
    papers = plain.counted(sum(len(one.sizes) for one in by_set.values()), "paper")
    return (
        f"The rankers are tested on {citations} of {papers}, in {plain.counted(len(by_set), 'set')}. "
        "Each has its cited sentences marked."
    )
