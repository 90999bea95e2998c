"""What surrounds every page: who is looking, their unsaved actions, warnings, errors, jobs and the address."""

import logging
from contextvars import ContextVar

import streamlit as st

from linklens import settings
from linklens.dashboard import address, job_widgets, widgets
from linklens.dashboard.access import may_operate
from linklens.dashboard.work import outbox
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
    settings.visiting.set(not may_operate(st.get_option("server.address"), st.context.headers))
    address.begin(page.url_path)
    received = outbox.receive() if widgets.is_operator() else None
    widgets.begin()
    job_widgets.begin()
    above = st.container(key="warnings")
    beside = st.sidebar.container(key="other-jobs")
    try:
        page.run()
    except widgets.EndOfPage:
        pass
    except LinklensError as error:
        widgets.problem(error)
    with above:
        widgets.warn(list(dict.fromkeys(warnings))[:_SHOWN_WARNINGS])
    job_widgets.finish(beside)
    address.finish()
    if received:
        outbox.answer(received)
    widgets.show_what_happened()
