"""An entry as it is printed, taken apart into authors, year and title."""

import re
from collections.abc import Sequence

from linklens.corpora.papers.references.entry import OTHERS, YEAR, Entry, folded

_PARTICLES = {"van", "von", "de", "der", "den", "del", "di", "da", "dos", "du", "la", "le", "ter", "ten", "bin"}
_AMONG_NAMES = {"and", "et", "al", "ed", "eds", "editor", "editors", "Jr", *_PARTICLES}
_CAPITAL = r"[A-ZÀ-ÞĀ-ſ]"
_PARTICLE = rf"(?:(?:{'|'.join(sorted(_PARTICLES))}|[’']t) |[dl][’']|[ae]l-){{0,2}}"
_WORD = rf"{_CAPITAL}[^\W\d]{{0,30}}(?:['’`-] ?[^\W\d]{{1,30}}){{0,2}}"
_SURNAME = rf"(?P<surname>{_PARTICLE}(?!{_CAPITAL}\b[^'’]){_WORD}(?: {_PARTICLE}(?={_CAPITAL}[a-zà-ÿ]){_WORD}){{0,2}}?)"
_INITIALS = rf"{_CAPITAL}[hu]?\.(?:[ -]{{0,2}}(?:{_CAPITAL}|(?<=-)[a-z])\.){{0,4}}"
_JUNIOR = r"(?:,? (?:Jr|Sr|II|III)\b\.?)?"
_INVERTED = re.compile(rf"{_SURNAME}{_JUNIOR}(?:, | (?!\w\w)){_INITIALS}{_JUNIOR}(?![^\W\d])")  # Lee, A. B.
_VANCOUVER = re.compile(
    rf"{_SURNAME},? {_CAPITAL}(?:-?{_CAPITAL}){{0,3}}{_JUNIOR}(?=[,.:;]| and | &| et al| \(| {YEAR})"
)
_UPRIGHT = re.compile(rf"{_INITIALS} ?{_SURNAME}{_JUNIOR}(?=[,.:;]| and | &| et al| \(| [“\"\d]| arXiv| [A-Z]{{3}}|$)")
# "Adam L. Berger and", unlike "Sarto B. Counting insects"
_MIDDLE_INITIAL = re.compile(
    rf"{_WORD} {_INITIALS} {_SURNAME}(?: ?[,;] | and {_CAPITAL}| &| et al|\.? \(?{YEAR}|\. {_CAPITAL}\w* [a-z])"
)
_BETWEEN_NAMES = re.compile(r"(?:[,;] ?| )(?:(?:\. ?\. ?\.|…),? ?)?(?P<last>(?:and|&) )?")
_ET_AL = re.compile(r"[,;]? ?et\.? ?al\b\.?")
_COLLABORATION = re.compile(r"(?:[\w-]+ ){1,3}Collaborations?, ")
# Where the authors, the year, the title and the venue part: not after an initial.
FIELD_END = re.compile(
    rf"""(?<![^\w'’][A-Z])(?<!^[A-Z])[.?!]["”]?\s+|,?\s*["“”]|``|''|\(?\b{YEAR}[a-z]?\b\)?[.,:]?|(?<=\.):"""
)
_ADDRESS = re.compile(
    r"(?i)https?:\S+|www\.\S+|\b10\.\d{4,9}/\S+|\b\d{4}\. ?\d{4,5}\b|[a-z-]{4,}/\d{7}"
    r"|\bdoi\b|arxiv(?=:\S| preprint| e-print|\.org|,? \d|\.?$)"
)
_NOT_THE_YEAR = re.compile(
    rf"(?i)(?:\bpp?\.|\bpages?|(?<=[\d)]):) ?\d+(?: ?[–-]+ ?\d+)?|\d+ ?[–-]+ ?\d+|(?<=[a-z])-\d+"
    rf"|\b(?:accessed|retrieved|cited|visited)\b.{{0,25}}?{YEAR}"
)
_UNDATED = re.compile(r"(?i)\bn\. ?d\.|in press|forthcoming|submitted|unpublished|in prep|to appear|communication")
_LEADING_YEAR = re.compile(rf"[\s.,:;]*(?:\([Ee]ds?\.?\)[\s.,]*)?(?:\(?{YEAR}[a-z]?\b(?:[^()]{{0,20}}\))?)?[\s.,:;]*")
_TITLE_END = re.compile(r"[.?!](?: |$)|[,;] (?=[A-Z\d]|in |vol|pp|arXiv|doi)| \(| \[|$")
_MOST_IN_A_JOURNALS_NAME = 6
_NO_PART_OF_A_TITLE = {"and", "the", "for", "ibid", "preprint", "press", "submitted", "unpublished", "private", "vol"}


def is_names(text: str) -> bool:
    words = re.findall(r"[^\W\d]+", text)
    return bool(words) and all(not word[0].islower() or word in _AMONG_NAMES or len(word) < 3 for word in words)


def starts_with_initials(text: str) -> bool:
    """Or with a surname and its initials, which hardly any sentence does."""
    return bool(_initialled(text)[0])


def is_dated(text: str) -> bool:
    """Or says where it can be had, or why it has no date."""
    return bool(re.search(rf"(?<!\d){YEAR}(?!\d)", text) or _ADDRESS.search(text) or _UNDATED.search(text))


def joined(lines: Sequence[str]) -> str:
    return re.sub(r"(?<=\w)- (?=[a-z])", "", " ".join(filter(None, lines))).lstrip("*• ").removeprefix("- ")


def parse(text: str, label: str = "", key: str = "") -> Entry:
    surnames, end = _initialled(text)
    if not surnames:
        surnames, end = _in_full(text)
    rest = text[end:]
    return Entry(text, label, tuple(surnames), _year(rest), _title(rest), key)


def _initialled(text: str) -> tuple[list[str], int]:
    """The surnames, and where the authors end."""
    at = found.end() if (found := _COLLABORATION.match(text)) else 0
    readings = [_names(text, at, forms) for forms in ((_UPRIGHT,), (_INVERTED, _UPRIGHT), (_VANCOUVER,))]
    surnames, end = max(readings, key=lambda reading: len(reading[0]))
    if len(surnames) == 1 and _MIDDLE_INITIAL.match(text):
        return [], 0
    others = _ET_AL.match(text, end) if surnames else None
    return ([*surnames, OTHERS], others.end()) if others else (surnames, end)


def _names(text: str, at: int, forms: Sequence[re.Pattern[str]]) -> tuple[list[str], int]:
    surnames: list[str] = []
    end = at
    is_last = False
    while name := next(filter(None, (form.match(text, at) for form in (forms if surnames else forms[:1]))), None):
        is_journal = re.match(r"[JZ]\. (?:[A-Z]\w*\.? ?){1,6}\d", text[at : at + 70])
        if surnames and is_journal and not is_last:
            break
        surnames.append(name["surname"])
        end = name.end()
        if is_last or not (between := _BETWEEN_NAMES.match(text, end)):
            break
        at = between.end()
        is_last = bool(between["last"])
    return surnames, end


def _in_full(text: str) -> tuple[list[str], int]:
    """Of names with no initials, as in "Ann Lee and Bo Kim"."""
    authors = FIELD_END.split(text, maxsplit=1)[0]
    if not is_names(authors):  # the last name ended in an initial, or only a comma stands before the title
        ends = [one.end() for one in re.finditer(r"[.,:] ", authors) if is_names(authors[: one.end()])]
        authors = authors[: max(ends, default=0)]
    parts = [re.findall(r"[^\W\d][\w'’-]*", part) for part in re.split(r"[,;&]|\band\b", authors)]
    names = [
        [word for word in words if word not in _AMONG_NAMES and not _is_initials(word, authors)] for words in parts
    ]
    # In "Stolcke, Andreas, Klaus Ries" the second part is a first name.
    is_inverted = len(names[0]) == 1 and len(parts[0]) - len(_PARTICLES & set(parts[0])) == 1
    if is_inverted and len(names) > 1 and "," in authors:
        del names[1]
    return [words[-1] for words in names if words] + [OTHERS] * ("et al" in authors), len(authors)


def _is_initials(word: str, authors: str) -> bool:
    return len(word.strip("-")) == 1 or (word.isupper() and len(word) < 4 and not authors.replace("and", "").isupper())


def _year(after_authors: str) -> str:
    """A page, an arXiv id or a word of the title may pass for one."""
    year = rf"(?<!\w)({YEAR}[a-z]?)\b"
    plain = _NOT_THE_YEAR.sub(" ", _ADDRESS.sub(" ", after_authors))
    surest_first = (
        re.findall(rf"^\W*{year}(?![–-]\d)", after_authors),
        re.findall(rf"\({year}\)", plain),
        re.findall(rf"{year}(?: \w{{3}}(?: \d\d?)?)?;", plain),
        re.findall(year, plain)[::-1],
    )
    return next((found[0] for found in surest_first if found), "")


def _title(after_authors: str) -> str:
    opening = _LEADING_YEAR.match(after_authors)
    rest = _ADDRESS.sub(".", after_authors[opening.end() if opening else 0 :])
    if quoted := re.match(r"""(?:["“‘]|``)(.{4,}?)[,.]?(?:["”]|''|’(?!\w))""", rest):
        return quoted[1]
    title, *following = _TITLE_END.split(rest, maxsplit=1)
    words = _words(title)
    if len(words) < 3 and len(_words(re.split(r"\d", rest)[0])) > _MOST_IN_A_JOURNALS_NAME:
        return re.split(r"(?<=.{30})[.?!](?: |$)", rest)[0]  # it only has a comma or a stop early on
    has_a_volume = re.search(r" [A-Z]?\d+$", title) or re.match(r"\d|vol", "".join(following))
    is_a_journal = not any(word.islower() for word in words) and (has_a_volume or len(words) < 3)
    return "" if is_a_journal or len(folded(title)) < 8 else title


def _words(text: str) -> list[str]:
    return [word for word in re.findall(r"[^\W\d]{3,}", text) if word not in _NO_PART_OF_A_TITLE]
