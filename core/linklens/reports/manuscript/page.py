"""The report for co-authors."""

from html import escape
from pathlib import Path

from linklens.files import write_atomically
from linklens.reports.manuscript import markup, tables, wording
from linklens.studies.citations.manuscript.checked import Checked, Citation
from linklens.studies.citations.manuscript.review import Review, earlier_notes, is_ticked, note_on


def _article(citation: Citation, review: Review) -> str:
    note = note_on(review, citation)
    ticked = is_ticked(review, citation)
    remarks = "<b>✓ Ticked off</b>" * ticked + (note and f'<p class="note" dir="auto">{escape(note)}</p>')
    classes = " ".join(["flagged"] * citation.is_flagged + ["ticked"] * ticked)
    return f'<article class="{classes}">{markup.card(citation)}{remarks and f"<footer>{remarks}</footer>"}</article>'


def as_page(checked: Checked, review: Review) -> str:
    """One file, with no script and nothing to fetch."""
    title = escape(f"Citations in {checked.manuscript}")
    cited = checked.cited
    ticked = sum(is_ticked(review, one) for one in cited)
    progress = f" Ticked off so far: {ticked:,} of {len(cited):,}." * bool(ticked)
    citations = f"<h2>Citations</h2><p>{wording.WHAT_IS_KNOWN}{progress}</p>" * bool(cited)
    references = f'<h2 id="references">References</h2>{markup.references(checked)}' * bool(checked.entries)
    to_references = ' <a href="#references">See every reference.</a>' * bool(cited and references)
    left_out = f"Left out of its sentences: {wording.left_out(checked.left_out)}. " * bool(checked.entries)
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark"><title>{title}</title>
<style>body {{ max-width: 70em; margin: 2em auto; padding: 0 1em; font: 16px/1.5 system-ui, sans-serif }}
{markup.STYLE}</style></head><body class="ll-check"><h1>{title}</h1>
<p><b>{escape(wording.finding(checked))}</b>{to_references}</p>
{citations}{"".join(_article(one, review) for one in cited)}{markup.earlier_notes(earlier_notes(review, checked))}
{references}{markup.unused_files(checked)}
<p><small>{escape(f"{wording.source(checked)}. {left_out}")}</small></p></body></html>
"""


def save(checked: Checked, path: Path) -> None:
    if path.suffix.lower() == ".html":
        write_atomically(path, as_page(checked, {}).encode())
    else:
        (tables.citations(checked) if checked.ranker else tables.references(checked)).save(path)
