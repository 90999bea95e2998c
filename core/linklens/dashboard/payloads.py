"""What the dashboard's own components are sent. `npm run types` writes assets/payloads.d.ts from these."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, NotRequired

from typing_extensions import TypedDict  # pydantic cannot read the standard one before Python 3.12

from linklens.corpora.papers.paper import Sentence
from linklens.figures.view_data import Edit
from linklens.store.schema import Key


class AddressData(TypedDict):
    asked: dict[str, str]
    """The address as the server read it."""
    changes: dict[str, str | None]
    turn: int
    """Makes the data new when the same changes are needed again."""
    moved_to: str | None
    """The page that now has this view."""


class Target(TypedDict):
    """The piece of work that a control was drawn for."""

    work: Key
    form: str
    seen: int
    """How many actions it had taken by then."""


class _Action(Target):
    id: str
    """The tab's name, a colon and a number."""


class WordsAction(_Action):
    type: Literal["words"]
    field: str
    over: str
    """What the box held before."""
    words: str


class MentionsAction(_Action, Edit):
    type: Literal["mentions"]
    text: str
    """The digest of the text that the spans are in."""


class HistoryAction(_Action):
    type: Literal["undo", "redo", "restore"]
    version: NotRequired[int]


class Sent(TypedDict):
    """The actions that a browser has had no answer to, oldest first."""

    session: str
    actions: list[WordsAction | MentionsAction | HistoryAction]
    attempt: int


class OutboxData(TypedDict):
    session: str
    answered: dict[str, str]
    """By an action's id, the piece of work that it went to."""
    failure: str
    """Why the next one could not be saved."""


class BoxData(TypedDict):
    target: Target
    field: str
    label: str
    words: str
    lines: int
    placeholder: str


class WorkBarData(TypedDict):
    name: BoxData
    undo: str | None
    """The step that it would take back."""
    redo: str | None
    versions: list[str]
    current: int


class EditorData(TypedDict):
    """Beside the arrow view's own."""

    target: Target
    digest: str


class ReviewCard(TypedDict):
    id: str
    """None in a result of release 0.2.0, which cannot be ticked."""
    html: str
    is_flagged: bool
    findings: str
    ticked: str
    """Its findings when it was. A tick holds only while those are the same."""
    note: str


class ReviewData(TypedDict):
    target: Target
    result: str
    """Differs when the cards do."""
    cards: list[ReviewCard]


class MentionRow(TypedDict):
    mention: int
    before: str
    text: str
    after: str
    start: int
    entity: str
    confidence: str


class MentionTableData(TypedDict):
    rows: list[MentionRow]


class CurvePointerData(TypedDict):
    chart: str
    """Its key."""
    panels: int
    is_narrow: bool
    """Whether the panels were stacked for a narrow window."""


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
