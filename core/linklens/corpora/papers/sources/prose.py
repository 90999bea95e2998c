"""A source's text as its reader comes upon it. Citations are written out last, once the entries are known."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import Literal, NamedTuple

from linklens.corpora.papers import raised
from linklens.corpora.papers.left_out import Kind, LeftOut
from linklens.corpora.papers.lines import Cite, Line
from linklens.corpora.papers.paper import without_ligatures
from linklens.corpora.papers.references.entry import Entry

Form = Literal["in brackets", "in the sentence", "names", "year"]
# All that a note may have besides its citations, and still say nothing of its own.
_BARE_NOTE = re.compile(
    r"(?i)(?:\W|(?:see|cf|also|e\.?g|for|example|instance|and|but|compare|in|at|of|from|esp|especially|particular|a|an|the"
    r"|review|overview|details|more|sources?|ibid|ff?|pp?|pages?|ch|chap|chapter|sec|section|table|fig|figure)\b"
    r"|(?<=[.§erp] )\d+(?:[–.-]+\d+)?(?![\d,%]))*+"
)
_DASH = re.compile(r"[\])]?\s*[–—−⁻-]+\s*[\[(]?")
_COMMA = re.compile(r"\s*[,;]?\s*")


class Citing(NamedTuple):
    keys: tuple[str, ...]
    shown: str | None = None  # as the source prints it, if it does
    form: Form = "in brackets"
    file: str = ""
    line: int | None = None


Piece = str | Citing


@dataclass
class _Row:
    pieces: list[Piece] = field(default_factory=list)
    is_heading: bool = False
    file: str = ""
    number: int | None = None


class Prose:
    def __init__(self) -> None:
        self._rows = [_Row()]
        self._waiting: list[_Row] = []
        self.left_out: list[LeftOut] = []

    def add(self, piece: Piece) -> None:
        self._rows[-1].pieces.append(piece)

    def new_line(self, file: str = "", number: int | None = None) -> None:
        """Within a paragraph."""
        if self._rows[-1].pieces:
            self._rows.append(_Row())
        self._rows[-1].file = file
        self._rows[-1].number = number

    def end_paragraph(self, *, is_heading: bool = False) -> None:
        self._rows[-1].is_heading = is_heading and bool(self._rows[-1].pieces)
        self._rows += [_Row(), *self._waiting, _Row(), _Row()]
        self._waiting = []

    def _pieces(self) -> Iterator[Piece]:
        for row in (*self._rows, *self._waiting):
            yield from (*row.pieces, " ")

    @property
    def citings(self) -> list[Citing]:
        return [piece for piece in self._pieces() if isinstance(piece, Citing)]

    @property
    def words(self) -> str:
        """All of it on one line, without the citations that have yet to be written out."""
        shown = (piece if isinstance(piece, str) else piece.shown or "" for piece in self._pieces())
        return without_ligatures(" ".join("".join(shown).split()))

    def add_after_this_paragraph(self, other: "Prose") -> None:
        self._waiting += [*other._rows, _Row(), *other._waiting, _Row()]
        self.left_out += other.left_out

    def add_note(self, note: "Prose") -> None:
        """A note that only cites does so for the sentence that it hangs on."""
        own_words = "".join(piece for piece in note._pieces() if isinstance(piece, str))
        if note.citings and _BARE_NOTE.fullmatch(" ".join(own_words.split())):
            for citing in note.citings:
                self.add(citing._replace(shown=None, form="in brackets"))
        else:
            self.add_after_this_paragraph(note)

    @contextmanager
    def quoting(self, is_a_quotation: bool = True) -> Iterator[None]:
        """A block quotation gets the marks that its layout stood for."""
        if is_a_quotation:
            self.add("“")
        yield
        if is_a_quotation:
            self.add("”")

    def set_aside(self, kind: Kind, other: "Prose") -> None:
        """A table's row or a formula is no sentence, unless it cites."""
        if other.citings:
            self.add_after_this_paragraph(other)
        elif other.words:
            self.left_out.append(LeftOut(kind, other.words))

    def lines(self, entries: Sequence[Entry]) -> list[Line]:
        writer = _Writer(entries)
        lines: list[Line] = []
        for line in map(writer.line, (*self._rows, _Row(), *self._waiting)):
            if line.text or (lines and lines[-1].text):
                lines.append(line)
        return lines


class _Writer:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self._entries = entries
        self._places = {entry.key.lower(): place for place, entry in enumerate(entries)}
        self._numbered = {int(one.label): one.key for one in entries if one.label.isdecimal() and len(one.label) < 5}
        alike: dict[tuple[str, str], list[str]] = {}
        for entry in entries:
            alike.setdefault((entry.short_names, entry.year), []).append(entry.key)
        self._letters = {
            key: letter
            for keys in alike.values()
            if keys[1:]
            for key, letter in zip(keys, ascii_lowercase, strict=False)
        }

    def line(self, row: _Row) -> Line:
        parts: list[str] = []
        length = 0
        cites = []
        for piece in self._joined(row.pieces):
            before = parts[-1][-1] if parts else " "
            text = piece if isinstance(piece, str) else self._shown(piece, before)
            text = without_ligatures(re.sub(r"\s+", " ", text)).replace("\xad", "")
            text = text.lstrip() if before == " " else text
            if isinstance(piece, Citing) and text.strip():
                start = length + len(text) - len(text.lstrip())
                cites.append(Cite(start, length + len(text.rstrip()), self._keys(piece), piece.file, piece.line))
            parts += [text] if text else []
            length += len(text)
        text = "".join(parts).rstrip()
        return Line(text, is_heading=row.is_heading, file=row.file, number=row.number, cites=tuple(cites))

    def _joined(self, pieces: list[Piece]) -> list[Piece]:
        """Printed numbers that stand in a row are one citation, as in 3, 5–7."""
        joined: list[Piece] = []
        for piece in pieces:
            if isinstance(piece, str) and joined and isinstance(joined[-1], str):
                joined[-1] += piece
                continue
            between = joined[-1] if joined and isinstance(joined[-1], str) else ""
            last = next((one for one in reversed(joined[-2:]) if isinstance(one, Citing)), None)
            is_range = _DASH.fullmatch(between)
            if (
                isinstance(piece, Citing)
                and last
                and _is_numbers(last)
                and _is_numbers(piece)
                and (is_range or _COMMA.fullmatch(between))
            ):
                spanned = self._between(last.keys[-1], piece.keys[0]) if is_range else ()
                del joined[-1 - bool(between) :]
                shown = f"{last.shown}{between}{piece.shown}"
                piece = last._replace(keys=(*last.keys, *spanned, *piece.keys), shown=shown)
            joined.append(piece)
        return joined

    def _between(self, first: str, last: str) -> list[str]:
        spanned = self._entries[
            self._places.get(first.lower(), len(self._entries)) + 1 : self._places.get(last.lower(), 0)
        ]
        return [entry.key for entry in spanned]

    def _keys(self, citing: Citing) -> tuple[str, ...]:
        """A range may be marked up with its first entry alone."""
        shown = raised.lowered(citing.shown or "") if _is_numbers(citing) else ""
        ranges = (range(int(a), int(b) + 1) for a, b in re.findall(r"\b(\d{1,3}) ?[–—−-] ?(\d{1,3})\b", shown))
        spanned = (self._numbered[number] for one in ranges for number in one if number in self._numbered)
        return tuple(dict.fromkeys((*citing.keys, *spanned)))

    def _shown(self, citing: Citing, before: str) -> str:
        space = "" if before in " ([“" else " "
        if citing.shown is not None:
            is_bare = re.fullmatch(r"\d[\d\s,;–—−-]*(?<=\d)", citing.shown) and before not in "(["
            return f"{space}[{citing.shown}]" if is_bare else citing.shown
        places = {key: self._places.get(key.lower()) for key in citing.keys}
        cited = [Entry("", key=key) if place is None else self._entries[place] for key, place in places.items()]
        named = [(entry.short_names, (entry.year or "n.d.") + self._letters.get(entry.key, "")) for entry in cited]
        forms = {
            "in brackets": "(" + "; ".join(f"{names}, {year}" for names, year in named) + ")",
            "in the sentence": ", ".join(f"{names} ({year})" for names, year in named),
            "names": ", ".join(names for names, _ in named),
            "year": "(" + ", ".join(year for _, year in named) + ")",
        }
        return space + forms[citing.form]


def _is_numbers(citing: Citing) -> bool:
    return bool(citing.keys and re.fullmatch(r"\W*\d{1,3}(?:\W+\d{1,3})*\W*", raised.lowered(citing.shown or "")))
