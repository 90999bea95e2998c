"""The library: the command line's jobs, returning data frames and Plotly figures.

A frame's `attrs["source"]` and a figure's `layout.meta["source"]` say where its numbers came from.
"""

from linklens.api.checking import check, references
from linklens.api.citation_heads import CitationHeadStudy, citation_heads
from linklens.api.citations import CitationStudy, evaluate_citations
from linklens.api.corpora import baselines, fetch, inspect, score
from linklens.api.head_study import HeadStudy
from linklens.api.locating import locate
from linklens.api.patching import PatchStudy, patch
from linklens.api.paths import PathStudy, paths
from linklens.api.publishing import publish
from linklens.api.resolving import Resolution, resolve
from linklens.api.saving import save_chart, save_table
from linklens.api.scanning import compare, import_run, scan_heads

__all__ = [
    "CitationHeadStudy",
    "CitationStudy",
    "HeadStudy",
    "PatchStudy",
    "PathStudy",
    "Resolution",
    "baselines",
    "check",
    "citation_heads",
    "compare",
    "evaluate_citations",
    "fetch",
    "import_run",
    "inspect",
    "locate",
    "patch",
    "paths",
    "publish",
    "references",
    "resolve",
    "save_chart",
    "save_table",
    "scan_heads",
    "score",
]
