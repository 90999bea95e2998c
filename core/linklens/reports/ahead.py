"""Resampling that is done before it is asked for, while the server would otherwise wait."""

import threading
from contextlib import suppress
from functools import lru_cache

from linklens.errors import LinklensError
from linklens.reports.head_answer import head_answer
from linklens.reports.head_view import head_view
from linklens.reports.runs import runs_to_open
from linklens.store.runs import Run

# By then the browser has drawn the page, and no longer needs the processor.
_PAUSE_SECONDS = 3


def _first_page() -> None:
    with suppress(LinklensError):  # the page will meet it again, and say so
        for run in runs_to_open()[:1]:
            view = head_view(run)
            head_answer(view)
            view.leader_table()


def start_first_page() -> None:
    """For a new server, which has Streamlit to import meanwhile."""
    threading.Thread(target=_first_page, daemon=True).start()


@lru_cache(maxsize=4)
def prepare_slices(run: Run, baseline: str | None) -> None:
    """Once, so that choosing a slice only has to draw it."""
    views = [head_view(run, "link_f1", baseline, name) for name in run.filled_slices]
    timer = threading.Timer(_PAUSE_SECONDS, lambda: [(view.differences, view.winners) for view in views])
    timer.daemon = True
    timer.start()
