"""Raised numbers. Every reader writes them with Unicode's superscripts, so that "LED¹" is not "LED1"."""

import re

_PLAIN = "0123456789"
DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
# One number, or a list with ranges. Unicode has no raised comma.
RUN = rf"[{DIGITS}]+(?: ?(?:[,;˒]|[⁻–−-]{{1,2}}) ?[{DIGITS}]+| [{DIGITS}]+(?![^\W{DIGITS}]))*"
_UP = str.maketrans(f"{_PLAIN}-–−", f"{DIGITS}⁻⁻⁻")
_DOWN = str.maketrans(f"{DIGITS}⁻˒", f"{_PLAIN}-,")
_NUMBERS = re.compile(r"[\s,;–−-]*\d[\d\s,;–−-]*|[–−-]")


def raised(text: str) -> str:
    """Text other than numbers stays as it is."""
    return text.translate(_UP) if _NUMBERS.fullmatch(text) else text


def lowered(text: str) -> str:
    return text.translate(_DOWN)


def without_raised(text: str) -> str:
    return re.sub(f"⁻?{RUN}", "", text)
