"""The Runs page's form, its list of scans under way, and its stored runs."""

import io

import streamlit as st

from linklens import jobs, settings
from linklens.corpora.load import BUILT_IN, read_corpus_text
from linklens.dashboard import address, current, job_widgets, widgets
from linklens.errors import LinklensError
from linklens.models import short_name
from linklens.reports.runs import run_table
from linklens.reports.table import Table
from linklens.store import archive
from linklens.store.runs import Run, delete_run, list_runs
from linklens.store.uploads import save_upload
from linklens.studies.estimate import EstimateRequest
from linklens.studies.leaders import heads_to_export
from linklens.studies.scan import ScanRequest

_UPLOAD, _TYPED, _PATH = "Upload a file", "Type in bracket notation", "A file or folder on this machine"
_SMALL_EXPORT_HEADS = 16
_SHOWN_WARNINGS = 10


def _corpus() -> str | None:
    source = st.selectbox("Corpus", [*BUILT_IN, _UPLOAD, _TYPED, _PATH])
    if source == _UPLOAD:
        upload = st.file_uploader("JSON Lines, CoNLL-2012, CorefUD CoNLL-U or bracket notation", max_upload_size=200)
        return str(save_upload(upload.name, upload.getvalue())) if upload else None
    if source == _TYPED:
        text = st.text_area(
            "Labelled text", placeholder="[Ada|ada] fed [[her|ada] cat|cat], and [it|cat] ignored [her|ada]."
        )
        try:
            if text.strip() and read_corpus_text(text, "Your text", []):
                return str(save_upload("typed.txt", text.encode()))
        except LinklensError as error:
            widgets.problem(error)
        return None
    return st.text_input("Path").strip() if source == _PATH else source


def new_scan() -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        model = st.text_input(
            "Model", settings.SMALL_MODEL, help="A Hugging Face id, or a folder on this machine."
        ).strip()
        with st.expander("Options"):
            limit = st.number_input("Only the first N passages", 1, value=None)
            dtype = st.selectbox("Precision", settings.DTYPES, index=None, placeholder="The fastest safe one")
            device = st.text_input("Device", placeholder="The best available").strip() or None
            revision = st.text_input("Revision", placeholder="main").strip() or None
            use_filter = not st.checkbox("Keep passages that one entity dominates (--no-filter)")
    with right:
        corpus = _corpus()
    if model and corpus:
        _estimate_and_start(
            ScanRequest(
                model=model,
                corpus=corpus,
                limit=limit,
                dtype=dtype,
                device=device,
                revision=revision,
                use_filter=use_filter,
            )
        )


def _estimate_and_start(scan: ScanRequest) -> None:
    request = EstimateRequest(scan=scan)
    job = job_widgets.finished("estimate", request)
    if job is None:
        job_widgets.button("Estimate time and memory", request, slot="estimate")
        return
    estimate = job.answer(request)
    widgets.finding(estimate.summary)
    widgets.warn([*job.warnings, *estimate.notes][:_SHOWN_WARNINGS])
    if estimate.memory_bytes > estimate.free_bytes:
        widgets.warn(["This probably will not fit in memory. Try bfloat16 or a smaller model."])
    if st.button("Start the scan", type="primary"):
        jobs.start(f"{short_name(scan.model)} on {short_name(scan.corpus)}", scan)
        address.put(estimate=None)
        st.rerun()


def scans() -> None:
    runs = {run.key: run for run in list_runs()}
    for job in jobs.list_jobs():
        if not isinstance(request := job.request, ScanRequest):
            continue
        with st.container(border=True, gap="xsmall"):
            widgets.finding(job.title)
            done = job_widgets.status(job)
            for warning in job.warnings[:_SHOWN_WARNINGS]:
                widgets.note(warning)
            with st.container(horizontal=True, vertical_alignment="center"):
                if done and job.answer(request) in runs:
                    _open_link(runs[job.answer(request)])
                if job.state in ("cancelled", "failed") and st.button("Resume", key=f"resume-{job.id}"):
                    jobs.start(job.title, request)
                    job.forget()
                    st.rerun()
                if job.state != "running":
                    st.button("Dismiss", key=f"dismiss-{job.id}", type="tertiary", on_click=job.forget)


def _open_link(run: Run) -> None:
    st.page_link("pages/heads.py", label="Open the heatmap", icon=":material/grid_on:", query_params=current.link(run))


def _exported(run: Run, small: bool) -> bytes:
    file = io.BytesIO()
    archive.export_run(run, file, heads_to_export(run, _SMALL_EXPORT_HEADS if small else None))
    return file.getvalue()


def stored_runs() -> None:
    runs = {run.key: run for run in list_runs()}
    listing = st.container()
    left, right = st.columns(2, gap="medium")
    if widgets.is_operator():
        with right:
            _import()
    if not runs:
        return
    with listing:
        rows = run_table(list(runs.values())).rows
        brief = [
            row | {"id": row["id"][:6], "model": short_name(row["model"]), "corpus": short_name(row["corpus"])}
            for row in rows
        ]
        widgets.table(Table(brief), "runs", saved=Table(rows))
    with left:
        run = runs[st.selectbox("Run", list(runs), format_func=lambda key: f"{runs[key].title} ({key[:6]})")]
        small = st.checkbox(
            f"A small file: every head's links, with exact weights for the best {_SMALL_EXPORT_HEADS}", value=True
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            _open_link(run)
            widgets.save_button("Export", lambda: _exported(run, small), f"{run.title}.zip", type="secondary")
            if widgets.is_operator() and not run.shipped:
                with st.popover("Delete"):
                    widgets.note(f"{run.title} and its links will be gone for good.")
                    if st.button("Delete this run", key=f"delete-{run.key}"):
                        delete_run(run)
                        st.rerun()


def _import() -> None:
    upload = st.file_uploader("Import a run that was exported elsewhere")
    if upload and st.session_state.get("imported") != upload.file_id:
        try:
            archive.import_run(upload, upload.name)
        except LinklensError as error:
            widgets.problem(error)
            return
        st.session_state["imported"] = upload.file_id
        st.rerun()
