"""KNP, the format of Kyoto University's Japanese corpora, read by rhoknp."""

import logging
import re
import threading
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate, groupby
from typing import TYPE_CHECKING

from linklens.corpora.formats.document import Document, Source
from linklens.corpora.function_words import is_listed_pronoun
from linklens.corpora.language import Language
from linklens.corpora.passage import make_passage
from linklens.corpora.spans import Span
from linklens.corpora.tagging import Word
from linklens.errors import LinklensError, first_line

if TYPE_CHECKING:
    import rhoknp

# A mention runs from its base phrase's first noun, demonstrative, prefix or suffix to its last.
_IN_A_MENTION = ("名詞", "指示詞", "接頭辞", "接尾辞")
_NAMES = ("固有名詞", "人名", "地名", "組織名")
_LINKS = {"=": "plain", "=構": "syntactic", "=役": "role"}
_SENTENCE = re.compile(r"(?ms)^(?=\S).*?^EOS[ \t]*$")
_LOST_LINK = re.compile("unknown sid|out of range")
_ONE_AT_A_TIME = threading.Lock()  # rhoknp keeps a document's entities in a global


def recognises(text: str) -> bool:
    return bool(re.search(r"(?m)^\* (?:\d+ )?-?\d+[DPAI]\b.*\n\+ (?:\d+ )?-?\d+[DPAI]\b", text[:20_000]))


def read(source: Source) -> Iterator[Document]:
    text = source.text.rstrip()
    if not text.endswith("EOS"):
        raise LinklensError(
            f"{source.name}, line {text.count(chr(10)) + 1}: a KNP sentence lacks its EOS. Is it cut short?"
        )
    with _quietly(Counter()):
        named = [(_document_id(sentence), sentence) for sentence in _SENTENCE.findall(text)]
    line = 1
    for name, own in groupby(named, key=lambda pair: pair[0]):
        lines = "".join(f"{sentence}\n" for _, sentence in own)
        yield _document(name or source.default_id, lines, f"{source.name}, line {line}", source.warnings)
        line += lines.count("\n")


def _document_id(sentence: str) -> str | None:
    from rhoknp import Sentence
    from rhoknp.utils.comment import extract_did_and_sid

    patterns = [Sentence.SID_PAT_KWDLC, Sentence.SID_PAT_WAC, Sentence.SID_PAT]
    return extract_did_and_sid(sentence.partition("\n")[0].rstrip(), patterns)[0] or None


@contextmanager
def _quietly(left_out: Counter[str]) -> Iterator[None]:
    """rhoknp logs much that has no bearing on coreference."""

    class Counting(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            left_out["links to a missing phrase"] += bool(_LOST_LINK.search(record.getMessage()))

    logger = logging.getLogger("rhoknp")
    with _ONE_AT_A_TIME:
        before = logger.handlers, logger.propagate
        logger.handlers, logger.propagate = [Counting()], False
        try:
            yield
        finally:
            logger.handlers, logger.propagate = before


def _document(name: str, lines: str, where: str, warnings: list[str]) -> Document:
    import rhoknp

    left_out = Counter[str]()
    try:
        with _quietly(left_out):
            parsed = rhoknp.Document.from_knp(re.sub(r"(?m)[ \t]+$", "", lines))
    except (ValueError, AssertionError, LookupError, AttributeError, TypeError) as error:
        raise LinklensError(f"{where}: this document is not valid KNP ({first_line(error)[:80]}).") from error
    morphemes = parsed.morphemes
    starts = [0, *accumulate(len(one.text) for one in morphemes)]
    start_of = {id(one): start for one, start in zip(morphemes, starts, strict=False)}
    text = "".join(one.text for one in morphemes)
    types = {id(one): entity.category.value for entity in parsed.named_entities for one in entity.morphemes[-1:]}
    clusters: dict[Hashable, list[Span]] = {}
    labels = {}
    kinds = {}
    for phrase in parsed.base_phrases:
        _count_other_links(phrase, left_out)
        own = [one for one in phrase.morphemes if one.pos in _IN_A_MENTION]
        left_out["mentions with no noun"] += bool(phrase.entities and not own)
        if own and phrase.entities:
            span = start_of[id(own[0])], start_of[id(own[-1])] + len(own[-1].text)
            clusters.setdefault(min(entity.eid for entity in phrase.entities), []).append(span)
            labels[span] = [("link", _LINKS.get(tag.type, tag.type)) for tag in phrase.rel_tags if _is_identity(tag)]
            labels[span] += [("type", types[id(one)]) for one in own if types.get(id(one), "OPTIONAL") != "OPTIONAL"]
            kinds[span] = _kind(own, text[slice(*span)])
    passage = make_passage(
        name,
        text,
        clusters,
        where=where,
        warnings=warnings,
        sentence_starts=[start_of[id(one.morphemes[0])] for one in parsed.sentences if one.morphemes],
        words=[Word(start, start + len(one.text)) for one, start in zip(morphemes, starts, strict=False)],
        labels=labels,
        language=Language("ja", "corpus"),
    )
    return Document.of(replace(passage, kinds=kinds), left_out=left_out)


def _is_identity(tag: "rhoknp.cohesion.RelTag") -> bool:
    is_unsure = tag.mode is not None and tag.mode.name in ("OR", "AMBIGUOUS")
    return tag.is_coreference() and not tag.type.endswith("≒") and not is_unsure


def _kind(morphemes: list["rhoknp.Morpheme"], string: str) -> str:
    """JUMAN tags a personal pronoun as a common noun."""
    if all(one.pos == "指示詞" for one in morphemes) or is_listed_pronoun(string, "ja"):
        return "pronoun"
    return "name" if any(one.subpos in _NAMES for one in morphemes) else "nominal"


def _count_other_links(phrase: "rhoknp.BasePhrase", left_out: Counter[str]) -> None:
    """A zero pronoun is an argument that its predicate leaves unsaid. It has no word to attend from."""
    for tag in phrase.rel_tags:
        if not tag.is_coreference():
            left_out["case and bridging links"] += 1
        elif not _is_identity(tag):
            left_out["inexact or unsure “=” links"] += 1
    arguments = phrase.pas.get_all_arguments(relax=False, include_nonidentical=False)
    for case, own in arguments.items():
        if case in ("ガ", "ヲ", "ニ", "ガ２") and any(one.type.name in ("OMISSION", "EXOPHORA") for one in own):
            left_out["zero pronouns"] += 1
