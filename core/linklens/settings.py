"""Where things live. Read afresh on every call, so the environment can change under a notebook."""

import os
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from linklens.errors import LinklensError

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
DTYPES = ("float32", "bfloat16", "float16")
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXT_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"  # resolves nearly as well as the 1.7B model
_IDLE_SECONDS = 600
_MOST_IDLE_SECONDS = 7 * 24 * 3600

# Set while a page is drawn for someone who is not the server's owner.
visiting: ContextVar[bool] = ContextVar("visiting", default=False)


def _folder(variable: str, name: str) -> Path:
    chosen = os.environ.get(variable)
    return Path(chosen).expanduser().absolute() if chosen else user_cache_path("linklens") / name


def data_dir() -> Path:
    return _folder("LINKLENS_DATA", "data")


def cache_dir() -> Path:
    """For a visitor it is a place that holds nothing and cannot be written, so whatever is stored is private."""
    return Path(os.devnull, "private") if visiting.get() else public_dir()


def public_dir() -> Path:
    """The same folder, for the only things in it that a visitor may see: runs, their links and results on them."""
    return _folder("LINKLENS_CACHE", "results")


def idle_seconds() -> int:
    """How long the dashboard's worker waits for another job before it gives its memory back."""
    chosen = os.environ.get("LINKLENS_IDLE_SECONDS") or str(_IDLE_SECONDS)
    if not chosen.isdecimal():
        raise LinklensError(f"LINKLENS_IDLE_SECONDS must be a whole number of seconds, not {chosen!r}.")
    return min(int(chosen), _MOST_IDLE_SECONDS)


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


def run_roots() -> list[Path]:
    return [public_dir(), shipped_dir()]
