"""Likely mentions in plain text, as a start for the user to correct."""

import re
from typing import Any

from linklens.errors import LinklensError
from linklens.lexicon import PRONOUNS

MAX_TEXT_CHARACTERS = 30_000
_PIPELINE = "en_core_web_sm"
_ARTICLES = ("the", "a", "an", "this", "these", "those")
_ADJECTIVE = re.compile(r"old|young|little|small|big|new|good|poor|other|first|second|last|\w{3,}(ier|est|ous|ful|ish)")
_POSSESSIVES = ("my", "your", "his", "her", "our", "their", "its")


def propose_mentions(text: str) -> list[tuple[int, int]]:
    """Pronouns, and noun phrases: from spaCy's English parser if it is installed, else by rules of thumb."""
    import spacy

    if not text.strip():
        raise LinklensError("The text is empty.")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise LinklensError(f"The text has {len(text):,} characters; the limit is {MAX_TEXT_CHARACTERS:,}.")
    parsed = spacy.util.is_package(_PIPELINE)
    language = spacy.load(_PIPELINE) if parsed else spacy.blank("en")
    if not parsed:
        language.add_pipe("sentencizer")
    document = language(text)
    phrases = [chunk for chunk in document.noun_chunks if chunk.root.pos_ != "PRON"] if parsed else _guess(document)
    pronouns = [document[token.i : token.i + 1] for token in document if token.lower_ in PRONOUNS]
    return sorted({(span.start_char, span.end_char) for span in [*phrases, *pronouns]})


def _guess(document: Any) -> list[Any]:
    """Runs of capitalised words, and an article or possessive with the noun after it."""
    lower_case = {token.text for token in document if token.is_lower}

    def is_name(token: Any) -> bool:
        common = token.is_sent_start and (token.lower_ in lower_case or token.lower_.endswith(("ly", "ing")))
        return token.text[0].isupper() and not token.is_stop and not common and token.lower_ not in PRONOUNS

    def is_noun(token: Any) -> bool:
        return token.is_alpha and not token.is_stop and not token.lower_.endswith("ed")

    spans, start = [], 0
    while start < len(document):
        end = start + (document[start].lower_ in (*_ARTICLES, *_POSSESSIVES))
        head = end
        while end < len(document) and is_name(document[end]):
            end += 1
        if end == head > start:
            while end + 1 < len(document) and _ADJECTIVE.fullmatch(document[end].lower_) and is_noun(document[end + 1]):
                end += 1
            end += end < len(document) and is_noun(document[end])
        if end > head:
            spans.append(document[start:end])
        start = max(end, start + 1)
    return spans
