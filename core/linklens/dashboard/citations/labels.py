"""Whose labels the page shows: CL-SciSumm's, or a set that the user uploads."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linklens.citations.task import TASK_FILES, left_out_note
from linklens.dashboard import address, job_widgets, widgets
from linklens.dashboard.work import choosing
from linklens.dashboard.work.desk import Desk
from linklens.dashboard.work.forms import SET
from linklens.errors import DamagedFileError
from linklens.keys import digest
from linklens.reports import citation_answers
from linklens.reports import citations as reports
from linklens.store.tasks import Task, keep_uploaded_task, list_tasks
from linklens.store.work import open_work
from linklens.studies.citations.experiment import CitationsRequest, Results
from linklens.studies.citations.stored import Stored

_PUBLIC = "scisumm"
_EXPERIMENT = "The citation experiment"
_OF_ONE_SET = (
    "rankers",
    "ranker",
    "versus",
    "show",
    "set",
    "topic",
    "citance",
    "first",
    "second",
    "order",
    "reader",
    "shade",
    "scores",
)


def desk_of(task: Task | None) -> Desk | None:
    """CL-SciSumm has one too, for a run file that waits to be scored. A damaged record is passed over."""
    try:
        return Desk(SET, open_work(task.id if task else digest(_PUBLIC), SET.kind))
    except DamagedFileError:  # the shelf has warned of it, by name
        return None


def choose() -> Task | None:
    tasks = {task.id: task for task in list_tasks()}
    if address.get("task") not in (None, _PUBLIC, *tasks):
        widgets.warn(
            ["The labelled set that this address names is private or deleted. These are CL-SciSumm's results."]
        )
        address.complete(task=None)
    if not tasks:
        return None
    names = {_PUBLIC: "CL-SciSumm"} | {key: task.name for key, task in tasks.items()}
    with st.sidebar:
        task = tasks.get(address.choice("Labelled set", "task", list(names), format_func=names.get, resets=_OF_ONE_SET))
        if task and (desk := desk_of(task)):
            desk.bar(task.first_name)
            choosing.delete_button(SET, desk.work, task.name, partial(_open, None))
    return task


def _open(task: Task | None, **more: None) -> None:
    address.put(task=task.id if task else None, **more, **dict.fromkeys(_OF_ONE_SET))


def offer_experiment(task: Task | None, top: DeltaGenerator) -> None:
    if task is None:
        cost = "This takes about half an hour, and downloads a sentence encoder of 91 MB and a corpus of 4 MB."
    else:
        topics = task.topics()
        with top:
            citances = sum(len(one.citances) for one in topics)
            widgets.finding(f"{task.name} has {citances:,} citances of {len(topics)} papers, and no scores yet.")
        if task.left_out:
            widgets.warn([left_out_note(task.left_out)])
        cost = "This takes about ten seconds a paper. A sentence encoder of 91 MB is downloaded if it is not here."
    request = CitationsRequest(task=task.folder if task else None)
    job_widgets.button("Run the experiment", request, title=_EXPERIMENT, cost=cost)


def offer_the_rest(task: Task, scored: Stored) -> None:
    sets = [name for name in scored.sets if name not in scored.by_set]
    missing = f"Nothing is scored on {', '.join(sets)}" if sets else f"Still to score: {', '.join(scored.unscored)}"
    unpooled = ", so the sets are not pooled" * bool(sets)
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.note(f"The experiment is unfinished. {missing}{unpooled}.")
        job_widgets.button("Finish the experiment", CitationsRequest(task=task.folder), title=_EXPERIMENT, cost="")


def say_what_is_left_out(task: Task | None) -> None:
    if task and task.left_out:
        widgets.note(left_out_note(task.left_out))


def _take(files: Sequence[Any]) -> None:
    _open(keep_uploaded_task({file.name: file.getvalue() for file in files}), view=None)


def show(task: Task | None, by_set: Results, top: DeltaGenerator) -> None:
    any_ranker = {name: next(iter(found.values())) for name, found in by_set.items()}
    with top:
        widgets.answer(citation_answers.data_sets(any_ranker))
    say_what_is_left_out(task)
    widgets.note(
        "As measured from the files: the paper's Tables 1 and 4. A triplet is a citance, a target and another sentence."
    )
    widgets.table(reports.set_table(any_ranker), "sets")
    if widgets.is_operator():
        widgets.picker(f"A labelled set of your own: {', '.join(TASK_FILES)}, all at once", _take, several=True)
        widgets.note("The command “linklens citation-task FOLDER” writes CL-SciSumm in that layout, as an example.")
    widgets.table(reports.topic_table(any_ranker), "topics")
