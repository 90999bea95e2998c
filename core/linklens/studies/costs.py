"""What a job will cost, in words, before it starts. Nothing here loads a model library or asks the hub."""

from linklens import settings
from linklens.citations.catalogue import DEFAULT_ENCODER, RANKERS
from linklens.corpora.load import PUBLIC
from linklens.corpora.prompt_pairs import load_pairs
from linklens.corpora.public.download import DOWNLOAD_BYTES, is_downloaded
from linklens.corpora.public.scisumm import Topic
from linklens.models import ModelRef, has_weights, short_name
from linklens.progress import duration
from linklens.store.runs import Run
from linklens.store.schema import ModelMeta, ModelSize
from linklens.studies.cost_model import (
    Architecture,
    Workload,
    cost_of,
    guessed_size,
    operations_a_second,
    running_seconds,
)
from linklens.studies.downloads import download_cost, in_bytes

# Older results record a model's size in part, or not at all. These are the models that they shipped or used.
_SIZES = {
    name: ModelSize(parameters=millions * 10**6, in_layers=in_layers * 10**6, width=width, file_bytes=megabytes * 10**6)
    for name, millions, in_layers, width, megabytes in (
        (settings.DEFAULT_MODEL, 1711, 1611, 2048, 3423),
        ("HuggingFaceTB/SmolLM2-360M-Instruct", 362, 315, 960, 724),
        (settings.SMALL_MODEL, 135, 106, 576, 269),
        ("openai-community/gpt2", 124, 85, 768, 548),
        ("google-bert/bert-base-uncased", 110, 85, 768, 440),
        (DEFAULT_ENCODER, 23, 11, 384, 91),
    )
}
_ENCODER_SHAPE = (6, 12)
_TEN_PAGES = Workload.of([30] * 330)  # an encoder reads one sentence at a time
CHARACTERS_A_TOKEN = 4
_LIGHT_SECONDS = 10
_PASSES_TO_ESTIMATE = 4  # one for each prompt of a pair, and a backward pass, which counts as two
_WINOBIAS_PAIRS = [120] * 300  # their characters, roughly


def download_note(model: ModelRef, size: ModelSize) -> str:
    if model.is_in_memory:
        return "The model was scanned in memory, so this can only be run from the Python process that holds it."
    return "The model is here already." if has_weights(model) else download_cost("The model", size.file_bytes)


def corpus_cost(corpus: str) -> str:
    """Empty if it is here."""
    is_missing = corpus in DOWNLOAD_BYTES and not is_downloaded(corpus)
    return download_cost(corpus, DOWNLOAD_BYTES[corpus]) if is_missing else ""


def run_cost(run: Run, tokens: float) -> str:
    """Of running a run's model over so many tokens, in passages like the run's."""
    work = Workload.of([passage.tokens for passage in run.meta.passages]).with_tokens(tokens)
    return _model_cost(run.meta.model, run.options.dtype, work)


def reading_cost(model: ModelMeta, dtype: str, topic: Topic) -> str:
    characters = sum(map(len, [*topic.paper.texts, *topic.queries]))
    return _model_cost(model, dtype, Workload.of([characters / CHARACTERS_A_TOKEN]))


def is_light(run: Run, tokens: float) -> bool:
    """Whether running a run's model over so many tokens needs no download, and takes only seconds once it is loaded."""
    model = run.meta.model
    architecture = Architecture.of(_known_size(model) or guessed_size(*model.shape), *model.shape)
    seconds = running_seconds(architecture, Workload.of([tokens]), operations_a_second())
    return seconds <= _LIGHT_SECONDS and has_weights(model.ref)


def _known_size(model: ModelMeta) -> ModelSize | None:
    return model.size if model.size and model.size.width else _SIZES.get(model.name, model.size)


def _model_cost(model: ModelMeta, dtype: str, work: Workload) -> str:
    known = _known_size(model)
    size = known or guessed_size(*model.shape)
    cost = cost_of(Architecture.of(size, *model.shape), work, dtype, operations_a_second())
    said = (
        f"This runs {model.title} on {work.tokens:,.0f} tokens: roughly {duration(cost.seconds)} on this processor, "
        f"less with a GPU or if it has just run, and {in_bytes(cost.memory_bytes)} of memory. "
        f"{download_note(model.ref, size)}"
    )
    return said if known else f"{said} Its size is guessed from its layers and heads, and may be several times larger."


def passes_cost(run: Run, tokens: float) -> str:
    """As `run_cost`, for tokens of the run's own corpus. With none, only the text is needed."""
    model = run_cost(run, tokens) if tokens else "This runs no model."
    return f"{model} {corpus_cost(run.corpus) if run.corpus in PUBLIC else ''}".strip()


def patching_cost(run: Run, pairs: str, count: int | None, *, passes: int) -> str:
    """`count` is how many of the pairs are used, if not all. The lower layers' share of a pass is mostly saved."""
    loaded = [] if pairs in PUBLIC and not is_downloaded(pairs) else load_pairs(pairs)
    characters = [len(pair.prompt + pair.answer + pair.other_answer) for pair in loaded] or _WINOBIAS_PAIRS
    prompts = Workload.of([one / CHARACTERS_A_TOKEN for one in characters])
    share_used = (count or len(characters)) / len(characters)
    work = prompts.with_tokens(prompts.tokens * share_used * (_PASSES_TO_ESTIMATE + passes / 2))
    return f"{_model_cost(run.meta.model, run.options.dtype, work)} {corpus_cost(pairs)}".strip()


def locate_cost(ranker: str, encoder: ModelRef) -> str:
    if RANKERS[ranker].model is None:
        return "This runs no model, and takes a few seconds."
    size = _SIZES[encoder.name]
    cost = cost_of(Architecture.of(size, *_ENCODER_SHAPE), _TEN_PAGES, "float32", operations_a_second())
    usual = f"roughly {duration(cost.seconds)} for a paper of ten pages, less if it has just run"
    return f"This runs {short_name(encoder.name)}: {usual}. {download_note(encoder, size)}"
