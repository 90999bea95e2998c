"""The Runs page's form for a new scan."""

import streamlit as st

from linklens import settings
from linklens.corpora.corpus_files import read_corpus_text
from linklens.corpora.load import BUILT_IN
from linklens.dashboard import address, current, job_widgets, widgets
from linklens.dashboard.wording import BOXES
from linklens.dashboard.work import choosing
from linklens.dashboard.work.desk import Desk, open_desk
from linklens.dashboard.work.forms import CORPUS_FILE, TYPED_CORPUS
from linklens.errors import LinklensError
from linklens.models import short_name
from linklens.store.runs import list_runs
from linklens.store.uploads import TYPED_CORPUS_FILE, reference_in
from linklens.studies.costs import corpus_cost
from linklens.studies.heads.estimate import EstimateRequest
from linklens.studies.heads.scanning import ScanRequest

_SOURCES = {name: name for name in BUILT_IN} | {
    "upload": "Upload a file",
    "typed": "Type in bracket notation",
    "path": "A file or folder on this machine",
}
_OPTIONS = ("limit", "spread", "words", "language", "dtype", "device", "revision", "unfiltered", "afresh")
_FIELDS = ("scan", "on", "work", "path", *_OPTIONS)
_OWN = {"upload": CORPUS_FILE, "typed": TYPED_CORPUS}
_USUAL = "usual"
_GO_ON = "go-on"  # of both buttons, so that Start, pressed on words that were just changed, estimates those
_SHOWN_WARNINGS = 10


def _open_own_corpus() -> Desk | None:
    source = address.get("on")
    if source not in _OWN and (source or not address.get("work")):
        address.complete(work=None)
        with st.sidebar:
            choosing.listing("Your corpora", TYPED_CORPUS, None, resets=("on", "scan"))
        return None
    desk = open_desk(list(_OWN.values()), _OWN.get(source or ""))
    address.complete(on=next(name for name, form in _OWN.items() if form is desk.form))
    desk.remember("scan")
    with st.sidebar:
        choosing.listing("Your corpora", desk.form, desk.work, resets=("on", "scan"))
    return desk


def _typed_corpus(desk: Desk) -> str | None:
    example = "[Ada|ada] fed [[her|ada] cat|cat], and [it|cat] ignored [her|ada]."
    text = desk.box("typed", "Labelled text", lines=4, placeholder=example)
    try:
        if text.strip() and read_corpus_text(text, BOXES[TYPED_CORPUS_FILE], []):
            return str(desk.upload("typed"))
    except LinklensError as error:
        widgets.problem(error)
    return None


def _corpus(desk: Desk | None) -> str | None:
    source = address.choice("Corpus", "on", list(_SOURCES), format_func=_SOURCES.get, resets=["work"])
    if desk is None:
        return address.text("Path", "path") if source == "path" else source
    desk.bar()
    if desk.form is TYPED_CORPUS:
        return _typed_corpus(desk)
    path = desk.file(
        "file", "JSON Lines, CoNLL, CoNLL-U, WebAnno TSV, KNP or brackets; a .zip for brat or several files"
    )
    return str(path) if path else None


def _link_to_runs(desk: Desk) -> None:
    for run in list_runs():
        if (upload := reference_in(run.corpus)) in desk.work.uploads:
            which = "this corpus" if upload in desk.state.values() else "another version of this corpus"
            widgets.link("heads", f"{run.model_title} on {which} ({run.key[:6]})", current.link(run), icon="grid_on")


def show() -> None:
    address.resume(_FIELDS)
    desk = _open_own_corpus()
    left, right = st.columns(2, gap="medium")
    with left:
        about = "A Hugging Face id, or a folder on this machine."
        model = address.text("Model", "scan", default=settings.SMALL_MODEL, help=about)
        with st.expander("Options"):
            limit = address.number("Only N passages; 0 for all", "limit", 0, 10**8, 0)
            spread = address.switch("Take them from all books, and not the first", "spread", widget=st.checkbox)
            about = (
                "With 0, a document of over 4,000 words is cut into passages of about 1,500. Longer passages show "
                "longer links. What the model's context cannot hold is cut to fit, and the estimate says so."
            )
            words = address.number("Words in a passage, at most; 0 for the usual", "words", 0, 10**7, 0, help=about)
            language = address.text("Language", "language", placeholder="What the corpus says, or its text seems to be")
            names = {_USUAL: "bfloat16 if model and hardware have it"} | {name: name for name in settings.DTYPES}
            dtype = address.choice("Precision", "dtype", list(names), format_func=names.get)
            device = address.text("Device", "device", placeholder="The best available")
            revision = address.text("Revision", "revision", placeholder="main")
            unfiltered = address.switch("Keep passages that one entity dominates", "unfiltered", widget=st.checkbox)
            afresh = address.switch("Compute afresh, whatever is stored", "afresh", widget=st.checkbox)
    with right:
        corpus = _corpus(desk)
    # An address with none of the fields would be taken for a return by the sidebar.
    address.complete(on=address.get("on") or next(iter(_SOURCES)))
    if desk:
        _link_to_runs(desk)
    if model and corpus:
        scan = ScanRequest(
            model=model,
            corpus=corpus,
            limit=limit or None,
            spread=spread and bool(limit),
            passage_words=words or None,
            language=language or None,
            dtype=None if dtype == _USUAL else dtype,
            device=device or None,
            revision=revision or None,
            use_filter=not unfiltered,
            force=afresh,
        )
        _estimate_and_start(scan, desk.title if desk else short_name(corpus))


def _estimate_and_start(scan: ScanRequest, corpus_name: str) -> None:
    request = EstimateRequest(scan=scan)
    name = f"{short_name(scan.model)}{f'@{scan.revision}' if scan.revision else ''} on {corpus_name}"
    job = job_widgets.recent(request)
    if job is None or job.state != "done":
        cost = f"This takes some seconds, and fetches the model's tokenizer but no weights. {corpus_cost(scan.corpus)}"
        job_widgets.button("Estimate time and memory", request, title=f"Estimating {name}", cost=cost, key=_GO_ON)
        return
    estimate = job.answer(request)
    widgets.finding(estimate.summary)
    widgets.warn([*job.warnings, *estimate.notes][:_SHOWN_WARNINGS])
    if estimate.memory_bytes > estimate.free_bytes:
        halved = "bfloat16 or " * (scan.dtype == "float32")
        widgets.warn([f"This probably will not fit in memory. Try {halved}a smaller model."])
    if st.button("Start the scan", type="primary", key=_GO_ON):
        job_widgets.start(f"Scanning {name}", scan, estimate.summary)
        job.forget()
        st.rerun()
