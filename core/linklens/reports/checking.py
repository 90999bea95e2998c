"""A checked manuscript as a sentence, a table and a page for co-authors."""

from html import escape
from pathlib import Path

from linklens.citations.catalogue import full_name
from linklens.citations.match import NOTHING_MATCHES, WHAT_A_MATCH_IS, is_unmatched
from linklens.files import write_atomically
from linklens.reports.table import Table
from linklens.studies.citations.checking import Checked, Citation, CitedPassage
from linklens.version import __version__

STYLE = """
.ll-check { overflow-wrap: anywhere; line-height: 1.5 }
.ll-check article { margin: 0 0 12px; padding: 10px 14px; border: 1px solid #8885; border-radius: 10px }
.ll-check article.weak { border-color: #d6453d; box-shadow: inset 4px 0 #d6453d }
.ll-check header, .ll-check small, .ll-check summary { font-size: 0.87em }
.ll-check blockquote { margin: 8px 0; padding: 6px 12px; border-left: 3px solid #2f7de1; background: #8882; opacity: 1 }
.ll-check p { margin: 6px 0 }
.ll-check .context, .ll-check small { opacity: 0.7 }
.ll-check mark { background: #f5b30150; color: inherit }
.ll-check summary { cursor: pointer }
"""


def is_weak(citation: Citation) -> bool:
    return is_unmatched(citation.match)


def source(checked: Checked) -> str:
    return f"{checked.manuscript}, ranked by {full_name(checked.ranker)}; Linklens {__version__}"


def answer(checked: Checked) -> str:
    """Short however many papers there are, where `finding` names them."""
    cited = [one for one in checked.citations if one.citance]
    if not cited:
        return "No sentence of the manuscript was found that cites any of these papers."
    weak = sum(map(is_weak, cited))
    if weak:
        which = "the one citation" if len(cited) == 1 else f"{weak:,} of the {len(cited):,} citations"
        said = f"Nothing in the cited paper matches {which} found."
    else:
        which = "The one citation" if len(cited) == 1 else f"Each of the {len(cited):,} citations"
        said = f"{which} found matches its paper's topic, which does not show that the claim is true."
    uncited = len(checked.citations) - len(cited)
    papers = "One paper was" if uncited == 1 else f"{uncited:,} papers were"
    return f"{said} {papers} never found cited." if uncited else said


def finding(checked: Checked) -> str:
    cited = [one for one in checked.citations if one.citance]
    papers = len({one.paper for one in cited})
    weak = sum(map(is_weak, cited))
    said = "No sentence was found that cites any of these papers."
    if cited:
        said = (
            f"Found {len(cited)} citation{'s' * (len(cited) > 1)} of {papers} paper{'s' * (papers > 1)}; the reference "
            f"list has {checked.references} entr{'y' if checked.references == 1 else 'ies'}. "
            + (f"For {weak}, nothing in the cited paper matches." if weak else "Each matches its paper's topic.")
        )
    uncited = [one.paper for one in checked.citations if not one.citance]
    return said + (f" Never found cited: {', '.join(uncited)}." if uncited else "")


def table(checked: Checked) -> Table:
    """A row for each passage."""
    rows = [
        {"paper": one.paper, "citance": one.citance, "page": one.page, "match": one.match}
        | {
            "rank": passage and rank,
            "passage": passage and passage.text,
            "passage_page": passage and passage.page,
            "score": passage and passage.score,
            "note": NOTHING_MATCHES if is_weak(one) else one.note,
        }
        for one in checked.citations
        for rank, passage in enumerate(one.passages or [None], start=1)
    ]
    return Table(rows, f"{source(checked)}. {WHAT_A_MATCH_IS}")


def _passage(passage: CitedPassage) -> str:
    place = [f"page {passage.page}" if passage.page else f"sentence {passage.sid}", passage.section]
    return (
        f"<p><small>{escape(', '.join(filter(None, place)))}:</small> "
        f'<span class="context">{escape(passage.before)}</span> <mark>{escape(passage.text)}</mark> '
        f'<span class="context">{escape(passage.after)}</span></p>'
    )


def _card(citation: Citation) -> str:
    paper = f"<b>{escape(citation.paper)}</b>"
    listed = f"<p><small>Taken for: {escape(citation.reference)}</small></p>" if citation.reference else ""
    if citation.citance is None:
        return f"<article><header>{paper} · never found cited</header><p>{escape(citation.note)}</p>{listed}</article>"
    weak = is_weak(citation)
    passages = [_passage(passage) for passage in citation.passages]
    page = f" · on page {citation.page} of the manuscript" if citation.page else ""
    shown, folded = (f"<p><b>{NOTHING_MATCHES}</b></p>", passages) if weak else (passages[0], passages[1:])
    return (
        f'<article class="{"weak" * weak}"><header>{paper} · match {citation.match:.2f}{page}</header>'
        f"<blockquote>{escape(citation.citance)}</blockquote>{shown}<details>"
        f"<summary>{'The nearest' if weak else 'More'} passages, and the reference</summary>{''.join(folded)}{listed}"
        "</details></article>"
    )


def cards(checked: Checked) -> str:
    return f'<div class="ll-check">{"".join(map(_card, checked.citations))}</div>'


def as_page(checked: Checked) -> str:
    """One file, with no script and nothing to fetch."""
    title = escape(f"Citations in {checked.manuscript}")
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark"><title>{title}</title>
<style>body {{ max-width: 56em; margin: 2em auto; padding: 0 1em; font: 16px/1.5 system-ui, sans-serif }}{STYLE}</style>
</head><body><h1>{title}</h1><p><b>{escape(finding(checked))}</b></p><p>The weakest come first. {WHAT_A_MATCH_IS}</p>
{cards(checked)}<footer><small>{escape(source(checked))}</small></footer></body></html>
"""


def save(checked: Checked, path: Path) -> None:
    if path.suffix.lower() == ".html":
        write_atomically(path, as_page(checked).encode())
    else:
        table(checked).save(path)
