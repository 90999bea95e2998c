"""Pinning a model to exact contents, without importing a model library."""

import hashlib
import json
import os
import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from linklens import settings
from linklens.errors import LinklensError, first_line, log
from linklens.files import write_atomically
from linklens.keys import KEY, digest

_FOLDER_PREFIX = "sha256-"
MEMORY_PREFIX = "weights-"
ALTERED_ENDING = "(altered, in memory)"
_RANDOM_DIGITS = 10
_COMMIT = "[0-9a-f]{40}"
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
    name: str  # a hub id, an absolute path, or what a loaded model was loaded from
    revision: str  # a commit, or a hash of the folder's files or of the loaded model

    @property
    def is_folder(self) -> bool:
        return self.revision.startswith(_FOLDER_PREFIX)

    @property
    def public_name(self) -> str:
        """Without this machine's folders."""
        return short_name(self.name) if self.is_folder else self.name

    @property
    def is_in_memory(self) -> bool:
        return self.revision.startswith(MEMORY_PREFIX)

    @property
    def is_altered(self) -> bool:
        """Whether it was loaded with hooks or other code of the user's, which no hash covers."""
        return self.is_in_memory and self.name.endswith(ALTERED_ENDING)

    @property
    def lineage(self) -> str:
        """Equal where two results are about the same heads: the revision, without an altered model's random part."""
        return self.revision[len(MEMORY_PREFIX) + _RANDOM_DIGITS :] if self.is_altered else self.revision

    def for_new_work(self) -> "ModelRef":
        """An altered model may never do the same twice, so it takes a revision that no stored result has."""
        if not self.is_altered:
            return self
        return ModelRef(self.name, MEMORY_PREFIX + secrets.token_hex(_RANDOM_DIGITS // 2) + self.lineage)

    @property
    def source(self) -> dict[str, object]:
        """Arguments for `from_pretrained`."""
        return {"trust_remote_code": False, "revision": None if self.is_folder else self.revision}


def not_loaded(ref: ModelRef) -> LinklensError:
    saving = "" if ref.is_altered else ", or save it with `save_pretrained` and scan that folder"
    return LinklensError(
        f"{ref.name} is not loaded here as it was when it was scanned, so only its stored results open. Pass the "
        f"model to `scan_heads` again{saving}."
    )


def short_name(name: str) -> str:
    """Of a model or a corpus: without its owner or its folders."""
    return re.split(r"[/\\]", name)[-1]


def canonical_name(model: str) -> str:
    """A folder's absolute path, or a hub id. Unlike pathlib, os.path takes any text for a path that is not there."""
    folder = "" if "\0" in model else os.path.expanduser(model)  # noqa: PTH111
    return str(Path(folder).resolve()) if os.path.isdir(folder) else _ALIASES.get(model, model)  # noqa: PTH112


def resolve(model: str, revision: str | None = None) -> ModelRef:
    """A branch or tag becomes its commit. With no network, the commit last downloaded serves."""
    name = canonical_name(model)
    if revision and re.fullmatch(MEMORY_PREFIX + KEY, revision):
        return ModelRef(name, revision)
    if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name):
        if revision:
            raise LinklensError(f"--revision picks a checkpoint on the hub, but {model!r} is not a hub id.")
        return ModelRef(name, _folder_revision(Path(name)))
    if revision and re.fullmatch(_COMMIT, revision):
        return ModelRef(name, revision)
    from huggingface_hub import HfApi, hf_hub_download

    try:
        commit = str(HfApi().model_info(name, revision=revision, timeout=10).sha)
    except Exception as error:  # refusals, time-outs and offline mode share no class
        if downloaded := _downloaded_commit(name, revision):
            return ModelRef(name, downloaded)
        raise LinklensError(
            f"The model {model!r}{f' at revision {revision!r}' if revision else ''} is not a folder, and the Hugging "
            f"Face hub does not provide it: {first_line(error)} Check the name and the network; a gated model needs "
            "`hf auth login`."
        ) from error
    # Loading by commit leaves no record of which name that commit had. Asking for one small file by name does.
    with suppress(Exception):  # loading the model will say what is wrong
        if _downloaded_commit(name, revision, by_name_only=True) != commit:
            hf_hub_download(name, "config.json", revision=revision)
    return ModelRef(name, commit)


def _downloaded_commit(name: str, revision: str | None, *, by_name_only: bool = False) -> str | None:
    from huggingface_hub import constants, try_to_load_from_cache
    from huggingface_hub.file_download import repo_folder_name

    if isinstance(config := try_to_load_from_cache(name, "config.json", revision=revision), str):
        return Path(config).parent.name
    folder = Path(constants.HF_HUB_CACHE, repo_folder_name(repo_id=name, repo_type="model"))
    snapshots = list(folder.glob("snapshots/*/config.json"))
    if by_name_only or revision or len(snapshots) != 1 or any(folder.glob("refs/*")):
        return None
    log.warning(f"The hub cannot be reached, so this is the one revision of {name} that was downloaded.")
    return snapshots[0].parent.name


def revision_name(revision: str | None) -> str | None:
    """A branch or tag that is worth showing, such as step1000."""
    return None if not revision or re.fullmatch(f"main|({MEMORY_PREFIX})?[0-9a-f]{{7,40}}", revision) else revision


def local_folder(ref: ModelRef) -> Path | None:
    """Where its configuration is on this machine."""
    if ref.is_in_memory:
        return None
    if ref.is_folder:
        return Path(ref.name) if os.path.isfile(Path(ref.name, "config.json")) else None  # noqa: PTH113
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(ref.name, "config.json", revision=ref.revision)
    return Path(config).parent if isinstance(config, str) else None


def has_weights(ref: ModelRef) -> bool:
    """Whether running it needs no download."""
    folder = local_folder(ref)
    return ref.is_folder or (folder is not None and any(path.suffix in _WEIGHT_FILES for path in folder.iterdir()))


def is_bidirectional(config: Mapping[str, object]) -> bool:
    """Of a decoder's architecture, configured to let every token see every other."""
    return config.get("is_causal") is False or config.get("use_bidirectional_attention") in (True, "all")


def was_misread(ref: ModelRef) -> bool:
    """Whether release 0.1.0 may have given this model the wrong start token, or taken it for a decoder.

    Judged from its files if they are here, and with no model library, since a stored run should open without one.
    """
    folder = local_folder(ref)
    if folder is None:
        return False
    config, tokenizer = (_json_or_nothing(folder / name) for name in ("config.json", "tokenizer_config.json"))
    config |= config.get("text_config") or {}
    has_other_start = config.get("bos_token_id") not in (None, config.get("eos_token_id"))
    return is_bidirectional(config) or (has_other_start and not tokenizer.get("bos_token"))


def _json_or_nothing(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        return dict(json.loads(path.read_bytes()))
    return {}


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
