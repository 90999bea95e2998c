"""The header of every kind of stored file. Files can come from other people, so each is checked as it is read."""

from datetime import UTC, datetime
from importlib.metadata import version
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PlainSerializer,
    PlainValidator,
    PositiveInt,
    ValidationError,
    computed_field,
    model_validator,
)

from linklens import settings
from linklens.coreference.combination import FITTED, METHODS
from linklens.coreference.measures import MEASURES, USUAL_MEASURE
from linklens.corpora.language import Language
from linklens.corpora.load import LABELS
from linklens.errors import DamagedFileError, LinklensError
from linklens.head import Head, parse_head
from linklens.keys import KEY
from linklens.models import ModelRef, short_name
from linklens.version import __version__


def _one_of(*known: str) -> AfterValidator:
    def check(value: str) -> str:
        if value not in known:
            raise ValueError(f"{value!r} is not one of {', '.join(known)}")
        return value

    return AfterValidator(check)


def _head(written: Any) -> Head:
    try:
        return parse_head(written)
    except LinklensError as error:
        raise ValueError(str(error)) from error


# Keys become file names, so nothing else may pass for one.
Key = Annotated[str, Field(pattern=f"^{KEY}$")]
HeadName = Annotated[Head, PlainValidator(_head), PlainSerializer(str)]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Provenance(Record):
    """Further fields give the versions of the libraries used, and the device."""

    model_config = ConfigDict(extra="allow")
    linklens: str
    created: str


def provenance(*libraries: str, **more: str) -> Provenance:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return Provenance(linklens=__version__, created=now, **{name: version(name) for name in libraries}, **more)


class LinksMeta(Record):
    linklens: str = "unknown"
    device: str = "unknown"
    rounded: bool = False


class BundleMeta(LinksMeta):
    inputs: list[Key]


class ModelSize(Record):
    parameters: int
    file_bytes: int
    # Older results lack these two.
    in_layers: int | None = None  # parameters, without the embeddings
    width: int | None = None


class ModelMeta(Record):
    name: str
    revision: str
    family: str
    revision_name: str | None = None  # the branch or tag, such as step1000
    reading: tuple[str, ...] | None = None  # an unusual start token, for one; format 1 did not say
    size: ModelSize | None = None
    checkpoint_dtype: str | None = None
    layers: PositiveInt
    heads: PositiveInt  # in each layer

    @property
    def ref(self) -> ModelRef:
        return ModelRef(self.name, self.revision)

    @property
    def shape(self) -> tuple[int, int]:
        return self.layers, self.heads

    @property
    def every_head(self) -> list[Head]:
        return [Head(layer, head) for layer in range(self.layers) for head in range(self.heads)]

    @property
    def title(self) -> str:
        return short_name(self.name) + (f"@{self.revision_name}" if self.revision_name else "")

    @property
    def caption(self) -> str:
        commit = f"{self.revision_name} ({self.revision[:14]})" if self.revision_name else self.revision[:14]
        return f"{self.ref.public_name} @ {commit}"


class CorpusMeta(Record):
    name: str
    key: str
    labels: Annotated[str, _one_of(*LABELS)]
    language: Language | None = None  # an earlier release took every corpus to be English
    own_slices: list[Annotated[str, Field(pattern="=")]] = []


class PassageOptions(Record):
    """What a run's passages depend on, besides the corpus and the model."""

    limit: int | None
    filter: bool
    shard: str | None
    passage_words: int | None = None
    spread: Literal[True] | None = None  # the limit's passages, over all books
    language: str | None = None  # as asked for


class _Precision(Record):
    dtype: Annotated[str, _one_of(*settings.DTYPES)]


class ScanOptions(PassageOptions, _Precision):
    """Captions list these in order, the precision first."""


class PassageMeta(Record):
    id: str
    book: str
    document: str  # as read, before any cut
    start: NonNegativeInt  # characters into the document
    end: NonNegativeInt
    key: str
    input_key: Key
    tokens: NonNegativeInt
    anaphors: NonNegativeInt
    conditions: dict[str, str] = {}
    pair: str | None = None


class RunMeta(Record):
    model: ModelMeta
    corpus: CorpusMeta
    options: ScanOptions
    provenance: Provenance
    links: Key
    scoring: int
    passages: Annotated[list[PassageMeta], Field(min_length=1)]
    dropped: dict[str, str]  # passage id -> why
    notes: list[str]


class StoredPassage(Record):
    id: str
    text: str
    mentions: list[tuple[int, int, int]]
    book: str
    sentence_starts: tuple[int, ...]
    entity_names: dict[int, str]
    conditions: dict[str, str] = {}
    pair: str | None = None
    language: Language = Language()
    words: tuple[tuple[int, int], ...] = ()
    labels: list[tuple[tuple[int, int], tuple[str, ...]]] = []
    kinds: list[tuple[tuple[int, int], str]] = []


class StoredPassages(Record):
    passages: list[StoredPassage]


class CombinationMeta(Record):
    key: Key
    method: Annotated[str, _one_of(*METHODS)]
    top: int | None  # None where the user named the heads
    ranked_by: Annotated[str, _one_of(*MEASURES)] = USUAL_MEASURE
    heads: list[HeadName]  # with `top`, the best on all books: the ones to take to new text
    fold_heads: list[list[HeadName]]  # the heads that each fold was scored with
    source: Key | None = None  # the other run that the heads and weights were chosen on
    source_title: str | None = None
    features: list[str] = []  # that its weights are for; a file that names none has them in their first order
    provenance: Provenance


class WeightsMeta(Record):
    key: Key
    method: Annotated[str, _one_of(*FITTED)]
    heads: list[HeadName]
    features: list[str] = []  # as for a combination
    no_attention_features: list[str] = []
    provenance: Provenance


class TrainedMeta(Record):
    """Of weights that ship with the package."""

    corpus: str
    books: int  # that they were trained on
    held_out: list[str]
    provenance: Provenance


class FinderMeta(TrainedMeta):
    encoder: str
    revision: str
    encoder_bytes: int


class ChainMeta(TrainedMeta):
    model: ModelMeta | None  # none, for the control with no attention
    dtype: str
    heads: list[HeadName]
    ranked_on: str  # the run that the heads were chosen on
    finder: Key  # whose senses it reads
    features: list[str]
    cues: list[str]  # of who speaks
    signs: list[str]  # of a mistake


class AblationMeta(Record):
    key: Key
    heads: list[HeadName]
    controls: Annotated[list[list[HeadName]], Field(min_length=1)]
    best_later_heads: list[HeadName]
    mode: str
    seed: int
    max_tokens: int | None
    passages: list[str]
    provenance: Provenance


class KindsMeta(Record):
    key: Key
    provenance: Provenance


class PairsMeta(Record):
    """Of what a model did on some prompt pairs."""

    key: Key
    model: ModelMeta
    dtype: Annotated[str, _one_of(*settings.DTYPES)]
    method: int
    pairs: str  # a built-in name or a path
    pairs_key: str
    sample: int | None
    at: str
    left_out: NonNegativeInt  # pairs whose prompts differ in their number of tokens
    identical: NonNegativeInt
    example: tuple[str, str, str, str] | None  # none from a public corpus
    prompts: list[str] | None = None  # each pair's first, where they are few and the user's own
    provenance: Provenance


class PatchMeta(PairsMeta):
    all_exact: bool


class PathsMeta(PairsMeta):
    head: HeadName


class PatchedSetMeta(Record):
    key: Key
    heads: list[HeadName]
    controls: list[list[HeadName]]
    seed: int
    provenance: Provenance


class CutMeta(PatchedSetMeta):
    # The link in the first pair, as words; none from a public corpus.
    anaphor: str | None
    antecedent: str | None


class CircuitMeta(Record):
    key: Key
    heads: list[HeadName]
    # One pair, token by token after the start token, and its answers.
    tokens: list[str]
    other_tokens: list[str]
    changed: list[NonNegativeInt]
    answers: tuple[str, str]
    why_no_paths: str
    provenance: Provenance


class TopicMeta(Record):
    id: str
    sentences: int
    citing_papers: int
    citances: PositiveInt
    targets: int
    triplets: int


class RankingMeta(Record):
    key: Key
    ranker: str
    method: int | None = None  # None for a user's own scores
    file: str | None = None  # where those came from
    file_key: str | None = None  # of its contents
    encoder: ModelRef | None  # the model that the ranker used
    reader: ModelRef | None = None  # the language model whose attention it used
    dtype: str | None = None  # of that model
    task: str | None = None  # the name of a user's own labelled set
    set: str
    data: str
    topics: list[TopicMeta]
    provenance: Provenance


class CitationHeadsMeta(Record):
    key: Key
    model: ModelMeta
    dtype: Annotated[str, _one_of(*settings.DTYPES)]
    method: int
    task: str | None
    data: str
    limit: int | None
    topics: list[TopicMeta]
    provenance: Provenance


WorkKind = Literal["text", "paper", "pairs", "corpus", "set"]


# The steps by which what a release kept becomes a version.
_FROM_A_FILE, FROM_AN_ADDRESS = "Saved", "From an address"


class Version(Record):
    step: str  # what made it, such as "Resolve"
    made: str
    title: str
    state: dict[str, str]  # by field: a few words, or an upload's reference
    parent: NonNegativeInt | None = None  # where Undo leads


class Work(Record):
    """With no version, it is one that nothing has been saved in yet."""

    id: Key
    kind: WorkKind
    versions: list[Version] = []  # every one there has been, oldest first
    current: NonNegativeInt = 0
    undone: list[NonNegativeInt] = []  # where Redo leads, the last first
    actions: list[str] = []  # the id of each that was applied, so that none is applied twice
    uploads: list[str] = []  # of all versions
    choices: dict[str, str] = {}  # such as its model; changing one is no step
    changed: str = ""

    @model_validator(mode="before")
    @classmethod
    def _with_history(cls, header: Any) -> Any:
        """Release 0.2.0 kept the last state alone."""
        if isinstance(header, dict) and "state" in header and "versions" not in header:
            only = {"step": _FROM_A_FILE, "made": header.get("changed"), "title": header.get("title")}
            return header | {"versions": [only | {"state": header["state"]}]}
        return header

    @model_validator(mode="after")
    def _within_history(self) -> Self:
        places = [self.current, *self.undone, *(one.parent or 0 for one in self.versions)]
        if max(places) >= max(len(self.versions), 1):
            raise ValueError("it names a version that it lacks")
        return self

    @property
    def predates_history(self) -> bool:
        """It was begun in release 0.2.0 or earlier, which did not store the choices that had their defaults."""
        return bool(self.versions) and self.versions[0].step in (_FROM_A_FILE, FROM_AN_ADDRESS)

    # These two are also written, for release 0.2.0 to read.
    @computed_field  # type: ignore[prop-decorator]
    @property
    def state(self) -> dict[str, str]:
        return self.versions[self.current].state if self.versions else {}

    @computed_field  # type: ignore[prop-decorator]
    @property
    def title(self) -> str:
        return self.versions[self.current].title if self.versions else ""


AnyRecord = TypeVar("AnyRecord", bound=Record)


def validated(schema: type[AnyRecord], header: object, name: object) -> AnyRecord:
    try:
        return schema.model_validate(header)
    except ValidationError as error:
        fault = error.errors()[0]
        raise DamagedFileError(f"{name} is damaged ({'.'.join(map(str, fault['loc']))}: {fault['msg']}).") from error
