import inspect
import json
import pkgutil
from importlib import import_module

import plotly.graph_objects as go
import pytest

import linklens
from linklens.figures import charts
from linklens.figures.ablation import ablation_effects
from linklens.figures.circuit import circuit_picture
from linklens.figures.citation_colours import colours_of
from linklens.figures.citation_heads import mrr_against_links, mrr_heatmap
from linklens.figures.citations import by_topic, curves, leaders_by_topic
from linklens.figures.combination import combination_bars, combination_chart, combination_curve, error_overlap
from linklens.figures.comparison import across_corpora, by_depth, by_step, side_by_side
from linklens.figures.head_grid import head_grid
from linklens.figures.heads import by_layer, by_slice, calibration, gap_heatmap, heatmap, kind_heatmap, profile_chart
from linklens.figures.patching import effect_against_links, effect_heatmap, preferences
from linklens.reports.agreement import Agreement
from linklens.reports.conditions import group_view
from linklens.reports.head_view import head_view
from linklens.reports.heads import calibration_table, slice_table
from linklens.reports.patching.circuit import CircuitView
from linklens.store.attachments import AblationShelf
from linklens.store.runs import list_runs
from linklens.studies.causal.circuit import stored_circuit
from linklens.studies.causal.patching import current_maps
from linklens.studies.citation_heads.scoring import current_citation_heads
from linklens.studies.citations.experiment import browse, with_pooled
from linklens.studies.heads.combination import stored_combinations
from linklens.studies.heads.kinds import stored_kinds


def test_a_heatmap_cell_is_its_heads_lead_over_the_baseline(tiny, stories):
    study = linklens.scan_heads(tiny(), stories)
    heatmap = study.heatmap()
    rules = study.baselines().set_index("system").conll_f1["rules"]
    assert heatmap.data[0].z[2][1] == pytest.approx(study.heads().conll_f1[6] - rules, abs=1e-4)


def test_every_figure_is_valid_plotly_and_carries_its_source():
    runs = {run.title: run for run in list_runs()}
    run, smaller = (runs[f"SmolLM2-{size}-Instruct on bookcoref-predicted"] for size in ("1.7B", "135M"))
    view, combinations, results = head_view(run), stored_combinations(run), with_pooled(browse())
    steps = [one for one in runs.values() if one.step is not None]
    patched = next(one for one in current_maps() if one.meta.model.ref == run.model and one.does_the_task)
    following = next(one for one in current_citation_heads() if one.meta.model.ref == smaller.model)
    arguments = {
        gap_heatmap: [(group_view(runs["gpt2 on winobias"], "stereotype"),)],
        kind_heatmap: [(run, stored_kinds(run), "induction")],
        effect_heatmap: [(patched, [view.best])],
        effect_against_links: [(patched, run)],
        circuit_picture: [(CircuitView(patched, stored_circuit(patched), run),)],
        mrr_heatmap: [(following, 0)],
        mrr_against_links: [(following, smaller, 5)],
        heatmap: [(view, [view.best]), (head_view(run, "spearman"),), (head_view(run, baseline=None),)],
        by_layer: [(view,), (head_view(run, "spearman"),)],
        by_slice: [(slice_table(run, view.best), "rules")],
        calibration: [(calibration_table(run, view.best),)],
        profile_chart: [(view, view.best, which) for which in ("slices", "weights")],
        combination_chart: [(run, combinations, which, "conll_f1") for which in ("scores", "errors")],
        combination_curve: [(run, combinations)],
        combination_bars: [(run, combinations[:3])],
        preferences: [(patched,)],
        error_overlap: [(run, combinations[-1])],
        ablation_effects: [(run, AblationShelf(run).all()[0], kind) for kind in ("loss", "link_f1")],
        by_depth: [([run, smaller],)],
        by_step: [(steps,)],
        side_by_side: [(steps,)],
        across_corpora: [(Agreement.of(run, runs["SmolLM2-1.7B-Instruct on litbank"]),)],
        curves: [(results, ["fusion", "nn0", "random"])],
        leaders_by_topic: [(results["pooled"], 0)],
        by_topic: [(results["pooled"], "fusion", "bm25", 0, colours_of([]))],
    }
    modules = [import_module(one.name) for one in pkgutil.iter_modules(linklens.figures.__path__, "linklens.figures.")]
    functions = [one for module in modules for one in vars(module).values() if inspect.isfunction(one)]
    assert {one for one in functions if one.__annotations__.get("return") is go.Figure} == {
        *arguments,
        charts.figure,
        head_grid,
    }
    figures = [draw(*call) for draw, calls in arguments.items() for call in calls]
    for figure in [*figures, curves(results, ["nn0"], paper=True, columns=2, marked_width=1)]:
        validated = go.Figure(json.loads(figure.to_json()))
        assert validated.data and "Linklens" in validated.layout.meta["source"]
