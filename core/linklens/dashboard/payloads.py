"""What the dashboard's own components are sent. `npm run types` writes assets/payloads.d.ts from these."""

from collections.abc import Sequence
from typing import NamedTuple

from typing_extensions import TypedDict  # pydantic cannot read the standard one before Python 3.12

from linklens.corpora.papers.paper import Sentence


class AddressData(TypedDict):
    asked: dict[str, str]
    """The address as the server read it."""
    changes: dict[str, str | None]
    turn: int
    """Makes the data new when the same changes are needed again."""


class UnsentData(TypedDict):
    label: str
    text: str
    """The words that the server has."""


class ChartExportData(TypedDict):
    key: str
    printed: dict[str, object] | None
    """A Plotly figure to save in place of the one on screen."""


class ExampleRow(TypedDict):
    passage: str
    mention: int
    before: str
    anaphor: str
    after: str
    antecedent: str
    meant: str | None
    measure: str
    place: str


class ExamplesData(TypedDict):
    head: str
    kinds: list[tuple[str, list[ExampleRow]]]
    """Each with its title."""


class RankedSentence(NamedTuple):
    place: int
    rank: str
    label: str


class RankerPicks(TypedDict):
    name: str
    colour: str
    summary: str
    picks: list[RankedSentence]


class Shades(TypedDict):
    """One head's attention."""

    name: str
    shades: list[float]
    """For each sentence, as a share of the most."""


class PaperViewData(TypedDict):
    id: str
    citance: str
    sentences: Sequence[Sentence]
    targets: Sequence[int]
    """Places in `sentences`."""
    width: int
    """Of the band around each target."""
    rankers: list[RankerPicks]
    attention: Shades | None
