"""What surrounds every page: its warnings, its errors, the jobs under way, and the finishing of its address."""

import logging
from contextvars import ContextVar

import streamlit as st

from linklens.dashboard import address, job_widgets, widgets
from linklens.errors import LinklensError, log

_SHOWN_WARNINGS = 5
_warnings: ContextVar[list[str] | None] = ContextVar("warnings", default=None)


def _keep_warning(record: logging.LogRecord) -> bool:
    """A damaged file, for one, is passed over with a warning. The reader should see that, not only the log."""
    if (kept := _warnings.get()) is not None:
        kept.append(record.getMessage())
    return True


log.addFilter(_keep_warning)


def show(page: st.Page) -> None:
    warnings: list[str] = []
    _warnings.set(warnings)
    address.begin(page.url_path)
    job_widgets.begin()
    above = st.container(key="warnings")
    try:
        page.run()
    except widgets.EndOfPage:
        pass
    except LinklensError as error:
        widgets.problem(error)
    with above:
        widgets.warn(list(dict.fromkeys(warnings))[:_SHOWN_WARNINGS])
    job_widgets.finish()
    widgets.show_what_happened()
    address.finish()
