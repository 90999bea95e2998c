import inspect
import json
from dataclasses import replace

import plotly.graph_objects as go
import pytest

import linklens
from linklens.figures import charts, citation_figures, head_figures, patch_figures, study_figures
from linklens.figures.head_grid import head_grid
from linklens.reports.groups import group_view
from linklens.reports.head_view import head_view
from linklens.reports.heads import calibration_table, slice_table
from linklens.store.attachments import read_ablations
from linklens.store.runs import list_runs
from linklens.studies.citation_heads import current_citation_heads
from linklens.studies.citations import browse, with_pooled
from linklens.studies.combine import stored_combinations
from linklens.studies.kinds import stored_kinds
from linklens.studies.patch import current_maps


def test_a_heatmap_cell_is_its_heads_lead_over_the_baseline(tiny, stories):
    study = linklens.scan_heads(tiny(), stories)
    heatmap = study.heatmap()
    rules = study.baselines().set_index("system").conll_f1["rules"]
    assert heatmap.data[0].z[2][1] == pytest.approx(study.heads().conll_f1[6] - rules, abs=1e-4)


def named(meta, revision):
    return meta.model_copy(update={"model": meta.model.model_copy(update={"revision_name": revision})})


def test_every_figure_is_valid_plotly_and_carries_its_source():
    runs = {run.title: run for run in list_runs()}
    run, smaller = (runs[f"SmolLM2-{size}-Instruct on bookcoref-predicted"] for size in ("1.7B", "135M"))
    view, combinations, results = head_view(run), stored_combinations(run), with_pooled(browse())
    steps = [replace(run, meta=named(run.meta, f"step{step}")) for step in (0, 512)]
    patched = next(one for one in current_maps() if one.meta.model.ref == run.model and one.does_the_task)
    following = next(one for one in current_citation_heads() if one.meta.model.ref == smaller.model)
    arguments = {
        head_figures.gap_heatmap: [(group_view(runs["gpt2 on winobias"], "stereotype"),)],
        head_figures.kind_heatmap: [(run, stored_kinds(run), "induction")],
        patch_figures.effect_heatmap: [(patched, [view.best])],
        patch_figures.effect_against_links: [(patched, run)],
        citation_figures.mrr_heatmap: [(following, 0)],
        citation_figures.mrr_against_links: [(following, smaller, 5)],
        head_figures.heatmap: [(view, [view.best]), (head_view(run, "spearman"),), (head_view(run, baseline=None),)],
        head_figures.by_layer: [(view,), (head_view(run, "spearman"),)],
        head_figures.by_slice: [(slice_table(run, view.best), "rules")],
        head_figures.calibration: [(calibration_table(run, view.best),)],
        study_figures.combination_curve: [(run, combinations)],
        study_figures.error_overlap: [(run, combinations[-1])],
        study_figures.ablation_effects: [(run, read_ablations(run)[0], kind) for kind in ("loss", "link_f1")],
        study_figures.by_depth: [([run, smaller],)],
        study_figures.by_step: [(steps,)],
        study_figures.side_by_side: [(steps,)],
        study_figures.across_corpora: [(run, runs["SmolLM2-1.7B-Instruct on litbank"])],
        citation_figures.curves: [(results, ["fusion", "nn0", "random"])],
        citation_figures.by_topic: [(results["pooled"], "fusion", "bm25", 0, citation_figures.colours_of([]))],
    }
    modules = (head_figures, patch_figures, study_figures, citation_figures)
    functions = [one for module in modules for one in vars(module).values() if inspect.isfunction(one)]
    assert {one for one in functions if one.__annotations__["return"] is go.Figure} == {
        *arguments,
        charts.figure,
        head_grid,
    }
    figures = [draw(*call) for draw, calls in arguments.items() for call in calls]
    for figure in [*figures, citation_figures.curves(results, ["nn0"], paper=True, columns=2)]:
        validated = go.Figure(json.loads(figure.to_json()))
        assert validated.data and "Linklens" in validated.layout.meta["source"]
