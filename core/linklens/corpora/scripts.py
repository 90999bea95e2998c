"""Writing systems that put no space between words."""

import re
import unicodedata

# For a character class: Thai and Lao, Burmese, Khmer, kana and Han.
UNSPACED_LETTERS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_UNSPACED = re.compile(f"[{UNSPACED_LETTERS}\u3000-\u303f\uff00-\uffef]")


def is_unspaced(character: str) -> bool:
    """Their punctuation and full-width forms count."""
    return bool(_UNSPACED.match(character))


def is_mostly_unspaced(text: str) -> bool:
    """A character there stands for several Latin letters."""
    return 4 * len(_UNSPACED.findall(text)) > len(text)


def is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) == "W"
