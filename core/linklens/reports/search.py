"""Finding words in passages as they are typed, whatever the book's typography."""

import re
import unicodedata
from functools import cache
from itertools import pairwise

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
    # A full stop or comma between words may be typed or not, whatever the book has: “Mr Darcy” is “Mr. Darcy”.
    usual = re.sub(
        "[！-ﾟ]+", lambda other_width: unicodedata.normalize("NFKC", other_width[0]), typed[:_MOST_CHARACTERS]
    )
    unpunctuated = re.sub(rf"(?<=\w)[{_STOPS}](?=\s+\w)|[{_POINTS}]", "", usual)
    words = re.sub(r"[_*]", " ", unpunctuated.replace("--", "-")).split()
    if not words:
        return None
    spelled = [_EMPHASIS.join(_letter(one, is_later=n > 0) for n, one in enumerate(word)) for word in words]
    later = (_gap(*pair) + pattern for pair, pattern in zip(pairwise(words), spelled[1:], strict=True))
    return re.compile(spelled[0] + "".join(later), re.IGNORECASE)


def _gap(before: str, word: str) -> str:
    """Before a word. Punctuation follows emphasis with no space, as in “_she_, too”."""
    if is_unspaced(before[-1]) or is_unspaced(word[0]):
        return r"[\W_]*"
    return r"[\W_]+" if word[0].isalnum() else r"[\s_*]*"
