"""Finding words in passages as they are typed, whatever the book's typography."""

import re
import string
import unicodedata
from functools import cache
from itertools import pairwise

from typing_extensions import TypedDict  # pydantic cannot read the standard one before Python 3.12

from linklens.corpora.scripts import is_unspaced

_APOSTROPHES = "'’‘ʼ`׳"
_QUOTES = '"“”„«»״'
_DASHES = "-‐‑–—־"
_STOPS = ".,;:!?"
# Arabic letters that are typed for one another, and each digit in its Arabic and Persian forms.
_ARABIC_ALIKE = ("اأإآٱ", "يىی", "كک", *(f"{n}{chr(0x660 + n)}{chr(0x6F0 + n)}" for n in range(10)))
_ACCENTED_LATIN = range(0xC0, 0x250)
# Between any two letters a book may mark emphasis. Tokenised text also has spaces around punctuation.
_EMPHASIS = "[_*]*"
# Hebrew and Arabic may be written with their vowels or without, and Arabic may stretch a word.
_POINTS = "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670"
_FULL_WIDTH = 0xFEE0  # from an ASCII character to its wide form
_MOST_CHARACTERS = 200
_OTHER_WIDTH = "[！-ﾟ]+"
# A full stop or comma between words may be typed or not, whatever the book has: “Mr Darcy” is “Mr. Darcy”.
_PASSED_OVER = rf"(?<=\w)[{_STOPS}](?=\s+\w)|[{_POINTS}]"
# Before a word. Punctuation follows emphasis with no space, as in “_she_, too”.
_GAPS = {"unspaced": r"[\W_]*", "word": r"[\W_]+", "punctuation": r"[\s_*]*"}
MARKED_HITS = 200


class SearchRules(TypedDict):
    """The same search, as patterns that JavaScript reads: see publishing/assets/search.js."""

    letters: dict[str, tuple[str, str]]
    """For each that may be typed, at the start of a word and later in it."""
    unspaced: str
    """Those of the letters that are written with no spaces."""
    otherWidth: str
    passedOver: str
    emphasis: str
    gaps: dict[str, str]
    mostCharacters: int
    mostHits: int


@cache
def _accented() -> dict[str, str]:
    """For each plain letter, the Latin letters that are made from it."""
    found: dict[str, str] = {}
    for letter in map(chr, _ACCENTED_LATIN):
        plain = unicodedata.normalize("NFD", letter)[0].lower()
        found[plain] = found.get(plain, "") + letter
    return found


def _letter(letter: str, *, is_later: bool) -> str:
    if letter in _QUOTES:
        return rf"\s?(?:[{_QUOTES}]|''|``)\s?"
    for alike in (_APOSTROPHES, _DASHES):
        if letter in alike:
            return rf"\s?[{re.escape(alike)}]{{1,2}}\s?"
    alike = next((one for one in _ARABIC_ALIKE if letter in one), re.escape(letter))
    if "!" <= letter <= "~":
        forms = alike + chr(ord(letter) + _FULL_WIDTH) + _accented().get(letter.lower(), "")
        return rf"\s?[{forms}]" if letter in _STOPS else f"[{forms}]"
    if is_unspaced(letter):  # a line may end anywhere
        return rf"(?:(?<=\S)\s)?{re.escape(letter)}" if is_later else re.escape(letter)
    return f"[{alike}]" + f"[{_POINTS}]*" * (unicodedata.bidirectional(letter) in ("R", "AL"))


def search_pattern(typed: str) -> re.Pattern[str] | None:
    """None if there is nothing to look for. Underscores count as spaces or as nothing, so an id is found too."""
    usual = re.sub(_OTHER_WIDTH, lambda found: unicodedata.normalize("NFKC", found[0]), typed[:_MOST_CHARACTERS])
    unpunctuated = re.sub(_PASSED_OVER, "", usual)
    words = re.sub(r"[_*]", " ", unpunctuated.replace("--", "-")).split()
    if not words:
        return None
    spelled = [_EMPHASIS.join(_letter(one, is_later=n > 0) for n, one in enumerate(word)) for word in words]
    later = (_gap(*pair) + pattern for pair, pattern in zip(pairwise(words), spelled[1:], strict=True))
    return re.compile(spelled[0] + "".join(later), re.IGNORECASE)


def _gap(before: str, word: str) -> str:
    if is_unspaced(before[-1]) or is_unspaced(word[0]):
        return _GAPS["unspaced"]
    return _GAPS["word" if word[0].isalnum() else "punctuation"]


def _for_javascript(pattern: str) -> str:
    """Its \\w knows only ASCII, and it refuses a needless backslash."""
    portable = pattern.replace(r"[\W_]", r"[^\p{L}\p{N}]")
    unlike = {"w": r"[\p{L}\p{N}_]", "&": "&", "~": "~", "#": "#"}
    return re.sub(r"\\(.)", lambda escape: unlike.get(escape[1], escape[0]), portable)


def search_rules(searched: str) -> SearchRules:
    """With the letters that could find something in this text."""
    known = "".join({*searched, *string.printable, *_APOSTROPHES, *_QUOTES, *_DASHES, *"".join(_ARABIC_ALIKE)})
    letters = sorted(one for one in {*known, *known.lower(), *known.upper()} if not one.isspace())
    return {
        "letters": {
            one: (_for_javascript(_letter(one, is_later=False)), _for_javascript(_letter(one, is_later=True)))
            for one in letters
        },
        "unspaced": "".join(filter(is_unspaced, letters)),
        "otherWidth": _OTHER_WIDTH,
        "passedOver": _for_javascript(_PASSED_OVER),
        "emphasis": _EMPHASIS,
        "gaps": {name: _for_javascript(gap) for name, gap in _GAPS.items()},
        "mostCharacters": _MOST_CHARACTERS,
        "mostHits": MARKED_HITS,
    }
