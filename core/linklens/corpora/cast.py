"""The user's own list of who is in a text, each with the other names that they go by."""

import csv
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path

import numpy as np

from linklens import lexicon
from linklens.arrays import Ints
from linklens.corpora.decoding import read_text
from linklens.errors import LinklensError

NOT_IN_CAST = -1
MAX_CAST_NAMES = 5000
_NAME_COLUMN = re.compile(r"(?i)(name|character)s?")
_ALIAS_COLUMN = re.compile(r"(?i)(alias(es)?|(other |nick)names?)[ _]?\d*")
_NO_PERSON = re.compile(r"\s*(#|```|sep=|$)")
_BETWEEN_NAMES = re.compile(r'[,:=;|/\t"()\[\]—]|\s(?:[-–>]+|or|alias|a\.?k\.?a\.?|also (?:called|known as))\s')
_TITLE_LINES = 4
_TITLE_BEFORE = re.compile(r"(\w+)\.?\s$")


@dataclass(frozen=True)
class Cast:
    people: tuple[tuple[str, ...], ...] = ()  # each one's name, and then the aliases

    @cached_property
    def _member_of(self) -> dict[str, int]:
        return {lexicon.name_key(name): member for member, names in enumerate(self.people) for name in names}

    @cached_property
    def _in_lower_case(self) -> set[str]:
        return {lexicon.name_key(name) for names in self.people for name in names if name.islower()}

    def _named_by(self, string: str) -> int | None:
        """A lone word in lower case is a common noun: “father” is not “Father”, nor “rose” Rose."""
        key = lexicon.name_key(string)
        is_common = string.islower() and " " not in key and key not in self._in_lower_case
        return None if is_common else self._member_of.get(key)

    def members(self, strings: Sequence[str]) -> Ints:
        """Whom each mention names, perhaps before a description: “Jo, who was a bookworm”."""

        def member(string: str) -> int:
            named = map(self._named_by, (string, string[: lexicon.head_end(string)]))
            return next((one for one in named if one is not None), NOT_IN_CAST)

        return np.array([member(string) for string in strings], dtype=np.int64)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        names = sorted({name for names in self.people for name in names}, key=len, reverse=True)
        spelled = (r"\W{1,3}".join(map(re.escape, lexicon.words(name))) for name in names)
        return re.compile(rf"(?<![^\W_])(?:{'|'.join(spelled)})(?![^\W_])")

    def spans_in(self, text: str) -> list[tuple[int, int]]:
        """Spelled as in the cast. “Holt” is not found in “Mrs. Holt”, who may be someone else."""

        def follows_a_title(start: int) -> bool:
            before = _TITLE_BEFORE.search(text, max(start - 12, 0), start)
            return before is not None and lexicon.is_title(before[1])

        found = self._pattern.finditer(text) if self.people else ()
        return [match.span() for match in found if not follows_a_title(match.start())]


def make_cast(rows: Sequence[tuple[str, Sequence[str]]]) -> Cast:
    """Each row has its place, for messages, and one person's names."""
    if sum(len(names) for _, names in rows) > MAX_CAST_NAMES:
        raise LinklensError(f"{rows[-1][0]}: a cast is limited to {MAX_CAST_NAMES:,} names.")
    people: list[tuple[str, ...]] = []
    owner: dict[str, int] = {}
    for where, given in rows:
        names = tuple(" ".join(name.split()) for name in given if lexicon.words(name))
        for name in names:
            if lexicon.pronoun_class(name):
                raise LinklensError(f"{where}: {name!r} is a pronoun, which can stand for anyone. Leave it out.")
            if (first := owner.setdefault(lexicon.name_key(name), len(people))) != len(people):
                raise LinklensError(f"{where}: {name!r} already stands for {people[first][0]}. Give it to one person.")
        people += [names] if names else []
    return Cast(tuple(people))


def cast_of(aliases: Mapping[str, Sequence[str] | str], where: str) -> Cast:
    rows = []
    for name, others in aliases.items():
        names = [name, *(others if isinstance(others, list | tuple) else [others])]
        if not all(isinstance(one, str) for one in names):
            raise LinklensError(f"{where}: the aliases of {name!r} must be a list of names.")
        rows.append((where, names))
    return make_cast(rows)


def _names_on(line: str, where: str) -> list[str]:
    if re.match(r"\s+[-*] ", line):
        raise LinklensError(f"{where}: an indented line could be a person or an alias. Put each person on one line.")
    return [name.strip(" '") for name in _BETWEEN_NAMES.split(re.sub(r"^\s*[-*] ", "", line))]


def _rows_of_table(lines: Sequence[tuple[str, str]]) -> list[tuple[str, list[str]]]:
    """Under a header with a column of names, which may have a title above it. Columns of other things are left out."""
    for (number, (_, line)), delimiter in product(enumerate(lines[:_TITLE_LINES]), ",;\t"):
        header = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter))]
        columns = [n for kind in (_NAME_COLUMN, _ALIAS_COLUMN) for n, cell in enumerate(header) if kind.fullmatch(cell)]
        if any(map(_NAME_COLUMN.fullmatch, header)):
            rows = ((where, next(csv.reader([row], delimiter=delimiter))) for where, row in lines[number + 1 :])
            named = [(where, ",".join(cells[n] for n in columns if n < len(cells))) for where, cells in rows]
            return [(where, _names_on(names, where)) for where, names in named] or [("", [])]
    return []


def read_cast(path: Path) -> Cast:
    text = read_text(path)
    if text.lstrip().startswith(("{", "[")):
        try:
            aliases = json.loads(text)
        except json.JSONDecodeError as error:
            raise LinklensError(f"{path}, line {error.lineno}: this is not valid JSON ({error.msg}).") from error
        if not isinstance(aliases, dict):
            raise LinklensError(f'{path}: a cast in JSON is an object, as in {{"Elizabeth": ["Lizzy", "Eliza"]}}.')
        cast = cast_of(aliases, str(path))
    else:
        lines = [
            (f"{path}, line {n}", line) for n, line in enumerate(text.split("\n"), 1) if not _NO_PERSON.match(line)
        ]
        cast = make_cast(_rows_of_table(lines) or [(where, _names_on(line, where)) for where, line in lines])
    if not cast.people:
        raise LinklensError(f"{path}: the cast is empty. Write one person a line, as in “Elizabeth: Lizzy, Eliza”.")
    return cast
