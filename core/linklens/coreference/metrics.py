"""Link F1, MUC, B³ and CEAFe as counts, which add up over passages before anything is divided.

A counts array has one row for each name in COUNTS; further axes (passages, systems) are free.
"""

import numpy as np

from linklens.arrays import Floats, Ints
from linklens.coreference.anaphors import is_anaphor, is_right
from linklens.coreference.links import NO_LINK
from linklens.corpora.passage import Passage

COUNTS = (
    "right", "made", "anaphors",
    "muc", "b3_key", "b3_response", "ceafe",
    "key_mentions", "response_mentions", "key_entities", "response_entities",
)  # fmt: skip
LINK_ROWS = 3
LINK_COUNTS = COUNTS[:LINK_ROWS]
ABSENT = -1
_DENSE_CELLS = 1_000_000
_EDGES_AT_ONCE = 200


def ratio(numerator: Floats | Ints, denominator: Floats | Ints) -> Floats:
    """0 where there is nothing to divide by, as in the reference scorer."""
    return numerator / np.where(denominator == 0, 1, denominator)


def precision_recall(counts: Floats, metric: str) -> tuple[Floats, Floats]:
    row = dict(zip(COUNTS, counts, strict=False))
    if metric == "link":
        return ratio(row["right"], row["made"]), ratio(row["right"], row["anaphors"])
    if metric == "muc":
        made, needed = (row[f"{side}_mentions"] - row[f"{side}_entities"] for side in ("response", "key"))
        return ratio(row["muc"], made), ratio(row["muc"], needed)
    if metric == "b3":
        return ratio(row["b3_response"], row["response_mentions"]), ratio(row["b3_key"], row["key_mentions"])
    return ratio(row["ceafe"], row["response_entities"]), ratio(row["ceafe"], row["key_entities"])


def f1(counts: Floats, metric: str) -> Floats:
    """`metric` is link, muc, b3 or ceafe."""
    precision, recall = precision_recall(counts, metric)
    return ratio(2 * precision * recall, precision + recall)


def conll_f1(counts: Floats) -> Floats:
    return (f1(counts, "muc") + f1(counts, "b3") + f1(counts, "ceafe")) / 3


def cluster_counts(key: Ints, response: Ints) -> list[float]:
    """The rows after LINK_ROWS. Both give each mention's entity, or ABSENT where that side lacks the mention.

    With n the mentions that a key entity K shares with a response entity R: MUC sums n - 1, B³ sums n² / |K| and
    n² / |R|, and CEAFe sums 2n / (|K| + |R|) over the best one-to-one pairing of entities.
    """
    key_sizes = np.bincount(key[key != ABSENT])
    response_sizes = np.bincount(response[response != ABSENT])
    shared = (key != ABSENT) & (response != ABSENT)
    width = max(len(response_sizes), 1)
    cells, overlap = np.unique(key[shared] * width + response[shared], return_counts=True)
    rows, columns = np.divmod(cells, width)
    return [
        (overlap - 1).sum(),
        (overlap**2 / key_sizes[rows]).sum(),
        (overlap**2 / response_sizes[columns]).sum(),
        _best_pairing(rows, columns, 2 * overlap / (key_sizes[rows] + response_sizes[columns])),
        key_sizes.sum(),
        response_sizes.sum(),
        (key_sizes > 0).sum(),
        (response_sizes > 0).sum(),
    ]


def _best_pairing(rows: Ints, columns: Ints, similarity: Floats) -> float:
    """Entities that share no mention, even by way of others, are paired apart: the solvers' time is quadratic."""
    if not len(rows):
        return 0.0
    height = int(rows.max()) + 1
    width = int(columns.max()) + 1
    if height * width <= _DENSE_CELLS:
        return _solve(rows, columns, similarity)
    from scipy import sparse

    graph = sparse.coo_array((similarity, (rows, height + columns)), shape=(height + width, height + width))
    component = sparse.csgraph.connected_components(graph, directed=False)[1][rows]
    order = np.argsort(component, kind="stable")
    # Whole components are gathered into batches of about so many edges.
    starts = np.flatnonzero(np.diff(component[order], prepend=-1))
    cuts = starts[np.unique(starts // _EDGES_AT_ONCE, return_index=True)[1]]
    return sum(
        _solve(_renumbered(rows[edges]), _renumbered(columns[edges]), similarity[edges])
        for edges in np.split(order, cuts[1:])
    )


def _renumbered(entities: Ints) -> Ints:
    return np.unique(entities, return_inverse=True)[1]


def _solve(rows: Ints, columns: Ints, similarity: Floats) -> float:
    # SciPy takes half a second to import, and browsing stored scores never gets here.
    from scipy import optimize, sparse

    height = int(rows.max()) + 1
    width = int(columns.max()) + 1
    if height * width <= _DENSE_CELLS:
        table = np.zeros((height, width))
        table[rows, columns] = similarity
        return float(table[optimize.linear_sum_assignment(table, maximize=True)].sum())
    # The sparse solver pairs every row, so each gets a spare column; adding 1 keeps those edges from being zeros.
    edges = sparse.hstack([sparse.coo_array((similarity + 1, (rows, columns))), sparse.eye_array(height)]).tocsr()
    return float(edges[sparse.csgraph.min_weight_full_bipartite_matching(edges, maximize=True)].sum() - height)


def closure(links: Ints) -> Ints:
    """Cluster numbers from links that point backwards. (systems, mentions) in and out."""
    unlinked = links == NO_LINK
    root = np.where(unlinked, np.arange(links.shape[1]), links)
    for _ in range(links.shape[1].bit_length()):
        root = np.take_along_axis(root, root, axis=1)
    return np.take_along_axis(unlinked.cumsum(axis=1) - 1, root, axis=1)


def link_counts(passage: Passage, links: Ints, *, unaided: bool = False) -> Floats:
    """(COUNTS, systems) for (systems, mentions) links. Only the anaphors' links count or, `unaided`, all of them."""
    anaphors = is_anaphor(passage)
    links = np.where(anaphors | unaided, links, NO_LINK)
    key = np.unique(passage.entities, return_inverse=True)[1]
    made = [is_right(passage, links).sum(axis=1), (links != NO_LINK).sum(axis=1), np.full(len(links), anaphors.sum())]
    # On a short passage most systems give one of a few answers, so each answer is scored once.
    responses = closure(links)
    distinct = {response.tobytes(): response for response in responses}
    scored = {name: cluster_counts(key, response) for name, response in distinct.items()}
    return np.concatenate([made, np.array([scored[response.tobytes()] for response in responses]).T])
