"""Telling a heading where no markup does."""

import re
from collections.abc import Sequence

from linklens.corpora.papers.lines import Line

NAMED = re.compile(
    r"(?i)(abstract|introduction|related work|background|methods?|experiments?|results|discussion|conclusions?"
    r"|materials and methods|results and discussion"
    r"|limitations|acknowledge?ments?|appendi(?:x|ces)(?: [A-Z\d]\b(?:[^.]{0,70}|\. [^.]{3,70}))?)[.:]?"
)
NUMBERED = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)(\.?)\s+([A-Z][^.!]{2,70})")
MARKED = re.compile(r"(?:[IVX]+\.|#+(?:\s+[\d.]+)?)\s+([A-Z][^.!]{2,70})")
REFERENCES = re.compile(
    r"(?i)[#*■\s]*(?:[\dIVX]{1,4}\.?\s*)?"
    r"(?:(?:notes and |cited |supplementary |selected )?r ?e ?f ?e ?r ?e ?n ?c ?e ?s?"
    r"(?: cited| list| and (?:notes|links|further reading))?|bibliogra(?:ph|f)(?:y|ie|[ií]a)"
    r"|(?:works|literature) cited|(?:cited )?literature"
    r"|literatur(?:verzeichnis)?|références|refer[eê]ncias|参考文献)[.:*]*"
)
LIST_ITEM = re.compile(r"(?:[•◦▪]|(\d{1,2})[.)])\s+(?=\S)|[-*]\s+(?=[A-Z])")
_PLAIN = re.compile(r"[A-Z][^\W\d]{2,}(?:[ ,:&/-]+[^\W\d]+){0,8}")
_LETTERED = re.compile(r"[A-H](?:\.\d{1,2})*\.?\s+([A-Z](?:[^.,!]|vs\.){2,70})")
_BACK_MATTER = re.compile(
    r"(?i)(?:supplement(?:ary|al)|supporting) (?:materials?|information|methods|data|text)(?:[: ][^.]{0,70})?"
    r"|(?:figure|table) (?:legends|captions)|tables|figures|affiliations?:?"
)


def _unmarked(lines: Sequence[Line], place: int) -> str | None:
    """The title of an appendix. An entry can start in the same way, so it must stand apart or be followed by prose."""
    line = lines[place]
    if _BACK_MATTER.fullmatch(line.text) and line.text[0].isupper():
        return line.text.rstrip(":")
    if not (lettered := _LETTERED.fullmatch(line.text)):
        return None
    before = lines[place - 1] if place else Line("")
    after = next((one for one in lines[place + 1 : place + 3] if one.text), Line(""))
    stands_apart = not before.text or line.stands_out or line.size > 1.05 * before.size > 0
    reads_as_a_title = any(word.islower() and word not in ("and", "et", "al") for word in lettered[1].split()[1:])
    opens_prose = before.ends_a_sentence and after.is_prose and after.text[0].isupper() and reads_as_a_title
    is_people = re.search(r"\b(?:19|20)\d\d\b| and$", line.text)
    return lettered[1] if not is_people and (stands_apart or opens_prose) else None


def ends_a_reference_list(lines: Sequence[Line], place: int) -> bool:
    line = lines[place]
    named = NAMED.fullmatch(line.text.lstrip("# "))
    is_named = named and named[1][0].isupper() and not (line.text.endswith(".") and not line.stands_out)
    is_marked = line.is_heading or line.text.startswith("# ")
    return bool(is_marked or is_named or REFERENCES.fullmatch(line.text) or _unmarked(lines, place))


class Headings:
    """Tells a heading from a list's item or a wrapped line that starts with a number, by the numbering so far."""

    def __init__(self) -> None:
        self._number: tuple[int, ...] = ()
        self._dot: str | None = None
        self._item = 0  # of the list that is under way
        self.is_after_references = False

    def title_of(self, lines: Sequence[Line], place: int, before: Line) -> str | None:
        line = lines[place]
        after = lines[place + 1] if place + 1 < len(lines) else Line("")
        if named := NAMED.fullmatch(line.text) or MARKED.fullmatch(line.text):
            return named[1] if not line.text[0].islower() or not before.text else None
        if self.is_after_references and (appendix := _unmarked(lines, place)):
            return appendix
        numbered = NUMBERED.fullmatch(line.text)
        item = LIST_ITEM.match(line.text)
        position = int(item[1]) if item and item[1] else 0
        starts_a_list = position == 1 and (before.text.endswith(":") or after.text.startswith(("2.", "2)")))
        is_item = starts_a_list or (position > 1 and position == self._item + 1)
        if numbered and not (is_item and not NAMED.fullmatch(numbered[3])) and self._is_next(numbered, before, after):
            self._number = tuple(map(int, numbered[1].split(".")))
            self._item = 0
            self._dot = self._dot if "." in numbered[1] else numbered[2]
            return numbered[3]
        self._item = position or self._item
        is_set_apart = line.stands_out and not after.stands_out and after.is_prose and after.text[0].isupper()
        return line.text if is_set_apart and _PLAIN.fullmatch(line.text) else None

    def _is_next(self, numbered: re.Match[str], before: Line, after: Line) -> bool:
        number = tuple(map(int, numbered[1].split(".")))
        is_wrapped = after.text[:1].islower() or (
            len(before.text) >= 40 and before.is_prose and not before.ends_a_sentence
        )
        in_style = len(number) > 1 or self._dot in (None, numbered[2])
        follows = number > self._number and number[0] <= (self._number or (7,))[0] + 2
        cites = re.search(r"\[\d|\(\D*\d{4}\)", numbered[3])
        is_a_sentence = cites or (is_wrapped and len(number) == 1 and Line(numbered[3]).is_prose)
        return follows and in_style and not is_a_sentence
