"""Your text's arrows follow its edits, once they have been asked for."""

import time
from datetime import UTC, datetime

import streamlit as st

from linklens import jobs
from linklens.corpora.alignment import is_edit
from linklens.corpora.passage import Passage
from linklens.corpora.proposals import MAX_TEXT_CHARACTERS
from linklens.dashboard import job_widgets, resolving
from linklens.dashboard.work import answers, draft, outbox
from linklens.dashboard.work.desk import Desk
from linklens.dashboard.work.text_form import cut_from
from linklens.store import history
from linklens.store.runs import Run
from linklens.store.schema import Work
from linklens.studies.costs import CHARACTERS_A_TOKEN, is_light, run_cost
from linklens.studies.heads.redrawing import RedrawRequest

# A warm worker is mostly done by then, and the page is drawn once, with the new arrows.
_WAIT_SECONDS = 1
_LOOK_SECONDS = 0.02


def last_linked(work: Work, run: Run) -> Passage | None:
    """The latest labelled text up to this version whose links this model has drawn, or else a later one."""
    versions = [*work.versions[work.current :: -1], *work.versions[work.current + 1 :]]
    drafts = dict.fromkeys(version.state.get("draft") for version in versions)
    return next((draft.load(one) for one in drafts if draft.has_links(run, one)), None)


def needed(desk: Desk, run: Run) -> RedrawRequest | None:
    """None if the links are there. New words need it only if they are an edit of a text whose links were drawn."""
    labelled = draft.path(desk.state.get("draft"))
    old = draft.load(desk.state.get("draft"))
    if labelled is None or old is None:
        return None
    edited = desk.upload("typed")
    if edited is None:
        is_missing = old.mentions and draft.linked(run, run.heads[0], old) is None
        return RedrawRequest(run=run.key, labelled=labelled) if is_missing else None
    words = desk.form.words(desk.state, "typed")
    # The answer replaces this version, so an earlier one must hold the old labels.
    if len(words) > MAX_TEXT_CHARACTERS or not history.step_to_undo(desk.work) or not last_linked(desk.work, run):
        return None
    request = RedrawRequest(
        run=run.key,
        labelled=labelled,
        edited=edited,
        cut_from=tuple(filter(None, map(draft.path, cut_from(desk.state)))),
        all_mentions=resolving.wants_things(),
    )
    return request if is_edit(old.text, words) else None


def _own_jobs(work: Work) -> list[jobs.Job]:
    return [job for job in jobs.list_jobs(lambda job: job.work_id == work.id) if isinstance(job.request, RedrawRequest)]


def under_way(work: Work) -> jobs.Job | None:
    """It may be for an earlier edit. The next then waits for it, which is quicker than loading the model twice."""
    return next((job for job in _own_jobs(work) if job.state == "running"), None)


def _tokens(desk: Desk) -> float:
    return len(desk.form.words(desk.state, "typed")) / CHARACTERS_A_TOKEN


def _title(desk: Desk) -> str:
    return f"Linking “{desk.title}”"


def _is_held_up(work: Work) -> bool:
    """By a job that is running, or that has failed or been cancelled since the last change."""
    changed_ago = (datetime.now(UTC) - datetime.fromisoformat(work.changed)).total_seconds()
    return any(
        job.state == "running" or (job.state != "done" and job.ended_ago < changed_ago) for job in _own_jobs(work)
    )


def _is_expected(desk: Desk, run: Run, request: RedrawRequest) -> bool:
    work = desk.work
    if request.edited and work.undone:  # Undo is to show the words as they were left
        return False
    return last_linked(work, run) is not None and is_light(run, _tokens(desk)) and not _is_held_up(work)


def follow(desk: Desk, run: Run) -> Desk:
    """Starts the job that the user's last change calls for, once. Merely opening a text starts none."""
    request = needed(desk, run) if outbox.has_changed(desk.work.id) else None
    turn = (request, len(desk.work.actions))
    if request is None or st.session_state.get("redrawn") == turn or not _is_expected(desk, run, request):
        return desk
    job = job_widgets.start(_title(desk), request, run_cost(run, _tokens(desk)), desk.prepare())
    st.session_state["redrawn"] = turn
    # After a change of mentions the browser has taken the old arrows away, so it is not kept waiting for them.
    deadline = time.monotonic() + (_WAIT_SECONDS if request.edited else 0)
    while time.monotonic() < deadline and not job.read("ended"):
        time.sleep(_LOOK_SECONDS)
    return Desk(desk.form, answers.take(desk.form, desk.work))


def button(desk: Desk, run: Run, request: RedrawRequest) -> None:
    label = "Redraw the links" if request.edited else "Draw the links"
    cost = run_cost(run, _tokens(desk))
    desk.button(label, request, title=_title(desk), cost=cost, key="job-links", is_cost_beneath=True)
