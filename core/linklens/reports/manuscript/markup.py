"""A checked manuscript as HTML, for the dashboard and for the report alike. All text is escaped here."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import groupby
from pathlib import Path

from linklens.citations.match import MATCHES_NOTHING, NOTHING_MATCHES
from linklens.reports.manuscript import wording
from linklens.studies.citations.manuscript.checked import Checked, Citation, CitedPassage, GivenFile, Reference, Span
from linklens.studies.citations.manuscript.review import Remark

STYLE = Path(__file__).with_name("check.css").read_text(encoding="utf-8")


def _marked(text: str, spans: Mapping[str, Sequence[Span]]) -> str:
    """By class. Where two overlap, the later has it."""
    classes = [""] * len(text)
    for name, own in spans.items():
        for start, end in own:
            classes[start:end] = [name] * (end - start)
    parts = []
    for name, run in groupby(zip(classes, text, strict=False), key=lambda pair: pair[0]):
        words = escape("".join(sign for _, sign in run))
        parts.append(f'<mark class="{name}">{words}</mark>' if name else words)
    return "".join(parts)


def _tag(words: str, kind: str) -> str:
    return f'<span class="tag" data-state="{kind}">{escape(words)}</span>'


def _passage(passage: CitedPassage) -> str:
    place = (
        ", ".join(filter(None, [f"page {passage.page}" if passage.page else "", passage.section]))
        or f"sentence {passage.sid}"
    )
    return (
        f'<p dir="auto"><span class="context">{escape(passage.before)}</span> '
        f'<span class="passage">{_marked(passage.text, {"shared": passage.shared})}</span> '
        f'<span class="context">{escape(passage.after)}</span> <small>({escape(place)})</small></p>'
    )


def card(citation: Citation) -> str:
    """What goes within its article."""
    is_lost = citation.status == MATCHES_NOTHING
    passages = list(map(_passage, citation.passages))
    shown, folded = (f"<p>{NOTHING_MATCHES}</p>", passages) if is_lost else (passages[0], passages[1:])
    missing = wording.not_found(citation)
    claim = _marked(citation.claim, {"shared": () if is_lost else citation.shared, "missing": citation.not_found})
    label = f"[{citation.label}] " if citation.label else ""
    return (
        f"<header>{_tag(citation.status, citation.status)}{missing and _tag(missing, 'missing')}</header>"
        f'<div class="sides"><div><small>{escape(citation.place or "Your manuscript")}</small>'
        f'<blockquote dir="auto">{claim}</blockquote></div>'
        f"<div><small>{escape(label + citation.paper)}</small>{shown}"
        f"<details><summary>{'The nearest' if is_lost else 'More'} passages, and the reference</summary>"
        f"{''.join(folded)}<p><small>{escape(citation.reference or '')} The match is {citation.match:.2f}.</small></p>"
        "</details></div></div>"
    )


def _file(file: GivenFile, more: str) -> str:
    lines = [f"<b>{escape(file.name)}</b>", escape(wording.as_read(file)), f"<small>{escape(more)}</small>"]
    return "<br>".join(filter(None, lines))


def _reference(entry: Reference) -> str:
    cited = f"Cited in {entry.citances:,} sentence{'s' * (entry.citances > 1)}" * bool(entry.citances)
    paper = _file(entry.file, f"{entry.file.note} Matched by {entry.matched_by}.") if entry.file else ""
    return (
        f'<li data-reference="{escape(entry.label)}"><div>{_tag(entry.state, entry.state)}<small>{cited}</small></div>'
        f'<div dir="auto"><b>[{escape(entry.label)}]</b> {escape(entry.text)}</div><div dir="auto">{paper}</div></li>'
    )


def references(checked: Checked) -> str:
    """Each entry beside the title and authors of its paper."""
    return f'<ul class="references">{"".join(map(_reference, checked.entries))}</ul>'


def unused_files(checked: Checked) -> str:
    earlier = [GivenFile(one.paper, note=one.note, is_readable=False) for one in checked.citations if not one.citance]
    files = checked.unused_files if checked.entries else earlier
    items = "".join(f"<li>{_file(one, one.note)}</li>" for one in files)
    return items and f'<h4>Files that were not used</h4><ul class="files">{items}</ul>'


def earlier_notes(notes: Sequence[Remark]) -> str:
    items = (f'<li><q>{escape(one.citance)}</q><p class="note">{escape(one.note)}</p></li>' for one in notes)
    title = "Notes on sentences that have changed, or are no longer checked"
    return f'<h4>{title}</h4><ul class="files">{"".join(items)}</ul>' if notes else ""
