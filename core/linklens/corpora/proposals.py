"""Likely mentions in plain text, as a start for the user to correct."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from itertools import groupby
from typing import Any

from linklens.errors import log
from linklens.lexicon import POSSESSIVES, PRONOUNS

# Of a text that is edited in the page, or that `mentions` lists.
MAX_TEXT_CHARACTERS = 30_000
PIPELINE = "en_core_web_sm"
INSTALL_PIPELINE = f"python -m spacy download {PIPELINE}"
PIPELINE_MISSING = (
    "spaCy's trained English pipeline is missing, so mentions are only guessed by rough rules, and many will be "
    "wrong or missed."
)
_ARTICLES = ("the", "a", "an", "this", "these", "those")
_ADJECTIVE = re.compile(r"old|young|little|small|big|new|good|poor|other|first|second|last|\w{3,}(ier|est|ous|ful|ish)")


def has_pipeline() -> bool:
    """Without importing spaCy, so that a page can ask."""
    return find_spec(PIPELINE) is not None


def warn_if_rough() -> None:
    if not has_pipeline():
        log.warning(f"{PIPELINE_MISSING} Get it with `{INSTALL_PIPELINE}`.")


@cache
def _language(*, rough: bool) -> Any:
    import spacy

    if not rough:
        return spacy.load(PIPELINE, exclude=["ner", "lemmatizer"])
    language = spacy.blank("en")
    language.add_pipe("sentencizer")
    return language


def propose_mentions(text: str, *, rough: bool = False) -> list[tuple[int, int]]:
    """Pronouns, and noun phrases: from spaCy's English parser if it is installed, else by rules of thumb."""
    rough = rough or not has_pipeline()
    # The parser takes a line break in wrapped prose for a word.
    document = _language(rough=rough)(re.sub(r"(?<=\S)\n(?=\S)", " ", text))
    phrases = _guess(document) if rough else _noun_phrases(document)
    pronouns = [document[token.i : token.i + 1] for token in document if token.lower_ in PRONOUNS]
    return sorted({(span.start_char, span.end_char) for span in [*phrases, *pronouns]})


def _noun_phrases(document: Any) -> Iterator[Any]:
    """A phrase goes on through "of", as in "the master of the house", and an owner is a mention of its own."""
    chunks = {chunk.root.i: chunk for chunk in document.noun_chunks if chunk.root.pos_ != "PRON"}
    covered = {token.i for chunk in chunks.values() for token in chunk}
    # The parser sometimes gives a name no role in its sentence.
    for is_name, run in groupby(document, lambda token: token.pos_ == "PROPN" and token.i not in covered):
        if is_name and (tokens := list(run)):
            yield document[tokens[0].i : tokens[-1].i + 1]
    for chunk in chunks.values():
        start = chunk.start
        end = chunk.end
        while end < len(document) and document[end].lower_ == "of" and document[end].head.i == end - 1:
            objects = [chunks[child.i] for child in document[end].rights if child.i in chunks]
            if not objects:
                break
            end = objects[0].end
        yield _trimmed(document, start, end)
        for owner in (token for token in chunk if token.dep_ == "poss" and token.pos_ in ("PROPN", "NOUN")):
            yield _trimmed(document, owner.left_edge.i, owner.i + 1)


def _trimmed(document: Any, start: int, end: int) -> Any:
    while start < end - 1 and (document[start].is_punct or document[start].is_space):
        start += 1
    return document[start:end]


def _guess(document: Any) -> list[Any]:
    """Runs of capitalised words, and an article or possessive with the noun after it."""
    lower_case = {token.text for token in document if token.is_lower}

    def is_name(token: Any) -> bool:
        common = token.is_sent_start and (token.lower_ in lower_case or token.lower_.endswith(("ly", "ing")))
        return token.text[0].isupper() and not token.is_stop and not common and token.lower_ not in PRONOUNS

    def is_noun(token: Any) -> bool:
        return token.is_alpha and not token.is_stop and not token.lower_.endswith("ed")

    spans = []
    start = 0
    while start < len(document):
        end = start + (document[start].lower_ in (*_ARTICLES, *POSSESSIVES))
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
