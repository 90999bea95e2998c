"""What switching heads off does."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linklens import jobs
from linklens.corpora.prepare import evenly_spaced
from linklens.dashboard import address, current, job_widgets, picking, widgets
from linklens.figures import folds
from linklens.figures.ablation import ablation_effects
from linklens.head import Head, list_heads, parse_heads, write_heads
from linklens.reports import plain
from linklens.reports.ablation import (
    WHAT_IS_AN_ABLATION,
    ablation_answer,
    ablation_title,
)
from linklens.reports.table import in_sentence
from linklens.store.attachments import Ablation, AblationShelf
from linklens.store.runs import Run
from linklens.studies.causal.ablation import MODES, AblateRequest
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
    opening = st.container()
    left, right = widgets.chart_and_side()
    with right:
        widgets.note(WHAT_IS_AN_ABLATION)
        listing = st.container(gap="xsmall")
        options = st.popover("Options", type="tertiary")
    request, picked = _form(run, listing, options)
    wanted = request.key(run)
    asked = address.get("ablation")
    job = None if asked in stored else _under_way(run, asked)
    ablation = None if job else stored.get(asked or "") or stored.get(wanted) or _newest(stored, picked)
    with opening:
        widgets.answer(ablation_answer(run, ablation) if ablation else _no_result(run, request, job))
    with left:
        if ablation:
            widgets.chart(ablation_effects(run, ablation), "ablation-loss")
        elif job:
            job_widgets.status(job)
        if len(stored) > bool(ablation):
            titles = {key: ablation_title(one) for key, one in stored.items()}
            shown = ablation.meta.key if ablation else None
            widgets.select("Stored results", titles, shown, partial(_open, stored), key="stored-ablation")
    is_answered = ablation and set(ablation.meta.heads) == set(parse_heads(request.heads or ""))
    with options if is_answered else right:
        if wanted not in stored:
            _offer(run, request, wanted)
    current.say_if_sliced()
    current.describe(run)
    if ablation:
        with widgets.in_full():
            widgets.blocks(folds.of_ablation(run, ablation))


def _newest(stored: dict[str, Ablation], picked: list[Head]) -> Ablation | None:
    """Of these very heads, if any are picked."""
    return next((one for one in stored.values() if not picked or set(one.meta.heads) == set(picked)), None)


def _open(stored: dict[str, Ablation], key: str) -> None:
    address.put(ablation=key, picked=write_heads(stored[key].meta.heads))


def _no_result(run: Run, request: AblateRequest, job: jobs.Job | None) -> str:
    asked = job.request if job and isinstance(job.request, AblateRequest) else request
    heads = parse_heads(asked.heads or "", run.shape)
    which = f"{heads[0].label} has" if len(heads) == 1 else f"These {plain.counted(len(heads), 'head')} have"
    return f"Not known yet. {which} not been switched off."


def _form(run: Run, listing: DeltaGenerator, options: DeltaGenerator) -> tuple[AblateRequest, list[Head]]:
    """The request, and the heads that were picked for it by hand."""
    with options:
        ranking = current.ranking()
        total = len(run.ids)
        mode = address.choice("Replace their output by", "mode", MODES, widget=st.radio, horizontal=True)
        sample = address.number("Passages", "sample", 1, total, min(10, total))
        draws = address.number("Draws of random heads", "draws", 2, 100, 5)
    with listing:
        ranked = run.ranked_by(ranking)
        hint = f"The top five by {in_sentence(ranking)}"
        picked = picking.heads("Heads to switch off", ranked, hint)
        heads = picked or ranked[: picking.TOP]
        picking.offer_alone(run, heads)
    request = AblateRequest(
        scan=ScanRequest(run=run.key), heads=write_heads(heads), mode=mode, sample=sample, draws=draws
    )
    return request, picked


def _offer(run: Run, request: AblateRequest, key: str) -> None:
    passages = evenly_spaced(run.meta.passages, request.sample)
    tokens = (request.draws + 2) * sum(passage.tokens for passage in passages)
    job_widgets.button(
        f"Switch them off on {plain.counted(len(passages), 'passage')}",
        request,
        title=f"Switching off {list_heads(parse_heads(request.heads or ''))} of {run.title}",
        cost=passes_cost(run, tokens),
        on_start=partial(address.put, ablation=key),
    )
