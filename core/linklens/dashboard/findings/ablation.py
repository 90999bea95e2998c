"""What switching heads off does."""

from functools import partial

import streamlit as st

from linklens import jobs
from linklens.corpora.prepare import evenly_spaced
from linklens.dashboard import address, current, job_widgets, widgets
from linklens.dashboard.findings import picking
from linklens.figures.ablation import ablation_effects
from linklens.head import list_heads, write_heads
from linklens.reports.ablation import ablation_finding, ablation_table, ablation_title
from linklens.store.attachments import Ablation, AblationShelf
from linklens.store.runs import Run
from linklens.studies.causal.ablation import MODES, TOKENS_AFTER, AblateRequest
from linklens.studies.costs import passes_cost
from linklens.studies.heads.scanning import ScanRequest


def _under_way(run: Run, key: str | None) -> jobs.Job | None:
    """The job that was asked for this result, if it has not brought it yet."""
    for job in jobs.list_jobs():
        request = job.request
        if isinstance(request, AblateRequest) and request.scan.run == run.key and request.key(run) == key:
            return None if job.state == "done" else job
    return None


def show(run: Run) -> None:
    newest_first = sorted(AblationShelf(run).all(), key=lambda one: one.meta.provenance.created, reverse=True)
    stored = {one.meta.key: one for one in newest_first}
    asked = address.get("ablation")
    with st.container():
        if asked not in stored and (job := _under_way(run, asked)):
            widgets.finding(f"{job.label.title}: there is no result yet.")
            job_widgets.status(job)
        elif stored:
            _result(run, stored)
        else:
            widgets.finding("No head of this run has been switched off yet.")
            current.describe(run)
    st.subheader("Switch heads off", anchor=False)
    _form(run, set(stored))


def _result(run: Run, stored: dict[str, Ablation]) -> None:
    summary = st.container(gap="xsmall")
    titles = {key: ablation_title(one) for key, one in stored.items()}
    ablation = stored[address.choice("Ablation", "ablation", list(stored), format_func=titles.get)]
    with summary:
        widgets.finding(ablation_finding(ablation))
        current.describe(run)
    for column, kind in zip(st.columns(2, gap="medium"), ("loss", "link_f1"), strict=True):
        with column:
            widgets.chart(ablation_effects(run, ablation, kind), f"ablation-{kind}")
    widgets.table(ablation_table(run, ablation), "ablation")
    widgets.note(
        "Excess is the chosen heads' change minus that of random heads from the same layers; its interval "
        f"resamples passages and draws. “Just after” is the {TOKENS_AFTER} tokens after an anaphor. "
        "Later heads are those above the lowest layer switched off."
    )


def _form(run: Run, stored: set[str]) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        ranking = current.ranking()
        total = len(run.ids)
        mode = address.choice("Replace their output by", "mode", MODES, widget=st.radio, horizontal=True)
        sample = address.number("Passages", "sample", 1, total, min(10, total))
        draws = address.number("Draws of random heads", "draws", 2, 100, 5)
    with right:
        heads = picking.heads(run, ranking, ranking) or run.ranked_by(ranking)[: picking.TOP]
    request = AblateRequest(
        scan=ScanRequest(run=run.key), heads=write_heads(heads), mode=mode, sample=sample, draws=draws
    )
    show_its_result = partial(address.put, ablation=request.key(run))
    with left:
        if request.key(run) in stored:
            is_shown = address.get("ablation") == request.key(run)
            widgets.note("This one is stored" + (", and shown above." if is_shown else "."))
            st.button("Show it", on_click=show_its_result, disabled=is_shown)
            return
        tokens = (draws + 2) * sum(passage.tokens for passage in evenly_spaced(run.meta.passages, sample))
        title = f"Switching off {list_heads(heads)} of {run.title}"
        cost = passes_cost(run, tokens)
        job_widgets.button("Switch them off", request, title=title, cost=cost, on_start=show_its_result)
        if job_widgets.is_running(request):
            widgets.note("Its result will be shown above.")
