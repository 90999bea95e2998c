"""Resolved texts in the arrow view, which then opens on who is who."""

from dataclasses import replace
from pathlib import Path

from linklens.corpora.passage import Mention, Passage
from linklens.corpora.prose import body_of, unwrapped
from linklens.figures import arrows
from linklens.figures.view_data import ViewData
from linklens.files import write_atomically
from linklens.reports import resolving as reports
from linklens.reports.public_names import public_name
from linklens.studies.resolving.text import Resolved


def _readable(passage: Passage) -> Passage:
    """Without what Project Gutenberg puts around a book, if no mention is there, and with lines that wrap anew."""
    body = passage.cut(*body_of(passage.text), passage.id)
    shown = body if len(body.mentions) == len(passage.mentions) else passage
    return replace(shown, text=unwrapped(shown.text))


def view_data(resolved: Resolved) -> ViewData:
    """Several texts stand one above the other, each after its name."""
    text = ""
    mentions: list[Mention] = []
    names: dict[int, str] = {}
    for passage in (_readable(one.passage) for one in resolved.texts):
        if len(resolved.texts) > 1:
            text += "\n\n" * bool(text) + f"{passage.id}\n"
        unused = len(names)
        mentions += [Mention(len(text) + start, len(text) + end, unused + one) for start, end, one in passage.mentions]
        names |= {unused + entity: name for entity, name in passage.entity_names.items()}
        text += passage.text
    first: Passage = resolved.texts[0].passage
    more = f" and {len(resolved.texts) - 1:,} more" * bool(resolved.texts[1:])
    title = f"Who is who in {public_name(first.id)}{more}"
    return {
        "id": title,
        "name": title,
        "text": text,
        "mentions": mentions,
        "names": names,
        "systems": [],
        "scored": False,
        "source": resolved.source,
        "confidence": [sure for one in resolved.texts for sure in one.confidence],
    }


def save(resolved: Resolved, path: Path) -> None:
    """In any of the formats of a resolved text."""
    if path.suffix.lower() == ".html":
        write_atomically(path, arrows.standalone_html(view_data(resolved)).encode())
    else:
        reports.save(resolved, path)
