"""Pinning a model to exact contents, without importing a model library."""

import hashlib
import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from linklens import settings
from linklens.errors import LinklensError, first_line
from linklens.files import write_atomically
from linklens.keys import digest

_FOLDER_PREFIX = "sha256-"
_WEIGHT_FILES = (".safetensors", ".bin")
_MODEL_FILES = (".json", *_WEIGHT_FILES, ".model", ".txt")
_ALIASES = {
    "gpt2": "openai-community/gpt2",
    "distilgpt2": "distilbert/distilgpt2",
    "bert-base-uncased": "google-bert/bert-base-uncased",
    "bert-base-cased": "google-bert/bert-base-cased",
    "roberta-base": "FacebookAI/roberta-base",
}


@dataclass(frozen=True)
class ModelRef:
    name: str  # a hub id or an absolute path
    revision: str  # a commit, or a hash of the folder's files

    @property
    def is_folder(self) -> bool:
        return self.revision.startswith(_FOLDER_PREFIX)

    @property
    def source(self) -> dict[str, object]:
        """Arguments for `from_pretrained`."""
        return {"trust_remote_code": False, "revision": None if self.is_folder else self.revision}


def short_name(name: str) -> str:
    """Of a model or a corpus: without its owner or its folders."""
    return re.split(r"[/\\]", name)[-1]


def canonical_name(model: str) -> str:
    folder = Path(model).expanduser()
    return str(folder.resolve()) if model and os.path.isdir(folder) else _ALIASES.get(model, model)  # noqa: PTH112


def resolve(model: str, revision: str | None = None) -> ModelRef:
    """A branch or tag becomes its commit. With no network, the commit last downloaded serves."""
    name = canonical_name(model)
    if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name):
        if revision:
            raise LinklensError(f"--revision picks a checkpoint on the hub, but {model!r} is not a hub id.")
        return ModelRef(name, _folder_revision(Path(name)))
    if revision and re.fullmatch("[0-9a-f]{40}", revision):
        return ModelRef(name, revision)
    from huggingface_hub import HfApi, try_to_load_from_cache

    try:
        return ModelRef(name, str(HfApi().model_info(name, revision=revision, timeout=10).sha))
    except Exception as error:  # refusals, time-outs and offline mode share no class
        downloaded = try_to_load_from_cache(name, "config.json", revision=revision)
        if isinstance(downloaded, str):
            return ModelRef(name, Path(downloaded).parent.name)
        raise LinklensError(
            f"The model {model!r}{f' at revision {revision!r}' if revision else ''} is not a folder, and the Hugging "
            f"Face hub does not provide it: {first_line(error)} Check the name and the network; a gated model needs "
            "`hf auth login`."
        ) from error


def has_weights(ref: ModelRef) -> bool:
    """Whether running it needs no download."""
    from huggingface_hub import try_to_load_from_cache

    if ref.is_folder:
        return True
    config = try_to_load_from_cache(ref.name, "config.json", revision=ref.revision)
    return isinstance(config, str) and any(path.suffix in _WEIGHT_FILES for path in Path(config).parent.iterdir())


def _folder_revision(folder: Path) -> str:
    if not os.path.isfile(folder / "config.json"):  # noqa: PTH113
        raise LinklensError(f"The model {str(folder)!r} is neither a hub id nor a folder with a config.json.")
    return _FOLDER_PREFIX + digest([(path.name, _file_hash(path)) for path in model_files(folder)])


def model_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.suffix in _MODEL_FILES and path.is_file())


def _file_hash(path: Path) -> str:
    """Hashing gigabytes takes seconds, so a large file's hash is remembered until the file is touched."""
    status = path.stat()
    stamp = digest(str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
    memo = settings.cache_dir() / "hashes" / f"{stamp}.json"
    with suppress(OSError, ValueError):
        return str(json.loads(memo.read_bytes()))
    with path.open("rb") as file:
        value = hashlib.file_digest(file, "sha256").hexdigest()
    if status.st_size > 100_000_000:
        with suppress(LinklensError):
            write_atomically(memo, json.dumps(value).encode())
    return value
