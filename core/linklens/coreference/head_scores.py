"""Every head's scores on a corpus, in a form that needs neither the model nor the text again."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from linklens.arrays import Arrays, Bools, Floats, Ints
from linklens.coreference.anaphors import candidate_counts, is_right, true_antecedents
from linklens.coreference.baselines import baseline_links, nearest
from linklens.coreference.links import NO_LINK, PassageLinks, first_rows
from linklens.coreference.metrics import link_counts
from linklens.coreference.slices import SLICES, slice_members
from linklens.corpora.passage import Passage

# Raise this when the same links and labels would get other scores.
SCORING_METHOD = 1
CORRELATIONS = ("spearman", "spearman_weighted")
HABITS = ("nearest", "same_string", "first_mention", "mention_share")
_RANKED_AT_ONCE = 100_000
WEIGHT_EDGES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.4, 0.6, 0.8)
WEIGHT_BINS = tuple(f"{low:g}–{high:g}" for low, high in pairwise((0, *WEIGHT_EDGES, 1)))
TALLIES = ("right", "made")


@dataclass(frozen=True)
class Scores:
    """The systems are the heads, layer by layer, and then the baselines."""

    counts: Floats  # (COUNTS, passages, systems)
    slice_counts: Ints  # (LINK_COUNTS, SLICES, passages, systems)
    habits: Floats  # (HABITS, SLICES, systems), summed over anaphors
    calibration: Ints  # (TALLIES, SLICES, heads, WEIGHT_BINS); "all" has every mention with a candidate
    correlations: Floats  # (CORRELATIONS, heads), NaN where undefined
    hidden: Ints  # (layers,): anaphors whose antecedents all lie outside the layer's window
    own_slices: tuple[str, ...] = ()  # they come after SLICES

    @property
    def arrays(self) -> Arrays:
        return {name: array for name, array in vars(self).items() if name != "own_slices"}

    def place_of(self, slice_name: str) -> int:
        return [*SLICES, *self.own_slices].index(slice_name)

    def counts_in(self, slice_name: str) -> Floats:
        """A slice has only the link rows: clusters are not defined on a part of the links."""
        if slice_name == "all":
            return self.counts.astype(np.float64)
        return self.slice_counts[:, self.place_of(slice_name)].astype(np.float64)


def score_heads(scanned: Iterable[tuple[Passage, PassageLinks]], own_slices: Sequence[str] = ()) -> Scores:
    """Takes one passage at a time, and keeps of its links only what the correlations need."""
    counts = []
    slice_counts = []
    weights = []
    distances = []
    right = []
    sums: Arrays = {}
    for passage, stored in scanned:
        links = np.concatenate([stored.candidates[:, :, 0], baseline_links(passage)])
        members = slice_members(passage, own_slices).astype(np.float32)
        correct = is_right(passage, links)
        counts.append(link_counts(passage, links).astype(np.float32))
        slice_counts.append(_by_slice(members, links, correct))

        heads = len(stored.heads)
        linking = candidate_counts(passage) > 0
        first_tokens = stored.tokens[:, 0]
        weights.append(stored.weights[:, linking, 0])
        distances.append(np.minimum(first_tokens - first_tokens[links[:heads]], 65535)[:, linking].astype(np.uint16))
        right.append(correct[:heads, linking])
        for name, value in {
            "habits": _habits(passage, links, stored.mention_share, members),
            "calibration": _calibration(weights[-1], right[-1], members[:, linking]),
            "hidden": hidden_antecedents(passage, stored).sum(axis=1),
        }.items():
            sums[name] = sums.get(name, 0) + value
    return Scores(
        counts=np.stack(counts, axis=1),
        slice_counts=np.stack(slice_counts, axis=2),
        correlations=_correlations(weights, distances, right),
        own_slices=tuple(own_slices),
        **sums,
    )


def _by_slice(members: Floats, links: Ints, correct: Bools) -> Ints:
    return np.array([members @ hits.T for hits in (correct, links != NO_LINK, np.ones_like(correct))], dtype=np.uint16)


def with_slices(
    scores: Scores, names: Sequence[str], scanned: Iterable[tuple[Passage, PassageLinks]], *, exact: bool
) -> Scores:
    """Adds slices from links that are stored. Unless those are exact, what needs their weights is left unknown."""
    rows = [list(SLICES).index(name) for name in names]
    slice_counts = scores.slice_counts.copy()
    habits = scores.habits.copy()
    calibration = scores.calibration.copy()
    habits[:, rows] = 0
    for index, (passage, stored) in enumerate(scanned):
        links = np.concatenate([stored.candidates[:, :, 0], baseline_links(passage)])
        members = slice_members(passage).astype(np.float32)
        correct = is_right(passage, links)
        slice_counts[:, rows, index] = _by_slice(members[rows], links, correct)
        habits[:, rows] += _habits(passage, links, stored.mention_share, members[rows])
        if exact:
            calibration[:, rows] += _calibration(stored.weights[:, :, 0], correct[: len(stored.heads)], members)[
                :, rows
            ]
    if not exact:
        habits[HABITS.index("mention_share"), rows] = np.nan
    return replace(scores, slice_counts=slice_counts, habits=habits, calibration=calibration)


def with_baselines(scores: Scores, passages: Iterable[Passage]) -> Scores:
    """Scores the baselines anew, which takes the text and no links."""
    counts = scores.counts.copy()
    slice_counts = scores.slice_counts.copy()
    for index, passage in enumerate(passages):
        links = baseline_links(passage)
        members = slice_members(passage, scores.own_slices).astype(np.float32)
        counts[:, index, -len(links) :] = link_counts(passage, links)
        slice_counts[:, :, index, -len(links) :] = _by_slice(members, links, is_right(passage, links))
    return replace(scores, counts=counts, slice_counts=slice_counts)


def _habits(passage: Passage, links: Ints, mention_share: Floats, members: Floats) -> Floats:
    strings = np.unique([string.casefold() for string in passage.strings], return_inverse=True)[1]
    _, first_of_entity, entity = np.unique(passage.entities, return_index=True, return_inverse=True)
    share = np.zeros(links.shape, dtype=np.float32)
    share[: len(mention_share)] = mention_share
    same_string = (links != NO_LINK) & (strings[links] == strings)
    habits = {
        "nearest": links == nearest(passage),
        "same_string": same_string,
        "first_mention": links == first_of_entity[entity],
        "mention_share": share,
    }
    return np.array([members @ habits[name].T for name in HABITS], dtype=np.float32)


def _calibration(weights: Floats, right: Bools, members: Floats) -> Ints:
    members = np.concatenate([np.ones_like(members[:1]), members[1:]])
    in_bin = np.searchsorted(WEIGHT_EDGES, weights, "right")[:, :, None] == np.arange(len(WEIGHT_EDGES) + 1)
    tallies = [members @ chosen.astype(np.float32) for chosen in (in_bin & right[:, :, None], in_bin)]
    return np.array(tallies, dtype=np.int32).transpose(0, 2, 1, 3)


def hidden_antecedents(passage: Passage, stored: PassageLinks) -> Bools:
    """(layers, mentions): anaphors that a sliding window keeps from seeing any antecedent."""
    anaphors = true_antecedents(passage) != NO_LINK
    if not stored.windows.any():
        return np.zeros((len(stored.windows), len(anaphors)), dtype=bool)
    first, end = stored.tokens.T
    mates = (passage.entities[:, None] == passage.entities) & (
        np.arange(len(first)) < candidate_counts(passage)[:, None]
    )
    latest = np.where(mates, np.minimum(end, first[:, None]) - 1, 0).max(axis=1)
    windows = stored.windows[:, None]
    return anaphors & (windows > 0) & (first_rows(passage.spans, stored.tokens) - latest >= windows)


def _correlations(weights: list[Floats], distances: list[Ints], right: list[Bools]) -> Floats:
    """Spearman's ρ against a yes/no outcome is Pearson's r between the outcome and the ranks."""
    from scipy.stats import rankdata

    heads = len(weights[0])
    mentions = sum(part.shape[1] for part in weights)
    result = np.full((len(CORRELATIONS), heads), np.nan)
    step = max(1, _RANKED_AT_ONCE // max(mentions, 1))
    for start in range(0, heads if mentions else 0, step):
        some = slice(start, start + step)
        weight, distance, outcome = (
            np.concatenate([part[some] for part in parts], axis=1, dtype=np.float64)
            for parts in (weights, distances, right)
        )
        outcome -= outcome.mean(axis=1, keepdims=True)
        for row, score in enumerate((weight, weight * np.log1p(distance))):
            ranks = rankdata(score, axis=1) - (mentions + 1) / 2
            spread = np.linalg.norm(ranks, axis=1) * np.linalg.norm(outcome, axis=1)
            np.divide((ranks * outcome).sum(axis=1), spread, out=result[row, some], where=spread > 0)
    return result
