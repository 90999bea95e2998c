"""What a site's passage page loads. `npm run types` writes assets/site_data.d.ts from these.

A passage is named by its place in the run, and a system as in the address: "14.16", or a combination's key.
"""

import base64
import json
import zlib
from typing import NamedTuple

from typing_extensions import TypedDict  # pydantic cannot read the standard one before Python 3.12

from linklens.figures.view_data import SystemData, ViewData
from linklens.reports.search import SearchRules


class Listed(NamedTuple):
    id: str
    place: str
    opening: str


class Forms(TypedDict):
    """Sentences with blanks such as {name}."""

    answers: dict[str, list[str]]
    """HTML, by slice, for no anaphor, one, and more."""
    label: str
    examples: str
    mark: str
    """Of a passage that has every head."""


class RunData(TypedDict):
    title: str
    passages: list[Listed]
    systems: list[tuple[str, str]]
    """Each with its label, the best head first."""
    anaphors: dict[str, list[int]]
    """In each passage, for the slices that have scores."""
    mapped: list[int]
    """The passages that have every head."""
    kinds: list[tuple[str, bool]]
    """Of example: its title, and whether it is an error."""
    forms: Forms


class ExampleLink(NamedTuple):
    passage: int
    mention: int
    antecedent: int
    measure: str


class InSlice(TypedDict):
    """One system's results."""

    right: list[int]
    """In each passage. Empty if it has no scores for the slice."""
    opening: int
    examples: list[list[ExampleLink]]
    """For each kind."""
    scope: str


class SystemResults(TypedDict):
    name: str
    """In a sentence."""
    notStored: str
    stored: list[int] | None
    """The passages that have its links, unless all do."""
    slices: dict[str, InSlice]


class PassageData(TypedDict):
    view: ViewData
    """With no system."""
    systems: dict[str, SystemData]
    """Those that the map lacks, or has only coarsely."""


class MentionInContext(NamedTuple):
    before: str
    words: str
    after: str
    entity: str


class Mentions(TypedDict):
    byPassage: list[dict[int, MentionInContext]]
    """Those that are in some example."""


class Texts(TypedDict):
    texts: list[str]
    rules: SearchRules


def as_script(data: object) -> bytes:
    """A page that is opened from disk may load a script, but may fetch nothing. assets/loading.js reads it."""
    packed = base64.b64encode(zlib.compress(json.dumps(data, separators=(",", ":")).encode()))
    return b'document.currentScript.packed = "%s";\n' % packed
