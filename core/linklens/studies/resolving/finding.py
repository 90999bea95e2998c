"""The mentions of a plain text: the trained finder's, or the proposals that stand in for them."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from linklens import lexicon
from linklens.corpora.decoding import read_text
from linklens.corpora.language import not_english
from linklens.corpora.passage import Mention, Passage
from linklens.corpora.proposals import MAX_TEXT_CHARACTERS, has_pipeline, propose_mentions, warn_if_rough
from linklens.corpora.prose import only_prose, without_marks
from linklens.corpora.spans import Span, not_crossing
from linklens.errors import LinklensError, log
from linklens.kept import Slot
from linklens.models import has_weights
from linklens.store.trained import read_finder
from linklens.studies.downloads import downloading
from linklens.studies.requests import Device, Flag, Request

if TYPE_CHECKING:
    from linklens.finder.encoder import Words
    from linklens.finder.finding import Finder

AllMentions = Annotated[bool, Flag("Add spaCy's noun phrases, for things other than people, places and vehicles.")]
AND_THINGS = "and things"
_FINDER: Slot["Finder"] = Slot()


def has_encoder() -> bool:
    return has_weights(read_finder(header_only=True).encoder)


def load_finder(device: str | None) -> "Finder":
    from linklens.attention.hardware import SPREAD, choose_device
    from linklens.finder.encoder import Encoder
    from linklens.finder.finding import Finder

    chosen = choose_device(None if device == SPREAD else device)

    def load() -> Finder:
        trained = read_finder()
        with downloading(trained.encoder, trained.meta.encoder_bytes):
            return Finder(Encoder(trained.encoder, chosen), trained.weights, trained.key)

    return _FINDER.get(chosen, load)


def open_finder(device: str | None, instead: str) -> "Finder | None":
    """`instead` says what happens if its encoder cannot be loaded."""
    from linklens.finder.encoder import EncoderError

    try:
        return load_finder(device)
    except EncoderError as error:
        log.warning(f"{instead} {error}")
        return None


def stand_in() -> str:
    return "from spaCy" if has_pipeline() else "guessed by rough rules"


def things_caption() -> str:
    return f", {AND_THINGS} {stand_in()}"


def without_finder() -> str:
    return f"The trained finder is not at hand, so mentions are {stand_in()}, and more of them are wrong."


@dataclass(frozen=True)
class MentionSource:
    finder: "Finder | None"
    all_mentions: bool = False
    people_only: bool = False

    def warn_if_rough(self) -> None:
        if self.finder is None or self.all_mentions:
            warn_if_rough()

    @property
    def caption(self) -> str:
        found = "from the trained finder" + things_caption() * self.all_mentions
        return (found if self.finder else stand_in()) + ", of names and people" * self.people_only

    def spans(self, prose: str, words: "Words | None") -> list[Span]:
        """`words` is the finder's reading of `prose`."""
        spans = _clean(prose, self.finder.mentions(prose, words)) if self.finder and words else []
        if self.finder is None or self.all_mentions:
            spans += other_phrases(prose, spans)
        kept = (span for span in not_crossing(spans) if self._is_wanted(prose[slice(*span)]))
        return sorted(set(kept))

    def _is_wanted(self, string: str) -> bool:
        return not self.people_only or lexicon.is_named_or_human(string)


def _head_end(text: str, span: Span) -> int:
    return span[0] + lexicon.head_end(text[slice(*span)])


def other_phrases(prose: str, spans: list[Span]) -> list[Span]:
    """The proposals whose head word none of these has."""
    taken = {_head_end(prose, span) for span in spans}
    return [span for span in _clean(prose, propose_mentions(prose)) if _head_end(prose, span) not in taken]


def with_things(document: Passage) -> Passage:
    """Each mention is then an entity of its own."""
    given = [one[:2] for one in document.mentions]
    spans = sorted({*given, *not_crossing([*given, *other_phrases(only_prose(document.text), given)])})
    return replace(document, mentions=tuple(Mention(*span, number) for number, span in enumerate(spans)))


def _clean(prose: str, spans: list[Span]) -> list[Span]:
    trimmed = (without_marks(prose, *span) for span in spans)
    return [(start, end) for start, end in trimmed if any(map(str.isalnum, prose[start:end]))]


@dataclass(frozen=True)
class Proposal:
    start: int
    end: int
    text: str


@dataclass(frozen=True, kw_only=True)
class MentionsRequest(Request[list[Proposal]]):
    file: Annotated[Path, Flag("A plain text.", positional=True)]
    all_mentions: AllMentions = False
    device: Device = None
    is_unasked: bool = False  # after an edit, which must be quick and download nothing

    def perform(self) -> list[Proposal]:
        text = read_text(self.file)
        if not text.strip():
            raise LinklensError("The text is empty.")
        if len(text) > MAX_TEXT_CHARACTERS:
            raise LinklensError(f"The text has {len(text):,} characters; the limit is {MAX_TEXT_CHARACTERS:,}.")
        if not self.is_unasked and (foreign := not_english(text)):
            log.warning(foreign)
        finder = open_finder(self.device, without_finder()) if not self.is_unasked or has_encoder() else None
        source = MentionSource(finder, self.all_mentions)
        source.warn_if_rough()
        prose = only_prose(text)
        spans = source.spans(prose, finder.encoder.read(prose) if finder else None)
        return [Proposal(start, end, text[start:end]) for start, end in spans]
