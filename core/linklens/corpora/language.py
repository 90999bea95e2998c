"""A text's language. The finder, the resolver and the rules know English alone."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from linklens.corpora.prose import body_of
from linklens.errors import LinklensError

_SAMPLE_CHARACTERS = 3000
# A few words and names look like many languages, so only a clear verdict counts.
_CLEAR_ODDS = 100
# What the identifier takes dialect, older forms, and numbers or markup for.
_COUNTS_AS = {"pcm": "en", "zxx": "en", "wuu": "zh", "yue": "zh", "arz": "ar", "ary": "ar", "hbo": "he"}


@dataclass(frozen=True)
class Language:
    code: str = "en"  # ISO 639
    told_by: Literal["default", "corpus", "option", "text"] = "default"
    # Outside English: where the words come from, and what tells pronouns, names and nominals apart.
    words: Literal["", "corpus", "tokenizer", "characters"] = ""
    kinds: Literal["", "tags", "pronoun list"] = ""

    @property
    def is_english(self) -> bool:
        return self.code == "en"

    @property
    def name(self) -> str:
        found = None if self.is_english else _look_up(self.code)
        return "English" if self.is_english else found.name.partition(" (")[0] if found else self.code


@cache
def _look_up(given: str) -> Any:
    from iso639 import Lang, is_language

    base = re.split("[-_]", given.strip())[0]
    return next((Lang(one) for one in (base.lower(), given.strip().title()) if is_language(one)), None)


def code_of(given: str) -> str | None:
    """From a code or a name, such as fr, fra, fr-CA or French."""
    found = _look_up(given)
    return _COUNTS_AS.get(found.pt3, found.pt1 or found.pt3 or found.pt5) if found else None


def required_code(given: str | None) -> str | None:
    if given is not None and (code := code_of(given)) is None:
        raise LinklensError(f"There is no language {given[:40]!r}. Give its code or its name, such as ja or French.")
    return None if given is None else code


def declared(given: object, where: str, warnings: list[str]) -> Language:
    """What a file says of itself."""
    if given in (None, ""):
        return Language()
    if code := code_of(str(given)):
        return Language(code, "corpus")
    warnings.append(f"{where}: {str(given)[:40]!r} names no language, so the text is judged by itself.")
    return Language()


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def identify(text: str) -> str:
    """English, unless it is clearly something else. It is judged from the middle of the text."""
    start, end = body_of(text)
    first = max((start + end - _SAMPLE_CHARACTERS) // 2, start)
    odds = Counter[str]()
    for code, probability in _identifier().rank(text[first : min(first + _SAMPLE_CHARACTERS, end)]):
        odds[_COUNTS_AS.get(code, code)] += probability
    [(code, probability)] = odds.most_common(1)
    return code if probability >= _CLEAR_ODDS * odds["en"] else "en"


def identify_together(texts: Sequence[str]) -> str:
    share = max(_SAMPLE_CHARACTERS // max(len(texts), 1), 60)
    middles = (text[max((len(text) - share) // 2, 0) :][:share] for text in texts)
    return identify(texts[0] if len(texts) == 1 else "\n".join(middles))


def not_english(text: str, what: str = "This text") -> str:
    """A message, or nothing if it may be English."""
    if (code := identify(text)) == "en":
        return ""
    seems = f"(its language seems to be “{code}”)"
    return f"{what} is not English {seems}. Linklens has learned from English alone, so expect the result to be wrong."
