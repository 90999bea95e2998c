"""CorefUD: CoNLL-U with `Entity=(e1-person…` brackets in the MISC column, or with Stanza's `coref_chains=`.

Read here and not with udapi, whose errors name no line. The tests check this reader against it.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import partial

from linklens.corpora.formats.contraction import Contraction
from linklens.corpora.formats.document import Document, Source
from linklens.corpora.formats.open_spans import OpenSpans
from linklens.corpora.language import Language, declared
from linklens.corpora.passage import Passage, make_passage
from linklens.corpora.tagging import Word
from linklens.errors import LinklensError

FORM = "CoNLL-U"
_ID = re.compile(r"[0-9]{1,9}(?:([-.])([0-9]{1,9}))?")
_NEW_DOCUMENT = re.compile(r"#\s*newdoc(?:\s+id\s*=\s*(.*))?", re.IGNORECASE)
_FIELDS = re.compile(r"#\s*global\.entity\s*=\s*(\S+)", re.IGNORECASE)
_ID_FIELDS = ("eid", "grp")
_USUAL_FIELDS = ("eid", "etype", "head", "other")
_NO_LABELS = (*_ID_FIELDS, "head", "minspan", "identity")
_TYPE = re.compile(
    r"(?i)per(?:son)?|place|loc|gpe|org\w*|object|event|time|substance|animal|plant|abstract|quantity|misc"
)
_OTHER_LINKS = {"bridge": "bridging links", "splitante": "links to split antecedents"}
_LANGUAGE = re.compile(r"#\s*(?:meta::|global\.)?lang(?:uage)?\s*=\s*(\S.*)", re.IGNORECASE)
_STANZAS_LINK = re.compile(r"(unit|start|middle|end)-(?:repr-)?id(\d+)")
_BRACKET = re.compile(r"(\()?([^()]+)(\))?")
_PART = re.compile(r"(.*)\[(\d+)/\d+\]")

Stretch = tuple[int, int]  # its first and last node


def recognises(text: str) -> bool:
    """Some CoNLL-2012 files borrow these comments, so there a bracket of this kind must be found too."""
    commented = re.search(r"(?im)^#\s*(newdoc|sent_id|global\.entity)\b", text)
    is_plain = commented and not re.search(r"(?im)^#\s*begin document", text)
    return bool(is_plain or re.search(r"(?im)^\d+[ \t].*[ \t|](?:entity|coref_chains)=", text))


@dataclass
class _Mention:
    line: int
    stretches: list[Stretch]  # more than one if it is discontinuous
    labels: list[tuple[str, str]]


@dataclass
class _Reading:
    """One document so far. Its nodes are its words and its empty nodes, which stand for words left unsaid."""

    id: str
    line: int
    spans: OpenSpans
    is_named: bool = False
    language: Language = field(default_factory=Language)
    pieces: list[str] = field(default_factory=list)
    length: int = 0
    gap: str = ""
    sentence_starts: list[int] = field(default_factory=list)
    forms: list[str] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    open_labels: dict[str, list[list[tuple[str, str]]]] = field(default_factory=dict)
    last_end: str | None = None  # Stanza's offset after the last token
    nodes: list[int | str] = field(default_factory=list)  # a word's number, or an empty node's place
    entities: dict[Hashable, list[_Mention]] = field(default_factory=dict)
    unfinished: dict[tuple[str, int], list[_Mention]] = field(default_factory=dict)  # by entity and next part

    def add_token(self, form: str, misc: dict[str, str], starts_sentence: bool) -> tuple[int, int]:
        gap = self.gap if self.pieces and misc.get("start_char", "") != self.last_end else ""
        self.last_end = misc.get("end_char")
        start = self.length + len(gap)
        self.pieces += [gap, form]
        self.length = start + len(form)
        self.gap = "" if misc.get("spaceafter", "").lower() == "no" else " "
        if starts_sentence:
            self.sentence_starts.append(start)
        return start, self.length

    def add_word(self, columns: list[str], characters: tuple[int, int]) -> None:
        before_sentence = len(self.forms) - int(columns[0])
        parent = None if not columns[6].isdecimal() else before_sentence + int(columns[6]) if int(columns[6]) else -1
        self.nodes.append(len(self.forms))
        self.forms.append(columns[1])
        # Without a parser, Stanza makes each word the parent of the next and names no relation.
        self.words.append(
            Word(*characters, columns[3 if columns[3] != "_" else 4], parent if columns[7] != "_" else None)
        )

    def nodes_of(self, stretches: list[Stretch]) -> list[int | str]:
        return [node for first, last in stretches for node in self.nodes[first : last + 1]]


def read(source: Source) -> Iterator[Document]:
    document = _Reading(source.default_id, 1, OpenSpans(source.name))
    documents = 0
    fields = _fields_with_no_header(source)
    is_stanzas = "coref_chains=" in source.text and not re.search(r"(?i)[\t |]entity=", source.text)
    token = Contraction("", 0, 0)
    for number, line in enumerate(source.text.split("\n"), start=1):
        line = line.strip(" \t")
        where = f"{source.name}, line {number}"
        new = _NEW_DOCUMENT.fullmatch(line)
        # Stanza marks no document's start, but numbers its sentences and chains anew.
        if new or (is_stanzas and document.forms and re.fullmatch(r"#\s*sent_id\s*=\s*0", line)):
            if document.forms:
                yield _finish(document, source.warnings)
            documents += 1
            name = new[1] if new else None
            unnamed = f"{source.default_id}_{documents + (not new)}"
            document = _Reading(name or unnamed, number, OpenSpans(source.name), bool(name), document.language)
        elif header := _FIELDS.match(line):
            fields = _declared_fields(header[1], where)
        elif language := _LANGUAGE.fullmatch(line):
            document.language = declared(language[1], where, source.warnings)
        elif re.match(r"#\s*newpar\b", line, re.IGNORECASE):
            document.gap = "\n"
        if not line or line.startswith("#"):
            continue
        word_id, columns, misc = _columns(line, where)
        form = columns[1]
        first = int(re.split("[-.]", word_id[0])[0])
        starts_sentence = first == 1 and not token.words_left
        if word_id[1] == "-":
            token = Contraction(form, document.add_token(form, misc, starts_sentence)[0], int(word_id[2]) - first + 1)
            continue
        if word_id[1] == ".":
            document.nodes.append(f"{word_id[0]} after {len(document.forms)} words")
        elif token.words_left:
            document.add_word(columns, token.next_word(form, is_pronoun=columns[3] == "PRON"))
        else:
            document.add_word(columns, document.add_token(form, misc, starts_sentence))
        brackets = _stanzas_brackets(misc.get("coref_chains", ""), where) if is_stanzas else misc.get("entity", "")
        _read_brackets(brackets, _USUAL_FIELDS if is_stanzas else fields, document, number)
        for key in _OTHER_LINKS.keys() & misc.keys():
            document.left_out[_OTHER_LINKS[key]] += len(misc[key].split(","))
    if document.forms:
        yield _finish(document, source.warnings)


def _stanzas_brackets(chains: str, where: str) -> str:
    """In CorefUD's notation. A mention that ends here closes before one that starts here opens."""
    links = [_STANZAS_LINK.fullmatch(one) for one in chains.split(",") if one]
    if not all(links):
        raise LinklensError(f"{where}: coref_chains={chains[:40]} is not as Stanza writes it, such as start-id0.")
    written = {"end": "{})", "start": "({}", "unit": "({})"}
    return "".join(
        form.format(link[2]) for place, form in written.items() for link in links if link and link[1] == place
    )


def _declared_fields(header: str, where: str) -> tuple[str, ...]:
    fields = tuple(header.lower().split("-"))
    if set(fields).isdisjoint(_ID_FIELDS):
        raise LinklensError(
            f"{where}: global.Entity = {header[:60]} has neither eid nor GRP, so nothing names an entity."
        )
    return fields


def _fields_with_no_header(source: Source) -> tuple[str, ...]:
    """CorefUD has the entity first. Older releases of GUM have its type first, as in `(person-1)`."""
    if _FIELDS.search(source.text):
        return _USUAL_FIELDS
    labels = " ".join(re.findall(r"(?i)[\t |]entity=[^|\n]*", source.text))
    opened = re.findall(r"\(([^\s()-]+)(-\d+\b)?", labels)
    if opened and all(_TYPE.fullmatch(first) and not number for first, number in opened):
        raise LinklensError(
            f"{source.name}: Entity= has types, as in ({opened[0][0]}), and no numbers that name entities."
        )
    if not opened or not all(number and not re.search(r"\d", first) for first, number in opened):
        return _USUAL_FIELDS
    source.warnings.append(
        f"{source.name} has no global.Entity line, so in (type-3 the number is taken for the entity."
    )
    return "etype", "eid"


def _columns(line: str, where: str) -> tuple[re.Match[str], list[str], dict[str, str]]:
    columns = [cell.strip(" ") for cell in line.split("\t")]
    if len(columns) != 10:
        columns = re.split("[ \t]+", line, maxsplit=9)
    word_id = _ID.fullmatch(columns[0])
    if len(columns) != 10 or not word_id:
        raise LinklensError(f"{where}: expected a word number and 10 columns, found {len(columns)}. Is it cut short?")
    pairs = (item.partition("=") for item in columns[9].split("|"))
    misc = {key.lower(): value for key, _, value in pairs}
    if "mentionspan" in misc:
        raise LinklensError(
            f"{where}: MentionSpan is the notation of CorefUD 0.x. Use 1.0 or later, which has Entity=."
        )
    return word_id, columns, misc


def _labels(names: tuple[str, ...], values: list[str]) -> list[tuple[str, str]]:
    """The field `other` holds further ones, as in infstat:new,link:ana."""
    given = dict(zip(names, values, strict=False))
    more = (item.partition(":")[::2] for item in given.pop("other", "").split(","))
    pairs = [*given.items(), *more]
    return [("type" if name in ("etype", "entity") else name, value) for name, value in pairs if name not in _NO_LABELS]


def _read_brackets(label: str, names: tuple[str, ...], document: _Reading, line: int) -> None:
    id_field = next(place for place, name in enumerate(names) if name in _ID_FIELDS)
    spans = document.spans
    node = len(document.nodes) - 1
    for opens, written, closes in _BRACKET.findall(label):
        fields = written.split("-")
        if not opens and not closes:
            raise LinklensError(f"{spans.name}, line {line}: Entity={label[:40]} has no bracket.")
        if opens and len(fields) <= id_field:
            raise LinklensError(f"{spans.name}, line {line}: ({written[:40]} lacks the field that names its entity.")
        name = fields[id_field] if len(fields) > id_field else fields[0]  # a mention may close by its entity alone
        part = _PART.fullmatch(name)
        entity, part_number = (part[1], int(part[2])) if part else (name, 1)
        if opens:
            document.entities.setdefault(entity, [])
            spans.open(name, node, line)
            document.open_labels.setdefault(name, []).append(_labels(names, fields))
        if not closes:
            continue
        begun = document.unfinished.get((entity, part_number))
        if part_number > 1 and not begun:
            raise LinklensError(
                f"{spans.name}, line {line}: part {part_number} of a mention of {entity} has no part before it."
            )
        mention = begun.pop() if begun else _Mention(line, [], [])
        mention.stretches.append(spans.close(name, node, line))
        mention.labels += document.open_labels[name].pop()
        if part_number == 1:
            document.entities[entity].append(mention)
        if part:
            document.unfinished.setdefault((entity, part_number + 1), []).append(mention)


def _finish(document: _Reading, warnings: list[str]) -> Document:
    document.spans.require_closed()
    clusters = {
        entity: [_place(document.nodes_of(mention.stretches)) for mention in mentions]
        for entity, mentions in document.entities.items()
    }
    passage = partial(_passage, document, warnings)
    return Document(
        document.id, passage, FORM, document.forms, clusters, is_named=document.is_named, left_out=document.left_out
    )


def _place(nodes: list[int | str]) -> Hashable:
    """For scoring, two mentions are the same if they have the same nodes."""
    first = nodes[0]
    last = nodes[-1]
    is_plain = isinstance(first, int) and nodes == list(range(first, first + len(nodes)))
    return (first, last) if is_plain else frozenset(nodes)


def _passage(document: _Reading, warnings: list[str]) -> Passage:
    clusters: dict[Hashable, list[tuple[int, int]]] = {}
    labels: dict[tuple[int, int], list[tuple[str, str]]] = {}
    for entity, mentions in document.entities.items():
        for mention in mentions:
            where = f"{document.spans.name}, line {mention.line}"
            words = [node for node in document.nodes_of(mention.stretches[:1]) if isinstance(node, int)]
            if not words:
                warnings.append(f"{where}: a mention of {entity!r} is an empty node with no text, and is left out.")
                continue
            if len(mention.stretches) > 1:
                warnings.append(f"{where}: a discontinuous mention of {entity!r} keeps only this first part.")
            span = document.words[words[0]].start, document.words[words[-1]].end
            labels.setdefault(span, mention.labels)  # as the span stays in its first entity
            clusters.setdefault(entity, []).append(span)
    return make_passage(
        document.id,
        "".join(document.pieces),
        clusters,
        where=f"{document.spans.name}, line {document.line}",
        warnings=warnings,
        sentence_starts=document.sentence_starts,
        words=document.words,
        labels=labels,
        language=document.language,
    )
