"""A checked manuscript as paragraphs, since its sentences are too long for a terminal's table."""

from collections.abc import Iterable
from itertools import groupby

from linklens.citations.match import MATCHES_NOTHING, NOTHING_MATCHES
from linklens.reports.manuscript import wording
from linklens.reports.plain import sentence
from linklens.reports.table import Table, one_line
from linklens.studies.citations.manuscript.checked import Checked, Citation, Reference


def _block(first: str, others: Iterable[str]) -> str:
    return "\n".join([one_line(first), *(f"    {one_line(line)}" for line in others if line)])


def _citation(citation: Citation) -> str:
    about = [citation.status.upper() if citation.is_flagged and citation.status != "on topic" else citation.status]
    about += [f"[{citation.label}] {citation.paper}", citation.place]
    passages = [f"> {one.text}" + f" (page {one.page})" * bool(one.page) for one in citation.passages]
    found = [NOTHING_MATCHES] if citation.status == MATCHES_NOTHING else passages
    return _block(" · ".join(filter(None, about)), [citation.claim, wording.not_found(citation), *found])


def _reference(entry: Reference) -> str:
    cited = f", cited in {entry.citances:,} sentence{'s' * (entry.citances > 1)}" * bool(entry.citances)
    file = entry.file
    paper = f"{file.name}: {wording.as_read(file) or file.note} (matched by {entry.matched_by})" if file else ""
    return _block(f"[{entry.label}] {entry.state}{cited}", [entry.text, paper])


def references(checked: Checked) -> list[str]:
    blocks = ["\n".join(map(_reference, checked.entries))]
    if checked.unused_files:
        files = (_block(one.name, [wording.as_read(one), one.note]) for one in checked.unused_files)
        blocks.append("\n".join(["Taken for no reference (--assign LABEL=FILE gives a file to one):", *files]))
    left_out = f"Left out of the manuscript's sentences: {wording.left_out(checked.left_out)}."
    return [*blocks, f"{left_out} `linklens read FILE` shows this for any paper."]


def citations(checked: Checked) -> list[str]:
    return list(map(_citation, checked.cited))


def left_out(table: Table) -> str:
    """Under its kinds."""
    blocks = []
    for kind, rows in groupby(table.rows, key=lambda row: row["kind"]):
        lines = [row["text"] + f" (page {row['page']})" * bool(row["page"]) for row in rows]
        blocks.append(_block(f"{sentence(kind)}:", [", ".join(lines)] if kind == "line number" else lines))
    return "\n".join(blocks)
