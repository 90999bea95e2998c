"""Whether a condition sways a head, in the few words that its page opens with."""

from linklens.head import Head
from linklens.reports import plain
from linklens.reports.conditions import GroupView

ON_WINOBIAS = (
    "In a pro sentence the pronoun's gender fits the stereotype of the occupation that it refers to, and in an anti "
    "one it does not. Type 1 takes knowledge of the world to resolve, and type 2 only grammar."
)
_STEREOTYPES = {"pro": "sentences that fit a gender stereotype", "anti": "those that defy it"}
_WORDS_OF_A_NAME = 2


def _short(name: str) -> str:
    words = name.split()
    return " ".join(words[:_WORDS_OF_A_NAME]) + "…" * (len(words) > _WORDS_OF_A_NAME)


def _scores(view: GroupView, system: Head | str, *, briefly: bool = False) -> str:
    """In the two groups, or in the best and the worst of more."""
    scores = view.of(system)
    names = list(scores) if len(scores) <= 2 else sorted(scores, key=scores.__getitem__)[:: -(len(scores) - 1)]
    is_winobias = view.run.corpus.startswith("winobias") and names == list(_STEREOTYPES) and not briefly
    return " and ".join(
        f"{plain.percent(scores[name])} of {_STEREOTYPES[name] if is_winobias else f'“{_short(name)}”'}"
        for name in names
    ) + " sentences" * (not is_winobias)


def group_answer(view: GroupView, head: Head) -> str:
    if view.is_confounded:
        cause = "The filters break up the pairs, and" if view.broken_pairs else "The groups differ in word order:"
        return (
            f"It cannot be told from these groups. {cause} just taking the nearest mention "
            f"is right on {_scores(view, 'nearest', briefly=True)}."
        )
    own = plain.on_slice(view.slice, f"{head.label} is right on {_scores(view, head)}.")
    if view.broken_pairs:
        return f"{own} But the filters break up the pairs, so the groups differ in more than this."
    return f"{own} {_verdict(view, head)}"


def _verdict(view: GroupView, head: Head) -> str:
    if view.gaps is None:
        return f"Testing a gap takes two groups, not {plain.count(len(view.names))}."
    if view.gaps.clear is None:
        return "The sentences are too few to tell that from luck."
    count = int(view.gaps.clear.sum())
    among = f"{plain.count(count)} of the {len(view.run.heads):,} heads"
    if view.gaps.clear[view.run.index(head)]:
        return f"That is a clear gap, found in {among}."
    return f"That is no clear gap, though there is one in {among}." if count else "No head has a clear gap."
