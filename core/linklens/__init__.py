"""See how models link text to what it refers to. No model library is imported until a function needs one."""

from linklens.api import (
    CitationStudy,
    HeadStudy,
    PatchStudy,
    baselines,
    compare,
    evaluate_citations,
    fetch,
    import_run,
    inspect,
    locate,
    patch,
    scan_heads,
    score,
)
from linklens.errors import LinklensError
from linklens.version import __version__

__all__ = [
    "CitationStudy",
    "HeadStudy",
    "LinklensError",
    "PatchStudy",
    "__version__",
    "baselines",
    "compare",
    "evaluate_citations",
    "fetch",
    "import_run",
    "inspect",
    "locate",
    "patch",
    "scan_heads",
    "score",
]
