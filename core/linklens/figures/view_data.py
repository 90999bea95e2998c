"""What the figures' scripts are sent, and what comes back. `npm run types` writes assets/view_data.d.ts.

A mention is named by its place in `mentions`, and -1 is no link.
"""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple, NotRequired

from pydantic import Field
from typing_extensions import TypedDict  # pydantic cannot read the standard one before Python 3.12

from linklens.corpora.editing import MentionEdit
from linklens.corpora.passage import Mention


class Candidate(NamedTuple):
    mention: int
    weight: float


class Slice(NamedTuple):
    name: str
    label: str
    anaphors: list[int]


class SystemData(TypedDict):
    """The links of one head or combination, with an entry for each mention."""

    label: str
    links: list[int]
    weights: list[float]
    notes: list[str]
    """Empty if there are none."""
    coarse: bool
    """The weights are approximate, and there are no runners-up."""
    head: NotRequired[str]
    """As in the address: "14.16"."""
    candidates: NotRequired[list[list[Candidate]]]
    """Strongest first."""
    hidden: NotRequired[list[int]]
    """The mentions whose antecedents all lie outside the layer's sliding window."""
    unaided: NotRequired[bool]
    """It was not told which mentions are anaphors."""
    changed: NotRequired[list[int]]
    """For the links from before an edit: the mentions that now link elsewhere."""


class PackedMap(TypedDict):
    """Every head's first choices on the passage."""

    key: str
    shape: tuple[int, int]
    """Layers, and heads in each."""
    packed: str
    """Deflated, in Base64: three planes of (heads, anaphors), for the steps back's low and high byte and the level."""
    levelWeights: list[float]
    hidden: list[list[int]]
    """For each layer, as in a system."""


class Navigation(TypedDict):
    """What a page adds to keep the view in its address and lead on to other passages."""

    step: int
    """Makes the data new after every step of Back, so that the view writes its mention and filters again."""
    hits: list[tuple[int, int]]
    """Of the search, in the text."""
    filters: dict[str, str | None]
    """Those that the server heeds, as it read them in the address or was given them by the last page."""
    onward: str | None
    """The next passage with an error that passes them."""


class ViewData(TypedDict):
    id: str
    name: str
    """What a saved figure calls it."""
    text: str
    mentions: Sequence[Mention]
    """Offsets count code points."""
    names: dict[int, str]
    """Of the entities."""
    systems: list[SystemData]
    """None, one, or A and B."""
    source: str
    scored: bool
    """With mentions, it brings `anaphors`, `rules` and `slices`."""
    anaphors: NotRequired[list[int]]
    """1 or 0 for each mention."""
    rules: NotRequired[list[int]]
    """The links of the rules baseline or, with a `language`, of same-string."""
    language: NotRequired[str]
    """Unless it is English. It brings `wordStarts`."""
    wordStarts: NotRequired[list[int]]
    """Of the words that count in a distance."""
    slices: NotRequired[list[Slice]]
    map: NotRequired[PackedMap]
    navigation: NotRequired[Navigation]
    opening: NotRequired[str]
    """With no `navigation`, the mention and the filters that it opens on, written as in an address."""
    brief: NotRequired[bool]
    """Without the filters."""
    editable: NotRequired[bool]
    confidence: NotRequired[Sequence[float | None]]
    """Of a resolved text, for each mention that the user has not changed."""


class Edit(TypedDict):
    """What the reader did to the mentions. It names them by their spans, so it holds whatever else has changed."""

    edit: MentionEdit
    spans: Annotated[list[tuple[int, int]], Field(min_length=1)]


class ChartExportData(TypedDict):
    name: str
    holder: str
    """The selector of the element that the chart is in."""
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


class ChartPrint(TypedDict):
    chart: dict[str, Any]
    width: int | None
    """In pixels, if not the buttons' own."""


class ArrowPrint(TypedDict):
    data: ViewData
    style: str
    stretch: tuple[int, int] | None
    """Of the text, if not the lines that the view opens on."""
    width: int | None


class Print(TypedDict):
    figure: ChartPrint | ArrowPrint
    format: str
    millimetres: int
    """The width of a PDF."""
    hasCaption: bool
