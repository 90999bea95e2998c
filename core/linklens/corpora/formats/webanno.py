"""The coreference in a WebAnno or INCEpTION TSV file: its chains, or its spans and the relations between them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise, zip_longest

from linklens.corpora.formats.annotators import document_of
from linklens.corpora.formats.document import Document, Source
from linklens.corpora.formats.link_names import names_another_link, names_coreference
from linklens.corpora.formats.standoff import Standoff
from linklens.corpora.formats.webanno_table import Layer, read_table, split_cell, unescaped
from linklens.corpora.passage import make_passage
from linklens.corpora.spans import Span
from linklens.corpora.tagging import Word, are_tags
from linklens.errors import LinklensError

_NUMBERED = re.compile(r"((?:\\.|[^\\])*?)(?:\[(\d+)(?:_(\d+))?\])?")
_IN_CHAIN = re.compile(r"(.*)->(\d{1,9})-(\d{1,9})")
_ENTITY_FEATURE = re.compile(r"(?i)(?:chain|cluster|coref|entity|set)?_?(?:id|no|number)|chain|cluster")
_TYPE = ("entity", "entityType")
_NAMED_ENTITY = ("NamedEntity", "value")
_ONES_OWN = ("identity", "identifier")  # they name one entity, and no class
# The layers of words and syntax that come with the tool.
_GRAMMAR = re.compile(r"\.api\.(?:lexmorph|segmentation|syntax|transform)\.")


@dataclass
class _Annotation:
    span: Span
    values: dict[str, str]


_Annotations = dict[tuple[str, str], _Annotation]  # by each of its words, and its number or else nothing


def recognises(text: str) -> bool:
    return bool(re.match(r'\s*"?#FORMAT=WebAnno TSV 3', text))


def read(source: Source) -> Iterator[Document]:
    prose, layers = read_table(source)
    if not prose.word_spans:
        return
    own = [layer for layer in layers if not _GRAMMAR.search(layer.name)]
    annotations = {layer.name: _annotations(layer) for layer in own if layer.kind == "SP"}
    found = Standoff()
    for layer in own:
        if layer.kind == "CH":
            _read_chains(layer, found, source.name)
        elif layer.kind == "RL":
            _read_relations(layer, layers, found, source.name)
        else:
            _read_entity_numbers(layer, annotations[layer.name], found)
    for annotation in chain.from_iterable(map(_each_once, annotations.values())):
        if annotation.span in found.labels:
            found.mark(annotation.span, *annotation.values.items())
    if not found.labels:
        named = ", ".join(layer.short_name for layer in layers) or "none"
        source.warnings.append(f"{source.name}: none of its layers ({named}) holds a chain or an identity link.")
    source.warnings.extend(found.warnings(prose.text, source.name))
    tags = _tags(layers)
    passage = make_passage(
        document_of(source.name) or source.default_id,
        prose.text,
        found.clusters(),
        where=source.name,
        warnings=source.warnings,
        sentence_starts=prose.sentence_starts,
        words=[Word(*span, tags.get(span, "")) for span in prose.word_spans],
        labels=found.labels,
    )
    yield Document.of(passage, left_out=found.left_out)


def _parts(value: str) -> tuple[str, str, str]:
    """A value, and the one or two numbers in its brackets. A star is no value, and 0 is no number."""
    found = _NUMBERED.fullmatch(value)
    text, first, second = found.groups("") if found else (value, "", "")
    return "" if text in ("*", "_") else unescaped(text), first.lstrip("0"), second.lstrip("0")


def _each_once(annotations: _Annotations) -> list[_Annotation]:
    return list({id(one): one for one in annotations.values()}.values())


def _annotations(layer: Layer) -> _Annotations:
    # A slot feature's two columns hold links.
    is_slot = [name.startswith("ROLE_") for name in layer.features]
    plain = [n for n in range(len(is_slot)) if not is_slot[n] and not (n and is_slot[n - 1])]
    found: _Annotations = {}
    by_number: dict[str, _Annotation] = {}
    for row in layer.rows:
        for column, written in ((n, one) for n in plain or [0] for one in row.values[n] if one != "_"):
            value, number, _ = _parts(written)
            fresh = _Annotation(row.span, {})
            one = by_number.setdefault(number, fresh) if number else found.get((row.word, ""), fresh)
            one.span = min(one.span[0], row.span[0]), max(one.span[1], row.span[1])
            name = layer.features[column]
            if plain and name not in _ONES_OWN:
                one.values["type" if name in _TYPE or (layer.short_name, name) == _NAMED_ENTITY else name] = value
            found[row.word, number] = one
    return found


def _read_chains(layer: Layer, found: Standoff, name: str) -> None:
    """A link's label says how the next mention of its chain relates to it."""
    links: dict[tuple[int, int], _Annotation] = {}
    for row in layer.rows:
        # Either of the two columns may come first.
        places, types = sorted([*row.values, []][:2], key=lambda cell: not (cell and _IN_CHAIN.fullmatch(cell[0])))
        for written, kind in zip_longest(places, types, fillvalue="*"):
            if not (place := _IN_CHAIN.fullmatch(written)):
                raise LinklensError(f"{name}, line {row.line}: expected a place in a chain, such as *->1-2.")
            values = {"type": _parts(kind)[0], "next": _parts(place[1])[0]}
            link = links.setdefault((int(place[2]), int(place[3])), _Annotation(row.span, values))
            link.span = link.span[0], max(link.span[1], row.span[1])
    neighbours = [(links[one], links[other]) for one, other in pairwise(sorted(links)) if one[0] == other[0]]
    if names_another_link(layer.short_name):
        found.leave_out(layer.short_name, len(neighbours))
        return
    for link in links.values():
        found.mark(link.span, ("type", link.values["type"]))
    for one, other in neighbours:
        kind = one.values["next"]
        found.link(other.span, one.span, kind, in_coreference=not kind or names_coreference(layer.short_name))


def _read_relations(layer: Layer, layers: list[Layer], found: Standoff, name: str) -> None:
    """The last column has the word that a relation comes from, and the numbers of the annotations at its two ends."""
    base = next((one for one in layers if f"BT_{one.name}" == layer.features[-1]), None)
    if base is None:
        raise LinklensError(f"{name}: the header lacks the layer that {layer.short_name} is drawn between.")
    ends = _annotations(base)
    only_one = {word: annotation for (word, _), annotation in ends.items()}
    is_coreference = names_coreference(layer.short_name)
    links = found.links
    for row in layer.rows:
        for place, written in enumerate(row.values[-1]):
            word, from_number, to_number = _parts(written)
            named = (_parts(values[place])[0] for values in row.values[:-1] if place < len(values))
            kind = next(filter(None, named), "")
            one, other = (
                ends.get(end) or (None if end[1] else only_one.get(end[0]))
                for end in ((word, from_number), (row.word, to_number))
            )
            if one is None or other is None:
                raise LinklensError(f"{name}, line {row.line}: a relation's end, {written[:20]}, has no annotation.")
            if kind or is_coreference:
                found.link(one.span, other.span, kind, in_coreference=is_coreference)
            else:
                found.leave_out(layer.short_name)
    if (is_coreference or found.links > links) and not _GRAMMAR.search(base.name):
        for annotation in ends.values():
            found.mark(annotation.span)


def _read_entity_numbers(layer: Layer, annotations: _Annotations, found: Standoff) -> None:
    """Some projects draw no links, and type the entity's number into a feature of each span."""
    for column in (n for n, name in enumerate(layer.features) if name.startswith("ROLE_")):
        roles = (role for row in layer.rows for cell in row.values[column] for role in split_cell(cell, ";"))
        found.left_out["slot links"] += sum(role != "_" for role in roles)
    feature = next(filter(_ENTITY_FEATURE.fullmatch, layer.features), None)
    if feature is None or not (
        names_coreference(layer.short_name + feature) or re.search("(?i)chain|cluster", feature)
    ):
        return
    firsts: dict[str, Span] = {}
    for one in _each_once(annotations):
        entity = one.values.pop(feature, "")
        found.join(firsts.setdefault(entity, one.span) if entity else one.span, one.span)


def _tags(layers: list[Layer]) -> dict[Span, str]:
    for layer in (layer for layer in layers if layer.short_name == "POS"):
        for column in range(len(layer.features)):
            tags = {row.span: _parts(row.values[column][0])[0] for row in layer.rows if row.values[column]}
            if are_tags(tags.values()):
                return tags
    return {}
