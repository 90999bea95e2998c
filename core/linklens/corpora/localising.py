"""Settles a corpus's language and, outside English, gives each document its words and its kinds of mention."""

import re
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from linklens.corpora.function_words import PRONOUNS, is_listed_pronoun
from linklens.corpora.language import Language, identify, identify_together
from linklens.corpora.passage import Passage
from linklens.corpora.prepare import evenly_spaced
from linklens.corpora.scripts import is_mostly_unspaced
from linklens.corpora.tagging import Word, kinds_from_tags

_JUDGED_DOCUMENTS = 40
_ENOUGH_TO_JUDGE_ALONE = 200  # characters
_ENOUGH_IF_CLEAR = 60
# Sudachi takes 49,149 bytes at a time.
_CHUNK = re.compile(r"(?s).{1,4000}(?:[\s。]|\Z)|.{1,4000}")
_BY_CHARACTER = "zh"  # as spaCy's Chinese tokenizer cuts
_ANY_SPACED = "xx"
_ONE_AT_A_TIME = threading.Lock()  # pages run in threads, and Sudachi's tokenizer cannot be shared


def localise(documents: Sequence[Passage], known: Language | None, warnings: list[str]) -> list[Passage]:
    """English keeps its own rules for words and kinds, whatever the file offers."""
    language = known or _language_of(documents, warnings)
    if language.is_english:
        return [replace(one, language=language, words=(), kinds={}) for one in documents]
    raw = [one for one in documents if not one.words]
    tokenizer = _tokenizer_for(language.code, raw[0].text) if raw else None
    if tokenizer:
        language = replace(language, words="characters" if tokenizer.lang == _BY_CHARACTER else "tokenizer")
        documents = [one if one.words else _tokenised(one, tokenizer) for one in documents]
    else:
        language = replace(language, words="corpus")
    tagged = sum(len(one.kinds) for one in documents)
    if 10 * tagged > 9 * sum(len(one.mentions) for one in documents):
        return [replace(one, language=replace(language, kinds="tags")) for one in documents]
    language = replace(language, kinds="pronoun list" if language.code in PRONOUNS else "")
    return [replace(one, language=language, kinds=_listed_pronouns(one, language.code)) for one in documents]


def _language_of(documents: Sequence[Passage], warnings: list[str]) -> Language:
    judged = evenly_spaced(list(documents), _JUDGED_DOCUMENTS)
    if said := Counter(one.language for one in documents if one.language.told_by == "corpus"):
        language = said.most_common(1)[0][0]
        codes = {one.id: one.language.code for one in documents if one.language in said}
    else:
        language = Language(identify_together([one.text for one in judged]), "text")
        codes = {}
    is_unspaced = is_mostly_unspaced("".join(one.text[:_ENOUGH_TO_JUDGE_ALONE] for one in judged))
    for one in (one for one in judged if one.language not in said and len(documents) > 1):
        if len(one.text) >= _ENOUGH_TO_JUDGE_ALONE or is_mostly_unspaced(one.text) != is_unspaced:
            codes[one.id] = identify(one.text)
        elif len(one.text) >= _ENOUGH_IF_CLEAR and (code := identify(one.text)) != "en":
            codes[one.id] = code
    if other := next((name for name, code in codes.items() if code != language.code), None):
        warnings.append(
            f"The corpus is taken to be {language.name}, but {other} seems to be {Language(codes[other]).name}. "
            "Give each language a corpus of its own, or say which it is with --language."
        )
    return language


@cache
def _blank(code: str) -> Any:
    import spacy

    try:
        return spacy.blank(code)
    except ImportError:  # spaCy lacks the language, or needs a further package for it
        return None


def _tokenizer_for(code: str, sample: str) -> Any:
    return _blank(code) or _blank(_BY_CHARACTER if is_mostly_unspaced(sample) else _ANY_SPACED)


def _words(text: str, tokenizer: Any) -> Iterator[Word]:
    for chunk in _CHUNK.finditer(text):
        with _ONE_AT_A_TIME:
            tokens = tokenizer.make_doc(chunk[0])
        at = chunk.start()
        for token in (token for token in tokens if token.text.strip()):
            # Some tokenizers lose spaces, so their own offsets are not those of the text.
            if (start := text.find(token.text, at, chunk.end())) >= 0:
                at = start + len(token.text)
                yield Word(start, at, token.pos_)


def _tokenised(document: Passage, tokenizer: Any) -> Passage:
    words = list(_words(document.text, tokenizer))
    kinds = kinds_from_tags(words, (one[:2] for one in document.mentions))
    return replace(document, words=tuple(word[:2] for word in words), kinds=kinds)


def _listed_pronouns(document: Passage, code: str) -> dict[tuple[int, int], str]:
    mentions = zip(document.mentions, document.strings, strict=True)
    return {mention[:2]: "pronoun" for mention, string in mentions if is_listed_pronoun(string, code)}
