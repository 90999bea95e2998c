"""Finding words in passages as they are typed, whatever the book's typography."""

import re
import unicodedata
from functools import cache

_APOSTROPHES = "'’‘ʼ`"
_QUOTES = '"“”„«»'
_DASHES = "-‐‑–—"
_STOPS = ".,;:!?"
_ACCENTED_LATIN = range(0xC0, 0x250)
# Between any two letters a book may mark emphasis. Tokenised text also has spaces around punctuation.
_EMPHASIS = "[_*]*"
_MOST_CHARACTERS = 200


@cache
def _accented() -> dict[str, str]:
    """For each plain letter, the Latin letters that are made from it."""
    found: dict[str, str] = {}
    for letter in map(chr, _ACCENTED_LATIN):
        plain = unicodedata.normalize("NFD", letter)[0].lower()
        found[plain] = found.get(plain, "") + letter
    return found


def _letter(letter: str) -> str:
    if letter in _QUOTES:
        return rf"\s?(?:[{_QUOTES}]|''|``)\s?"
    for alike in (_APOSTROPHES, _DASHES):
        if letter in alike:
            return rf"\s?[{re.escape(alike)}]{{1,2}}\s?"
    if letter in _STOPS:
        return rf"\s?{re.escape(letter)}"
    if letter.isascii() and (accented := _accented().get(letter.lower())):
        return f"[{letter}{accented}]"
    return re.escape(letter)


def search_pattern(typed: str) -> re.Pattern[str] | None:
    """None if there is nothing to look for. Underscores count as spaces or as nothing, so an id is found too."""
    # A full stop or comma between words may be typed or not, whatever the book has: “Mr Darcy” is “Mr. Darcy”.
    unpunctuated = re.sub(rf"(?<=\w)[{_STOPS}](?=\s+\w)", "", typed[:_MOST_CHARACTERS])
    words = re.sub(r"[_*]", " ", unpunctuated.replace("--", "-")).split()
    if not words:
        return None
    spelled = [_EMPHASIS.join(map(_letter, word)) for word in words]
    later = (_gap(word) + pattern for word, pattern in zip(words[1:], spelled[1:], strict=True))
    return re.compile(spelled[0] + "".join(later), re.IGNORECASE)


def _gap(word: str) -> str:
    """Before a word. Punctuation follows emphasis with no space, as in “_she_, too”."""
    return r"[\W_]+" if word[0].isalnum() else r"[\s_*]*"
