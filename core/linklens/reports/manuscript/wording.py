"""What a check found, in sentences. Each account opens with how many references were checked, of how many."""

from collections import Counter
from collections.abc import Sequence

from linklens.citations.catalogue import full_name
from linklens.citations.match import DOUBTFUL, MATCHES_NOTHING
from linklens.corpora.papers.left_out import LOST, LeftOut
from linklens.reports.plain import as_many_as_fit, listed, sentence
from linklens.studies.citations.manuscript.checked import Checked, Citation, GivenFile, State
from linklens.version import __version__

WHAT_IS_KNOWN = (
    "A citation is flagged if it is doubtful that it is about the cited paper, or if that paper lacks a number or a "
    "quotation of it. None of this shows whether a claim is true: read it beside its passage."
)
_UNCHECKED: dict[State, str] = {
    "no paper given": "no paper was given for {}",
    "unreadable": "the paper is unreadable for {}",
    "never cited": "no citation was found of {}",
}
_NAMED_CITATIONS = 20
_PLURALS = {
    "line of authors or addresses": "lines of authors or addresses",
    "line of LaTeX that was not understood": "lines of LaTeX that were not understood",
    "line of another reference list": "lines of another reference list",
    "page header or footer": "page headers or footers",
    "picture or listing": "pictures or listings",
}


def _some(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else _PLURALS.get(noun, f'{noun}s')}"


def source(checked: Checked) -> str:
    ranked = f", ranked by {full_name(checked.ranker)}" if checked.ranker else ""
    return f"{checked.manuscript}{ranked}; Linklens {__version__}"


def how_many(checked: Checked) -> str:
    states = Counter(entry.state for entry in checked.entries)
    done = states["checked"] if checked.entries else len({one.reference for one in checked.cited})
    if done and not checked.ranker:
        return f"{done:,} of {_some(checked.references, 'reference')} can be checked."
    return f"Checked {done:,} of {_some(checked.references, 'reference')}."


def _flagged(checked: Checked) -> str:
    cited = checked.cited
    flagged = sum(one.is_flagged for one in cited)
    if len(cited) == 1:
        return f"The one citation checked is {'flagged' if flagged else 'not flagged, but it may still be wrong'}."
    verdict = (
        f"{flagged:,} {'is' if flagged == 1 else 'are'} flagged"
        if flagged
        else "none is flagged, but any may still be wrong"
    )
    return f"Of the {len(cited):,} citations checked, {verdict}." * bool(cited)


def _lost(checked: Checked) -> str:
    return "A part of the manuscript could not be read." * any(one.kind in LOST for one in checked.left_out)


def _why_not_the_others(checked: Checked) -> str:
    states = [entry.state for entry in checked.entries if entry.state != "checked"]
    have, are = ("has", "is") if len(states) == 1 else ("have", "are")
    causes = {
        "no paper given": f"{have} no paper",
        "unreadable": f"{have} an unreadable one",
        "never cited": f"{are} never cited",
    }
    if "no paper given" not in states:
        causes["unreadable"] = f"{have} an unreadable paper"
    which = "the other" if len(states) == 1 else "the others"
    which = which if len(states) < len(checked.entries) else "it" if len(states) == 1 else "they"
    return f"; {which} {' or '.join(words for state, words in causes.items() if state in states)}" * bool(states)


def unlisted(checked: Checked) -> str:
    named = "; ".join(checked.unlisted[:_NAMED_CITATIONS])
    more = len(checked.unlisted) - _NAMED_CITATIONS
    return named and f"No entry was found for {named}{f'; and {more:,} more' * (more > 0)}."


def answer(checked: Checked) -> str:
    """Short however many there are, where `finding` gives every count."""
    unused = sum(not one.is_a_copy for one in checked.unused_files)
    strays = "One file fits no reference." if unused == 1 else "Some files fit no reference." * bool(unused)
    opening = f"{how_many(checked)[:-1]}{_why_not_the_others(checked)}."
    which = "One citation seems" if len(checked.unlisted) == 1 else "Some citations seem"
    without_entry = f"{which} to have no entry." * bool(checked.unlisted)
    return as_many_as_fit(opening, _flagged(checked), _lost(checked), without_entry, strays)


def finding(checked: Checked) -> str:
    states = Counter(entry.state for entry in checked.entries)
    unchecked = listed([words.format(f"{states[state]:,}") for state, words in _UNCHECKED.items() if states[state]])
    cited = checked.cited
    kinds = {
        "matching nothing in the paper": sum(one.status == MATCHES_NOTHING for one in cited),
        "doubtful": sum(one.status == DOUBTFUL for one in cited),
        "with a number that the paper lacks": sum(bool(one.numbers_not_found) for one in cited),
        "with a quotation that the paper lacks": sum(bool(one.quotes_not_found) for one in cited),
    }
    flags = listed([f"{number:,} {words}" for words, number in kinds.items() if number])
    flagged = f"{_flagged(checked)[:-1]}: {flags}." if flags else _flagged(checked)
    unused = sum(not one.is_a_copy for one in checked.unused_files)
    strays = f"{_some(unused, 'file')} {'fits' if unused == 1 else 'fit'} no reference." * bool(unused)
    parts = [
        how_many(checked),
        unchecked and f"{sentence(unchecked)}.",
        flagged,
        strays,
        _lost(checked),
        unlisted(checked),
    ]
    return " ".join(filter(None, parts))


def not_found(citation: Citation) -> str:
    missing = [*citation.numbers_not_found, *(f"“{words}”" for words in citation.quotes_not_found)]
    return f"Not found in the paper: {'; '.join(missing)}" if missing else ""


def as_read(file: GivenFile) -> str:
    """Its title and authors."""
    if not file.is_readable:
        return ""
    return f"“{file.title}”, " + (f"by {file.authors}" if file.authors else "with no authors found")


def counts(parts: Sequence[LeftOut]) -> list[str]:
    """What was lost comes first."""
    kinds = Counter(one.kind for one in sorted(parts, key=lambda one: one.kind not in LOST))
    return [_some(number, kind) for kind, number in kinds.items()]


def left_out(parts: Sequence[LeftOut]) -> str:
    return listed(counts(parts)) or "nothing"
