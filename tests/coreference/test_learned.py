import numpy as np

from linklens import settings
from linklens.coreference import learned
from linklens.coreference.anaphors import is_anaphor
from linklens.store.runs import list_runs
from linklens.studies.heads.combination import stored_combinations
from linklens.studies.heads.linking import load_links
from linklens.studies.texts import passages_of


def story():
    run = next(run for run in list_runs() if (run.model.name, run.corpus) == (settings.SMALL_MODEL, "samples"))
    passage = passages_of(run)[0]
    fitted = next(one for one in stored_combinations(run) if (one.meta.method, one.meta.top) == ("learned", 5))
    return load_links(run, passage, fitted.meta.fold_heads[0]), is_anaphor(passage), fitted.fitted(0)


def test_the_graph_features_equal_those_of_whole_matrices():
    links, anaphors, _ = story()
    pairs = learned.make_pairs(links, anaphors)
    graph = np.zeros((len(anaphors), len(anaphors)))
    for mention, (candidates, weights) in enumerate(zip(links.candidates[0], links.weights[0], strict=True)):
        graph[mention, candidates[candidates >= 0]] = weights[candidates >= 0] / max(weights.sum(), 1e-30)
    staying = graph + np.eye(len(graph)) / 2
    walk = np.linalg.matrix_power((staying + graph.T) / (staying + graph.T).sum(axis=1, keepdims=True), 4)
    walk /= np.linalg.norm(walk, axis=1, keepdims=True)
    tables = [graph, np.sqrt(staying @ staying.T), np.sqrt(graph @ graph), np.sqrt(staying.T @ staying), walk @ walk.T]
    expected = np.stack([table[pairs.anaphor, pairs.candidate] for table in tables], axis=1)
    np.testing.assert_allclose(pairs.features.values[:, [1, 4, 5, 6, 7]], expected, atol=1e-5)
    assert np.bincount(pairs.anaphor).max() == learned.SHORTLIST


def test_sharing_columns_in_a_long_passage_changes_few_links(monkeypatch):
    links, anaphors, coefficients = story()
    exact = learned.make_pairs(links, anaphors)
    monkeypatch.setattr(learned, "EXACT_MENTIONS", len(anaphors) // 2)
    shared = learned.make_pairs(links, anaphors)
    assert 0 < np.abs(shared.features.values - exact.features.values)[:, 7::8].mean() < 0.08
    first, second = (learned.link(pairs, coefficients, anaphors)[0][anaphors] for pairs in (exact, shared))
    assert (first == second).mean() > 0.9
