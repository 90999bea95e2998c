"""How large and how long a job is, said before it starts. Nothing here loads a model library or asks the hub."""

import math
import time
from functools import cache

import numpy as np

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

# Format 1 did not record a model's size. These are the models that it shipped or used.
_SIZES = {
    settings.DEFAULT_MODEL: ModelSize(parameters=1_711_000_000, file_bytes=3_423_000_000),
    "HuggingFaceTB/SmolLM2-360M-Instruct": ModelSize(parameters=362_000_000, file_bytes=724_000_000),
    settings.SMALL_MODEL: ModelSize(parameters=135_000_000, file_bytes=269_000_000),
    "openai-community/gpt2": ModelSize(parameters=124_000_000, file_bytes=548_000_000),
    "google-bert/bert-base-uncased": ModelSize(parameters=110_000_000, file_bytes=440_000_000),
    DEFAULT_ENCODER: ModelSize(parameters=23_000_000, file_bytes=91_000_000),
}
_START_SECONDS = 10  # for a new process and its libraries
_LOADED_A_SECOND = 100e6  # parameters
_EFFICIENCY = 0.6  # of a pass, against a bare matrix product
_BYTES_A_SECOND = 100e6 / 8
CHARACTERS_A_TOKEN = 4
_WINOBIAS_PAIRS = [120] * 300  # their characters, roughly


def in_bytes(size: float) -> str:
    if size >= 1e9:
        return f"{size / 1e9:.1f} GB"
    return f"{size / 1e6:.0f} MB" if size >= 1e6 else f"{math.ceil(size / 1e3)} kB"


def _download(name: str, size: float) -> str:
    return f"{name} is downloaded first: {in_bytes(size)}, or {duration(size / _BYTES_A_SECOND)} at 100 Mbit/s."


def download_note(model: ModelRef, size: ModelSize) -> str:
    if model.is_in_memory:
        return "The model was scanned in memory, so this can only be run from the Python process that holds it."
    return "The model is here already." if has_weights(model) else _download("The model", size.file_bytes)


def corpus_cost(corpus: str) -> str:
    """Empty if it is here."""
    is_missing = corpus in DOWNLOAD_BYTES and not is_downloaded(corpus)
    return _download(corpus, DOWNLOAD_BYTES[corpus]) if is_missing else ""


@cache
def _operations_a_second() -> float:
    matrix = np.ones((768, 768), dtype=np.float32)
    timings = []
    for _ in range(4):
        started = time.perf_counter()
        np.matmul(matrix, matrix.copy())
        timings.append(time.perf_counter() - started)
    return 2 * len(matrix) ** 3 / min(timings)


def _seconds(size: ModelSize, tokens: float) -> float:
    passes = 2 * size.parameters * tokens / (_EFFICIENCY * _operations_a_second())
    return _START_SECONDS + size.parameters / _LOADED_A_SECOND + passes


def run_cost(run: Run, tokens: float) -> str:
    """Of running a run's model over so many tokens."""
    return _model_cost(run.meta.model, run.options.dtype, tokens)


def reading_cost(model: ModelMeta, dtype: str, topic: Topic) -> str:
    return _model_cost(model, dtype, sum(map(len, [*topic.paper.texts, *topic.queries])) / CHARACTERS_A_TOKEN)


def _model_cost(model: ModelMeta, dtype: str, tokens: float) -> str:
    size = model.size or _SIZES.get(model.name)
    guessed = ""
    if size is None:
        parameters = 12 * model.layers * (64 * model.heads) ** 2  # heads are seldom narrower than 64
        size = ModelSize(parameters=parameters, file_bytes=2 * parameters)
        guessed = "Its size is guessed from its layers and heads, and may be several times larger."
    memory = (4 if dtype == "float32" else 2) * size.parameters + 1e9
    work = (
        f"This runs {model.title} on {tokens:,.0f} tokens: roughly {duration(_seconds(size, tokens))} "
        f"on this processor, less with a GPU, and {in_bytes(memory)} of memory."
    )
    return " ".join(filter(None, [work, download_note(model.ref, size), guessed]))


def passes_cost(run: Run, tokens: float) -> str:
    """As `run_cost`, for tokens of the run's own corpus. With none, only the text is needed."""
    model = run_cost(run, tokens) if tokens else "This runs no model."
    return f"{model} {corpus_cost(run.corpus) if run.corpus in PUBLIC else ''}".strip()


def patching_cost(run: Run, pairs: str, count: int | None, *, passes: int) -> str:
    """`count` is how many of the pairs are used, if not all. The lower layers' share of a pass is mostly saved."""
    loaded = [] if pairs in PUBLIC and not is_downloaded(pairs) else load_pairs(pairs)
    characters = [len(pair.prompt + pair.answer + pair.other_answer) for pair in loaded] or _WINOBIAS_PAIRS
    tokens = (count or len(characters)) * np.mean(characters) / CHARACTERS_A_TOKEN * (4 + passes / 2)
    return f"{run_cost(run, float(tokens))} {corpus_cost(pairs)}".strip()


def locate_cost(ranker: str, encoder: ModelRef) -> str:
    if RANKERS[ranker].model is None:
        return "This runs no model, and takes a few seconds."
    size = _SIZES[encoder.name]
    usual = f"roughly {duration(_seconds(size, 10_000))} for a paper of ten pages"
    return f"This runs {short_name(encoder.name)}: {usual}. {download_note(encoder, size)}"
