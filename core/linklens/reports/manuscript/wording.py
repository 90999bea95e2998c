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
_PLURALS = {
    "line of authors or addresses": "lines of authors or addresses",
    "line of LaTeX that was not understood": "lines of LaTeX that were not understood",
    "line of another reference list": "lines of another reference list",
    "running head or page number": "running heads or page numbers",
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
        return (
            "Its one citation is flagged."
            if flagged
            else "Its one citation is not flagged, which does not show that it is right."
        )
    if not flagged:
        return f"None of their {len(cited):,} citations is flagged, which does not show that they are right." * bool(
            cited
        )
    return f"{flagged:,} of their {len(cited):,} citations {'is' if flagged == 1 else 'are'} flagged."


def _lost(checked: Checked) -> str:
    return "A part of the manuscript could not be read." * any(one.kind in LOST for one in checked.left_out)


def answer(checked: Checked) -> str:
    """Short however many there are, where `finding` gives every count."""
    states = {entry.state for entry in checked.entries} - {"checked"}
    why = {"no paper given": "have no paper", "unreadable": "have an unreadable one", "never cited": "are never cited"}
    if "no paper given" not in states:
        why["unreadable"] = "have an unreadable paper"
    others = " or ".join(words for state, words in why.items() if state in states)
    unused = [one for one in checked.unused_files if not one.is_a_copy]
    strays = "One file fits no reference." if len(unused) == 1 else "Some files fit no reference."
    rest = "The others" if len(states) == len({entry.state for entry in checked.entries}) - 1 else "They"
    if sum(entry.state != "checked" for entry in checked.entries) == 1:
        rest, others = "One", others.replace("have", "has").replace("are", "is")
    return as_many_as_fit(
        how_many(checked), _flagged(checked), _lost(checked), others and f"{rest} {others}.", strays * bool(unused)
    )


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
    strays = f"{_some(unused, 'file')} {'was' if unused == 1 else 'were'} taken for no reference." * bool(unused)
    parts = [how_many(checked), unchecked and f"{sentence(unchecked)}.", flagged, strays, _lost(checked)]
    return " ".join(filter(None, parts))


def not_found(citation: Citation) -> str:
    missing = [*citation.numbers_not_found, *(f"“{words}”" for words in citation.quotes_not_found)]
    return f"Not found in the paper: {'; '.join(missing)}" if missing else ""


def as_read(file: GivenFile) -> str:
    """Its title and authors."""
    if not file.is_readable:
        return ""
    return f"“{file.title}”, " + (f"by {file.authors}" if file.authors else "with no authors found")


def left_out(parts: Sequence[LeftOut]) -> str:
    """What was lost comes first."""
    kinds = Counter(one.kind for one in sorted(parts, key=lambda one: one.kind not in LOST))
    return listed([_some(number, kind) for kind, number in kinds.items()]) or "nothing"
