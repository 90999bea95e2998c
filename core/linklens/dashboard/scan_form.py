"""The Runs page's form for a new scan."""

import streamlit as st

from linklens import settings
from linklens.corpora.load import BUILT_IN, read_corpus_text
from linklens.dashboard import address, job_widgets, kept, widgets
from linklens.dashboard.wording import BOXES
from linklens.errors import LinklensError
from linklens.models import short_name
from linklens.store.uploads import find_upload
from linklens.studies.costs import corpus_cost
from linklens.studies.heads.estimate import EstimateRequest
from linklens.studies.heads.scanning import ScanRequest

_SOURCES = {name: name for name in BUILT_IN} | {
    "upload": "Upload a file",
    "typed": "Type in bracket notation",
    "path": "A file or folder on this machine",
}
_OPTIONS = ("limit", "words", "dtype", "device", "revision", "unfiltered", "afresh")
_FIELDS = ("scan", "on", "file", "typed", "path", *_OPTIONS)
_TYPED_FILE = "typed.txt"
_USUAL = "usual"
_SHOWN_WARNINGS = 10


def _typed_corpus() -> str | None:
    text = kept.read_text(address.get("typed")) or ""
    example = "[Ada|ada] fed [[her|ada] cat|cat], and [it|cat] ignored [her|ada]."
    kept.text_area(
        "Labelled text", text, lambda new: address.put(typed=kept.save_text(_TYPED_FILE, new)), placeholder=example
    )
    try:
        if text.strip() and read_corpus_text(text, BOXES[_TYPED_FILE], []):
            return str(find_upload(address.get("typed")))
    except LinklensError as error:
        widgets.problem(error)
    return None


def _corpus() -> str | None:
    source = address.choice("Corpus", "on", list(_SOURCES), format_func=_SOURCES.get)
    if source == "upload":
        label = "JSON Lines, CoNLL-2012, CorefUD CoNLL-U or bracket notation"
        path = kept.file(label, address.get("file"), lambda reference: address.put(file=reference))
        return str(path) if path else None
    if source == "typed":
        return _typed_corpus()
    return address.text("Path", "path") if source == "path" else source


def show() -> None:
    address.resume(_FIELDS)
    left, right = st.columns(2, gap="medium")
    with left:
        about = "A Hugging Face id, or a folder on this machine."
        model = address.text("Model", "scan", default=settings.SMALL_MODEL, help=about)
        with st.expander("Options"):
            limit = address.number("Only the first N passages; 0 for all", "limit", 0, 10**8, 0)
            about = (
                "With 0, a document of over 4,000 words is cut into passages of about 1,500. Longer passages show "
                "longer links. What the model's context cannot hold is cut to fit, and the estimate says so."
            )
            words = address.number("Words in a passage, at most; 0 for the usual", "words", 0, 10**7, 0, help=about)
            names = {_USUAL: "bfloat16 if model and hardware have it"} | {name: name for name in settings.DTYPES}
            dtype = address.choice("Precision", "dtype", list(names), format_func=names.get)
            device = address.text("Device", "device", placeholder="The best available")
            revision = address.text("Revision", "revision", placeholder="main")
            unfiltered = address.switch("Keep passages that one entity dominates", "unfiltered", widget=st.checkbox)
            afresh = address.switch("Compute afresh, whatever is stored", "afresh", widget=st.checkbox)
    with right:
        corpus = _corpus()
    # An address with none of the fields would be taken for a return by the sidebar.
    address.complete(on=address.get("on") or next(iter(_SOURCES)))
    if model and corpus:
        scan = ScanRequest(
            model=model,
            corpus=corpus,
            limit=limit or None,
            passage_words=words or None,
            dtype=None if dtype == _USUAL else dtype,
            device=device or None,
            revision=revision or None,
            use_filter=not unfiltered,
            force=afresh,
        )
        _estimate_and_start(scan)


def _estimate_and_start(scan: ScanRequest) -> None:
    request = EstimateRequest(scan=scan)
    name = f"{short_name(scan.model)}{f'@{scan.revision}' if scan.revision else ''} on {short_name(scan.corpus)}"
    job = job_widgets.recent(request)
    if job is None or job.state != "done":
        cost = f"This takes some seconds, and fetches the model's tokenizer but no weights. {corpus_cost(scan.corpus)}"
        job_widgets.button("Estimate time and memory", request, title=f"Estimating {name}", cost=cost)
        return
    estimate = job.answer(request)
    widgets.finding(estimate.summary)
    widgets.warn([*job.warnings, *estimate.notes][:_SHOWN_WARNINGS])
    if estimate.memory_bytes > estimate.free_bytes:
        widgets.warn(["This probably will not fit in memory. Try bfloat16 or a smaller model."])
    if st.button("Start the scan", type="primary"):
        job_widgets.start(f"Scanning {name}", scan, estimate.summary)
        job.forget()
        st.rerun()
