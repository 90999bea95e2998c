"""See how models link text to what it refers to. No model library is imported until a function needs one."""

from linklens.api import (
    CitationHeadStudy,
    CitationStudy,
    HeadStudy,
    PatchStudy,
    Resolution,
    baselines,
    check,
    citation_heads,
    compare,
    evaluate_citations,
    fetch,
    import_run,
    inspect,
    locate,
    patch,
    resolve,
    scan_heads,
    score,
)
from linklens.errors import LinklensError
from linklens.version import __version__

__all__ = [
    "CitationHeadStudy",
    "CitationStudy",
    "HeadStudy",
    "LinklensError",
    "PatchStudy",
    "Resolution",
    "__version__",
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
    "resolve",
    "scan_heads",
    "score",
]
