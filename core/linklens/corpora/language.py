"""Whether a text is English, which the finder, the resolver and the rules take it to be."""

from functools import cache
from typing import Any

from linklens.corpora.prose import body_of

_SAMPLE_CHARACTERS = 3000
# A few words and names look like many languages, so only a clear verdict counts.
_CLEAR_ODDS = 100
_ENGLISH = ("en", "pcm", "zxx")  # the others are what it takes dialect, and numbers or markup, for


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def not_english(text: str, what: str = "This text") -> str:
    """A message, or nothing if it may be English. It is judged from the middle of the text."""
    start, end = body_of(text)
    first = max((start + end - _SAMPLE_CHARACTERS) // 2, start)
    ranked = dict(_identifier().rank(text[first : min(first + _SAMPLE_CHARACTERS, end)]))
    language = next(iter(ranked))
    if language in _ENGLISH or ranked[language] < _CLEAR_ODDS * ranked["en"]:
        return ""
    seems = f" (its language seems to be “{language}”)" * (ranked[language] > 0.5)
    return f"{what} is not English{seems}. Linklens has learned from English alone, so expect the result to be wrong."
