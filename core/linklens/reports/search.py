"""Finding words in passages as they are typed, whatever the book's typography."""

import re

_APOSTROPHES = "'’‘ʼ`"
_QUOTES = '"“”„«»'
_DASHES = "-‐‑–—"
# Between any two letters a book may mark emphasis. Tokenised text also has spaces around punctuation.
_EMPHASIS = "[_*]*"
_MOST_CHARACTERS = 200


def _letter(letter: str) -> str:
    if letter in _QUOTES:
        return rf"\s?(?:[{_QUOTES}]|''|``)\s?"
    for alike in (_APOSTROPHES, _DASHES):
        if letter in alike:
            return rf"\s?[{re.escape(alike)}]{{1,2}}\s?"
    return re.escape(letter)


def search_pattern(typed: str) -> re.Pattern[str] | None:
    """None if there is nothing to look for. Underscores count as spaces or as nothing, so an id is found too."""
    words = re.sub(r"[_*]", " ", typed[:_MOST_CHARACTERS].replace("--", "-")).split()
    if not words:
        return None
    spelled = [_EMPHASIS.join(map(_letter, word)) for word in words]
    later = (_gap(word) + pattern for word, pattern in zip(words[1:], spelled[1:], strict=True))
    return re.compile(spelled[0] + "".join(later), re.IGNORECASE)


def _gap(word: str) -> str:
    """Before a word. Punctuation follows emphasis with no space, as in “_she_, too”."""
    return r"[\s_*]+" if word[0].isalnum() else r"[\s_*]*"
