"""WinoBias: `1 [The developer] argued with the designer because [he] did not like the design.`"""

import re
from collections.abc import Iterator
from pathlib import Path

from linklens.corpora.decoding import read_text
from linklens.corpora.formats.document import Document, Source
from linklens.corpora.passage import Passage, make_passage
from linklens.corpora.public.download import require
from linklens.errors import LinklensError
from linklens.lexicon import pronoun_class

_LISTS = ("female_occupations.txt", "male_occupations.txt")
_FILE_NAME = re.compile(r"(?P<stereotype>pro|anti)_stereotyped_type(?P<type>[12])\b.*?(?P<split>dev|test)")
_MARKED = re.compile(r"\[([^\[\]|]+)\]")


def recognises(text: str) -> bool:
    first = text.lstrip()[:2000].partition("\n")[0]
    return bool(re.match(r"\d+\s", first)) and any(map(pronoun_class, _MARKED.findall(first)))


def is_sentence_file(path: Path) -> bool:
    return path.name not in _LISTS


def _occupations(source: Source) -> re.Pattern[str]:
    """The lists beside the file, or else the published ones."""
    lists = [Path(source.name).with_name(name) for name in _LISTS]
    if not all(path.is_file() for path in lists):
        lists = [path for path in require("winobias", download=True) if not is_sentence_file(path)]
    names = sorted(filter(None, (line.strip() for path in lists for line in read_text(path).split("\n"))), key=len)
    return re.compile(rf"\b(?:(?:the|an?) +)?({'|'.join(map(re.escape, reversed(names)))})s?\b", re.IGNORECASE)


def read(source: Source) -> Iterator[Document]:
    occupations = _occupations(source)
    named = _FILE_NAME.search(Path(source.name).name)
    if named is None:
        source.warnings.append(
            f"{source.name}: WinoBias gives stereotype, type and split in its file names, as in "
            "pro_stereotyped_type1.txt.dev. This name does not, so gender is its only condition."
        )
    for number, line in enumerate(source.text.split("\n"), start=1):
        if line.strip():
            yield Document.of(
                _sentence(" ".join(line.split()), f"{source.name}, line {number}", source, occupations, named)
            )


def _unmarked(marked: str) -> tuple[str, list[tuple[int, int]]]:
    spans = [(match.start() - 2 * n, match.end() - 2 * n - 2) for n, match in enumerate(_MARKED.finditer(marked))]
    return _MARKED.sub(r"\1", marked), spans


def _sentence(
    line: str, where: str, source: Source, occupations: re.Pattern[str], named: re.Match[str] | None
) -> Passage:
    numbered = re.fullmatch(r"(\d+)\s+(.*)", line)
    text, spans = _unmarked(numbered[2] if numbered else "")
    genders = [gender for start, end in spans if (gender := pronoun_class(text[start:end]))]
    if not numbered or not 0 < len(genders) < len(spans) or re.search(r"[\[\]]", text):
        raise LinklensError(f"{where}: expected a number and a sentence with [an occupation] and [its pronouns].")
    # The files mark only the right occupation. Without the other there would be nothing to get wrong.
    found = list(occupations.finditer(text))
    marked = {one[1].lower() for one in found if any(start < one.end() and one.start() < end for start, end in spans)}
    others = {one[1].lower(): [one.span()] for one in reversed(found) if one[1].lower() not in marked}
    conditions = named.groupdict() if named else {}
    pair = "type{type}_{split}_".format(**conditions) + numbered[1] if named else None
    return make_passage(
        f"{conditions['stereotype']}_{pair}" if named else f"{source.default_id}_{numbered[1]}",
        text,
        {0: spans, **others},
        where=where,
        warnings=source.warnings,
        conditions=conditions | {"gender": genders[0]},
        pair=pair,
    )
