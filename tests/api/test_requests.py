"""The library asks for a job with the same options and defaults as the command line."""

import inspect
from dataclasses import fields

import pytest

import linklens
from linklens.head import list_heads, parse_heads
from linklens.studies.causal.ablation import AblateRequest
from linklens.studies.causal.patching import PatchRequest
from linklens.studies.causal.paths import PathsRequest
from linklens.studies.citation_heads.scoring import CitationHeadsRequest
from linklens.studies.citations.experiment import CitationsRequest
from linklens.studies.citations.locating import LocateRequest
from linklens.studies.citations.manuscript.checking import CheckRequest, ReferencesRequest
from linklens.studies.heads.scanning import PassageRequest, ScanRequest
from linklens.studies.resolving.text import ResolveRequest


@pytest.mark.parametrize(
    ("function", "request_type"),
    [
        (linklens.scan_heads, ScanRequest),
        (linklens.baselines, PassageRequest),
        (linklens.HeadStudy.ablate, AblateRequest),
        (linklens.evaluate_citations, CitationsRequest),
        (linklens.locate, LocateRequest),
        (linklens.patch, PatchRequest),
        (linklens.paths, PathsRequest),
        (linklens.check, CheckRequest),
        (linklens.references, ReferencesRequest),
        (linklens.citation_heads, CitationHeadsRequest),
        (linklens.resolve, ResolveRequest),
    ],
)
def test_a_function_has_its_requests_fields(function, request_type):
    parameters = inspect.signature(function).parameters
    for field in fields(request_type):
        # A study is its run, a file may be a text, and only the page adds things to given mentions.
        if field.name not in ("scan", "run", "file", "adds_things"):
            assert parameters[field.name].default in (field.default, inspect.Parameter.empty), field.name


def test_ablate_switches_off_the_best_five_unless_told_otherwise(cli, tiny, stories):
    printed = cli("ablate", "--model", tiny(), "--corpus", stories, "--draws", 2)
    frame = linklens.scan_heads(tiny(), stories).ablate(draws=2, force=True)
    assert len(printed["heads"]) == 5 and list_heads(parse_heads(printed["heads"])) in frame.attrs["source"]
    assert frame.excess.tolist() == pytest.approx([effect["excess"]["change"] for effect in printed["effects"]])
