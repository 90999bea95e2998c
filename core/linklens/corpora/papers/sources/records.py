"""Entries from a bibliography's records: BibTeX and biblatex, or CSL in JSON or YAML."""

import logging
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from linklens.corpora.papers.left_out import LeftOut
from linklens.corpora.papers.reading import Reading
from linklens.corpora.papers.references.entry import OTHERS, Entry, from_fields, squeezed
from linklens.corpora.papers.sources.prose import Prose
from linklens.errors import LinklensError, first_line, log

# By key, in lower case as BibTeX compares them. A library may be vast, so an entry is made only if it is cited.
Records = dict[str, Callable[[], Entry]]
EVERYTHING = "*"
_VENUES = ("journal", "journaltitle", "booktitle", "publisher", "school", "institution", "howpublished")
_NAMED_KEYS = 8


def from_bibtex(text: str, as_text: Callable[[str], str]) -> Records:
    """`as_text` turns a field's LaTeX into text. A record that is damaged is passed over."""
    import bibtexparser

    logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)  # we name the keys that are cited and not found
    library = bibtexparser.parse_string(text.replace("\xa0", " "))
    with_a_field_or_key_twice = (getattr(block, "ignore_error_block", None) for block in library.failed_blocks)
    blocks = [
        *library.entries,
        *(one for one in with_a_field_or_key_twice if isinstance(one, bibtexparser.model.Entry)),
    ]
    by_key = {block.key.lower(): block for block in reversed(blocks)}

    repeated = {one.key.lower(): one for one in blocks if one is not by_key[one.key.lower()]}

    def entry(block: Any) -> Entry:
        own = _fields(block)
        other = repeated.get(block.key.lower())
        if other and squeezed(_fields(other).get("title", "")) != squeezed(own.get("title", "")):
            log.warning(f"The bibliography has two works with the key {block.key}. As in BibTeX, the first is taken.")
        parent = by_key.get(own.get("crossref", "").lower())
        return from_bibtex_fields(block.key, (_fields(parent) if parent else {}) | own, as_text)

    return {block.key.lower(): partial(entry, by_key[block.key.lower()]) for block in blocks}


def _fields(block: Any) -> dict[str, str]:
    return {
        field.key.lower(): re.sub(r'(?s)^\{(.*)\}$|^"(.*)"$', r"{\1\2}", str(field.value)) for field in block.fields
    }


def from_bibtex_fields(key: str, fields: Mapping[str, str], as_text: Callable[[str], str]) -> Entry:
    from bibtexparser.middlewares.names import parse_single_name_into_parts, split_multiple_persons_names

    names = []
    for person in split_multiple_persons_names(fields.get("author") or fields.get("editor", "")):
        parts = parse_single_name_into_parts(person, strict=False)
        last = as_text(" ".join([*parts.von, *parts.last]))
        names.append((as_text(" ".join(parts.first)), OTHERS if last == "others" else last))
    venue = next((fields[name] for name in _VENUES if name in fields), "")
    where = ", ".join(filter(None, map(as_text, (venue, fields.get("volume", ""), fields.get("pages", "")))))
    eprint = fields.get("eprint", "")
    return from_fields(
        key,
        names,
        as_text(fields.get("year") or fields.get("date", "")[:4]),
        as_text(fields.get("title", "")),
        where,
        f"arXiv:{eprint}" if re.match(r"\d{4}\.\d{4}|[a-z-]+/\d{7}", eprint) else "",
        f"doi:{fields['doi']}".replace("\\", "") if fields.get("doi") else "",
    )


def from_csl_file(text: str, name: str) -> Records:
    import yaml

    try:
        found = load_yaml(text.replace("\t", " "))  # which JSON is a part of, but for its tabs
    except yaml.YAMLError as error:
        raise LinklensError(f"{name}: the bibliography is not valid JSON or YAML ({first_line(error)}).") from error
    return from_csl(found.get("references") if isinstance(found, dict) else found)


def load_yaml(text: str) -> Any:
    """With every value as a string."""
    import yaml

    return yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))


def from_csl(items: object) -> Records:
    named = (item for item in (items if isinstance(items, list) else ()) if isinstance(item, dict) and "id" in item)
    return {_scalar(item["id"]).lower(): partial(csl_entry, _scalar(item["id"]), item) for item in named}


def _scalar(value: object) -> str:
    return re.sub(r"</?\w[^<>]*>", "", str(value)) if isinstance(value, str | int) else ""


def csl_entry(key: str, item: Mapping[str, Any]) -> Entry:
    people = item.get("author") or item.get("editor")
    names = [
        (_scalar(one.get("given")), _scalar(one.get("family") or one.get("literal")))
        for one in (people if isinstance(people, list) else ())
        if isinstance(one, dict) and (one.get("family") or one.get("literal"))
    ]
    issued = item.get("issued")
    while isinstance(issued, dict | list) and issued:  # it has many shapes, and the year comes first in each
        issued = next(iter(issued.values() if isinstance(issued, dict) else issued))
    where = ", ".join(filter(None, (_scalar(item.get(name)) for name in ("container-title", "volume", "page"))))
    doi = _scalar(item.get("DOI") or item.get("doi"))
    return from_fields(key, names, _scalar(issued)[:4], _scalar(item.get("title")), where, f"doi:{doi}" if doi else "")


def complete(reading: Reading, prose: Prose, records: Records, also_listed: Iterable[str]) -> None:
    """Gives the reading its lines, and the entries that would be printed: those that the source lists, and then
    the others in the order in which they are cited."""
    cited = list(dict.fromkeys(key for citing in prose.citings for key in citing.keys))
    listed = list(also_listed)
    wanted = [*listed, *cited, *(records if EVERYTHING in listed else ())]
    spellings = {key.lower(): key for key in reversed(wanted)}
    keys = [key for key in dict.fromkeys(key.lower() for key in wanted) if key != EVERYTHING]
    if records:
        reading.entries = [_entry(records, key, spellings[key]) for key in keys]
        reading.has_exact_citations = bool(cited)
    if records and (unknown := [spellings[key] for key in keys if key not in records]):
        reading.warnings.append(f"its bibliography has no readable record for {_some(unknown)}.")
    if unused := len(records.keys() - set(keys)):
        said = f"{unused:,} of the bibliography's records, which nothing cites and the list would not print."
        reading.left_out.append(LeftOut("unused part of the bibliography", said))
    reading.lines = prose.lines(reading.entries)
    reading.left_out += prose.left_out


def _entry(records: Records, key: str, as_cited: str) -> Entry:
    """Its key is its label, since that is what the author knows it by."""
    entry = records[key]() if key in records else Entry(f"The bibliography has no record {as_cited}.", key=as_cited)
    return replace(entry, label=entry.key)


def _some(keys: Sequence[str]) -> str:
    return ", ".join(keys[:_NAMED_KEYS]) + (f" and {len(keys) - _NAMED_KEYS:,} more" if len(keys) > _NAMED_KEYS else "")
