"""The Citations page's view for rankers of the user's own."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linklens.citations.catalogue import CHANCE, RANKERS
from linklens.citations.task import POOLED
from linklens.dashboard import address, job_widgets, widgets
from linklens.dashboard.citations import choices
from linklens.dashboard.citations.labels import desk_of
from linklens.dashboard.work.desk import Desk
from linklens.dashboard.work.form import changed
from linklens.reports import citation_answers
from linklens.reports.runs import local_time
from linklens.store.citations import RankingShelf
from linklens.store.schema import FROM_AN_ADDRESS
from linklens.store.tasks import Task
from linklens.store.uploads import find_upload, remove_upload
from linklens.store.work import WorkShelf
from linklens.studies.citations.experiment import CitationsRequest, Results
from linklens.studies.costs import corpus_cost


def _request(task: Task | None, desk: Desk) -> CitationsRequest | None:
    file = desk.upload("scores")
    return CitationsRequest(rankers=CHANCE, run_files=(file,), task=task.folder if task else None) if file else None


def take_result(task: Task | None) -> None:
    """Before the curves are drawn, so that a ranker that was just scored is among them."""
    desk = desk_of(task)
    if desk is None:
        return
    if find_upload(released := address.get("scores")):
        desk.change(FROM_AN_ADDRESS, partial(changed, scores=released))
        desk = desk_of(task) or desk
        address.complete(scores=None)
    request = _request(task, desk)
    if request is None or (answer := job_widgets.collect(request)) is None:
        return
    (upload,) = answer
    said = f"Scored {upload.ranker} on {', '.join(upload.sets)}. It is drawn with the other curves."
    st.session_state["scored"] = [said, *upload.notes]
    widgets.say(said)
    desk.change("Score the run file", partial(changed, scores=None))
    remove_upload(request.run_files[0])
    if task is None:  # its record served only to hold the file
        WorkShelf().delete(desk.work.id)
    chosen = address.get("rankers")
    address.put(rankers=None if chosen is None else f"{chosen},{upload.ranker}")


def show(task: Task | None, results: Results, top: DeltaGenerator) -> None:
    with top:
        widgets.answer(citation_answers.best_ranker(results[choices.whole(results)], 0))
    widgets.note(
        "A TREC run file has CITANCE Q0 SID RANK SCORE TAG on each line, as in “C00-2123:1 Q0 179 1 0.93 my-ranker”. "
        "The command “linklens citation-task FOLDER” writes the citances and sentences under those ids. "
        "Your ranker is then drawn with the rest, and replaces any earlier one with the same tag."
    )
    if not widgets.require_operator():
        return
    if (desk := desk_of(task)) is None:
        widgets.problem("No run file can be added while this set's record is damaged.")
        return
    file = desk.file("scores", "TREC run file", is_the_work=False)
    if file and (request := _request(task, desk)):
        cost = f"This takes some seconds. {'' if task else corpus_cost('scisumm')}"
        job_widgets.button("Score it", request, title=f"Scoring {file.name}", cost=cost)
    elif scored := st.session_state.get("scored"):
        widgets.finding(scored[0])
        widgets.warn(scored[1:])
    by_set = {name: found for name, found in results.items() if name != POOLED}
    own = {name for found in by_set.values() for name, one in found.items() if one.meta.ranker not in RANKERS}
    for name in sorted(own):
        metas = [found[name].meta for found in by_set.values() if name in found]
        with st.container(horizontal=True, vertical_alignment="center"):
            sets = ", ".join(meta.set for meta in metas)
            made = local_time(metas[0].provenance.created)
            widgets.facts(name, sets, f"from {metas[0].file}", made)
            everywhere = name in results.get(POOLED, {})
            curve = {"view": None, "ranker": name, "set": None if everywhere else metas[0].set}
            st.button("See its curve", key=f"curve-{name}", on_click=address.put, kwargs=curve)
            delete = partial(_delete, name, task)
            widgets.delete_button("ranker", name, "Its scores will be gone for good.", delete, key=name)


def _delete(name: str, task: Task | None) -> None:
    RankingShelf(task).delete_ranker(name)
    st.session_state.pop("scored", None)
