"""brat's standoff: an .ann file of spans and links, whose text is the .txt file beside it.

Read here because pybrat and bratly each refuse real files: a span marked twice, or a type with punctuation in it.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

from linklens.corpora.formats.document import Document, Source
from linklens.corpora.formats.standoff import Standoff
from linklens.corpora.passage import make_passage
from linklens.corpora.spans import Span
from linklens.errors import LinklensError

_BOUND = re.compile(r"(T\S+)\s+(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)(?:\s(.*))?")
_OTHER = re.compile(r"([REAMN#]\S*|\*)\s+(\S+)([^\t]*).*")
_NUMBERED_TYPE = re.compile(r"(.+)-\d+")
# What one character may have counted for, where the offsets were written.
_WIDTHS: tuple[Callable[[str], int], ...] = (
    lambda _: 1,
    lambda character: 1 + (character > "\uffff"),
    lambda character: len(character.encode(errors="replace")),
)
_MOST_MISPLACED = 0.1


class _Bound(NamedTuple):
    line: int
    type: str
    parts: list[Span]
    words: str


def recognises(text: str) -> bool:
    return bool(re.search(r"(?m)^T\d+[\t ]+\S+ \d+ \d+[;\s]", text[:20_000]) and re.match(r"\s*[TREAMN#*]\S*\s", text))


def read(source: Source) -> Iterator[Document]:
    text = source.beside(".txt")
    if text is None:
        raise LinklensError(
            f"{source.name}: this is a brat annotation, and its text, {source.default_id}.txt, is not beside it. "
            "Give their folder, or a .zip of both."
        )
    bounds, others = _lines(source)
    spans = _place(bounds, text, source)
    triggers = {name: fields[0].partition(":")[2] for _, name, fields in others if name[0] == "E"}
    found = Standoff()
    for name in spans.keys() - triggers.values():
        found.mark(spans[name])

    def span_of(name: str, line: int) -> Span:
        if (bound := triggers.get(name, name)) not in spans:
            raise LinklensError(f"{source.name}, line {line}: there is no span {name[:20]}. Is the file cut short?")
        return spans[bound]

    for line, name, (kind, *fields) in others:
        if name[0] in "R*":
            linked = [span_of(field.rpartition(":")[2], line) for field in fields]
            if name[0] == "R" and len(linked) > 2:
                found.left_out["links to split antecedents"] += 1
                continue
            for one, other in pairwise(linked):
                found.link(one, other, kind)
        elif name[0] in "AM" and fields and spans.get(fields[0]) in found.labels:
            found.mark(spans[fields[0]], (kind, " ".join(fields[1:]) or "yes"))
        elif name[0] in "EN":
            found.left_out["events" if name[0] == "E" else "links to a database"] += 1
    names = _read_types(found, [(spans[name], bound.type) for name, bound in bounds.items()])
    clusters = found.clusters()
    source.warnings.extend(found.warnings(text, source.name))
    if clusters and not found.links:
        source.warnings.append(
            f"{source.name}: it has spans but no identity link, so each span is an entity of its own."
        )
    passage = make_passage(
        source.default_id,
        text,
        clusters,
        where=source.name,
        warnings=source.warnings,
        labels=found.labels,
        names={entity: names[own[0]] for entity, own in clusters.items() if own[0] in names},
    )
    yield Document.of(passage, left_out=found.left_out)


def _lines(source: Source) -> tuple[dict[str, _Bound], list[tuple[int, str, list[str]]]]:
    """The spans by name, and of every other line its number, name and fields."""
    bounds = {}
    others = []
    for number, line in enumerate(source.text.split("\n"), start=1):
        if bound := _BOUND.fullmatch(line.strip()):
            if bound[1] in bounds:
                raise LinklensError(f"{source.name}, line {number}: {bound[1]} is the name of two spans.")
            parts = [(int(start), int(end)) for start, end in re.findall(r"(\d+) (\d+)", bound[3])]
            bounds[bound[1]] = _Bound(number, bound[2], sorted(parts), bound[4] or "")
        elif other := _OTHER.fullmatch(line.strip()):
            others.append((number, other[1], [other[2], *other[3].split()]))
        elif line.strip():
            raise LinklensError(f"{source.name}, line {number}: this is no line of a brat annotation. Is it cut short?")
    return bounds, others


def _countings(text: str) -> Iterator[Callable[[int], int]]:
    """From an offset to a character: as brat counts, or a tool that counts UTF-16, bytes, CRLF or a byte order mark."""
    for width in _WIDTHS:
        for line_end, mark in ((1, 0), (2, 0), (1, width("\ufeff")), (2, width("\ufeff"))):
            ends = accumulate((line_end if one == "\n" else width(one) for one in text), initial=mark)
            yield partial(bisect_left, list(ends))


def _place(bounds: dict[str, _Bound], text: str, source: Source) -> dict[str, Span]:
    """Each line repeats its words, which shows how the offsets were counted."""

    def misplaced(place: Callable[[int], int]) -> list[_Bound]:
        def found(bound: _Bound) -> str:
            return "".join(text[place(start) : place(end)] for start, end in bound.parts)

        return [
            one for one in bounds.values() if one.words and "".join(found(one).split()) != "".join(one.words.split())
        ]

    place: Callable[[int], int] = int
    if misplaced(place):
        place = min(_countings(text), key=lambda counting: len(misplaced(counting)))
    wrong = misplaced(place)
    if len(wrong) > _MOST_MISPLACED * len(bounds):
        raise LinklensError(
            f"{source.name}, line {wrong[0].line}: {wrong[0].words[:40]!r} is not at its offsets in "
            f"{source.default_id}.txt, and so for {len(wrong):,} of {len(bounds):,} spans. "
            "Was the text changed, or is its encoding not UTF-8?"
        )
    for one in wrong:
        source.warnings.append(f"{source.name}, line {one.line}: {one.words[:40]!r} is not the text at its offsets.")
    spans = {}
    for name, bound in bounds.items():
        (start, end), *later = [(place(start), place(end)) for start, end in bound.parts]
        # brat breaks a span wherever a line ends.
        while later and not text[end : later[0][0]].strip():
            end = later.pop(0)[1]
        if later:
            source.warnings.append(
                f"{source.name}, line {bound.line}: a discontinuous mention keeps only its first part."
            )
        words = text[start:end]
        is_blank = not words.strip() or end > len(text)
        spans[name] = (start, end) if is_blank else (end - len(words.lstrip()), start + len(words.rstrip()))
    return spans


def _read_types(found: Standoff, typed: list[tuple[Span, str]]) -> dict[Span, str]:
    """In a file with no links, a type such as Alice-1 names an entity, as in LitBank. Returns those names."""
    has_links = bool(found.links)
    firsts: dict[str, Span] = {}
    names = {}
    for span, kind in sorted(one for one in typed if one[0] in found.labels):
        if not has_links and (numbered := _NUMBERED_TYPE.fullmatch(kind)):
            found.join(firsts.setdefault(kind, span), span)
            names[span] = numbered[1].replace("_", " ")
        else:
            found.mark(span, ("type", kind))
    return names
