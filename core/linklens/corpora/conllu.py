"""CorefUD: CoNLL-U with `Entity=(e1-person…` brackets in the MISC column.

Read here and not with udapi, whose errors name no line. The tests check this reader against it.
"""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from linklens.corpora.open_spans import OpenSpans
from linklens.corpora.passage import Passage, make_passage
from linklens.errors import LinklensError

_ID = re.compile(r"[0-9]{1,9}(?:([-.])([0-9]{1,9}))?")
_NEW_DOCUMENT = re.compile(r"#\s*newdoc(?:\s+id\s*=\s*(.*))?", re.IGNORECASE)
_BRACKET = re.compile(r"(\()?([^()]+)(\))?")
_PART = re.compile(r"(.*)\[(\d+)/\d+\]")


def recognises(text: str) -> bool:
    return bool(re.search(r"(?im)^#\s*(newdoc|sent_id|global\.entity)\b|^\d+[ \t].*[ \t|]entity=", text))


@dataclass
class _Document:
    id: str
    line: int
    spans: OpenSpans
    pieces: list[str] = field(default_factory=list)
    length: int = 0
    gap: str = ""
    words: list[tuple[int, int]] = field(default_factory=list)
    sentence_starts: list[int] = field(default_factory=list)

    def add_token(self, form: str, misc: dict[str, str], starts_sentence: bool) -> tuple[int, int]:
        gap = self.gap if self.pieces else ""
        start = self.length + len(gap)
        self.pieces += [gap, form]
        self.length, self.gap = start + len(form), "" if misc.get("spaceafter", "").lower() == "no" else " "
        if starts_sentence:
            self.sentence_starts.append(start)
        return start, self.length


def read(text: str, name: str, default_id: str, warnings: list[str]) -> Iterator[Passage]:
    document = _Document(default_id, 1, OpenSpans(name))
    documents = 0
    # A token such as "can't" is written once, and then again as its words.
    token_span, token_form, token_words, token_used = (0, 0), "", 0, 0
    for number, line in enumerate(text.split("\n"), start=1):
        line = line.strip(" \t")
        if new := _NEW_DOCUMENT.fullmatch(line):
            if document.words:
                yield _finish(document, warnings)
            documents += 1
            document = _Document(new[1] or f"{default_id}_{documents}", number, OpenSpans(name))
        elif re.match(r"#\s*newpar\b", line, re.IGNORECASE):
            document.gap = "\n"
        if not line or line.startswith("#"):
            continue
        word_id, form, misc = _columns(line, f"{name}, line {number}")
        first = int(re.split("[-.]", word_id[0])[0])
        starts_sentence = first == 1 and not token_words
        if word_id[1] == "-":
            token_span, token_form = document.add_token(form, misc, starts_sentence), form
            token_words, token_used = int(word_id[2]) - first + 1, 0
            continue
        before = len(document.words)
        if word_id[1] != "." and token_words:
            token_words -= 1
            spelled = token_form.startswith(form, token_used) and (
                token_words or token_used + len(form) == len(token_form)
            )
            start = token_span[0] + token_used
            document.words.append((start, start + len(form)) if spelled else token_span)
            token_used += len(form) if spelled else len(token_form)
        elif word_id[1] != ".":
            document.words.append(document.add_token(form, misc, starts_sentence))
        _read_brackets(misc.get("entity", ""), document, before, number, warnings)
    if document.words:
        yield _finish(document, warnings)


def _columns(line: str, where: str) -> tuple[re.Match[str], str, dict[str, str]]:
    columns = [cell.strip(" ") for cell in line.split("\t")]
    if len(columns) != 10:
        columns = re.split("[ \t]+", line, maxsplit=9)
    word_id = _ID.fullmatch(columns[0])
    if len(columns) != 10 or not word_id:
        raise LinklensError(f"{where}: expected a word number and 10 columns, found {len(columns)}. Is it cut short?")
    pairs = (item.partition("=") for item in columns[9].split("|"))
    return word_id, columns[1], {key.lower(): value for key, _, value in pairs}


def _read_brackets(label: str, document: _Document, word: int, line: int, warnings: list[str]) -> None:
    """On an empty node `word` is the next real word, and a span that closes there ends on the one before."""
    spans = document.spans
    for opens, fields, closes in _BRACKET.findall(label):
        entity = fields.split("-")[0]
        if not opens and not closes:
            raise LinklensError(f"{spans.name}, line {line}: Entity={label[:40]} has no bracket.")
        part = _PART.fullmatch(entity)
        if opens:
            spans.clusters.setdefault(part[1] if part else entity, [])
            spans.open(entity, word, line)
        if closes:
            first, last = spans.close(entity, len(document.words) - 1, line)
            where = f"{spans.name}, line {line}"
            if first > last:
                warnings.append(f"{where}: a mention of {entity} is an empty node with no text, and is left out.")
            elif part and part[2] != "1":
                warnings.append(f"{where}: part {part[2]} of a discontinuous mention of {part[1]} is left out.")
            else:
                spans.clusters[part[1] if part else entity].append((first, last))


def _finish(document: _Document, warnings: list[str]) -> Passage:
    document.spans.require_closed()
    clusters: dict[Hashable, list[tuple[int, int]]] = {
        entity: [(document.words[first][0], document.words[last][1]) for first, last in spans]
        for entity, spans in document.spans.clusters.items()
        if spans
    }
    return make_passage(
        document.id,
        "".join(document.pieces),
        clusters,
        where=f"{document.spans.name}, line {document.line}",
        warnings=warnings,
        sentence_starts=document.sentence_starts,
    )
