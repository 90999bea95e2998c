"""Where things live. Read afresh on every call, so the environment can change under a notebook."""

import os
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
DTYPES = ("float32", "bfloat16", "float16")
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def _folder(variable: str, name: str) -> Path:
    chosen = os.environ.get(variable)
    return Path(chosen).expanduser().absolute() if chosen else user_cache_path("linklens") / name


def data_dir() -> Path:
    return _folder("LINKLENS_DATA", "data")


def cache_dir() -> Path:
    return _folder("LINKLENS_CACHE", "results")


def steps_dir() -> Path:
    """The finished steps of long jobs, from which they resume."""
    return cache_dir() / "parts"


@cache
def app_dir() -> Path:
    """The folder with app.py, pages/ and cache/: the checkout, or the copy inside a wheel."""
    package = Path(__file__).resolve().parent
    return package / "_app" if (package / "_app" / "app.py").is_file() else package.parents[1]


def shipped_dir() -> Path:
    return app_dir() / "cache"


def result_roots() -> list[Path]:
    """The user's results first, so that a recomputed one wins over a shipped one."""
    return [cache_dir(), shipped_dir()]
