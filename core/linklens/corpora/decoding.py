"""Bytes to text, whatever encoding and line ending the file was saved with."""

import re
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import chardet

from linklens.corpora.limits import MAX_FILE_BYTES
from linklens.errors import LinklensError, log

# On a short file, DOS, ISO and mainframe code pages fit as well as the Windows ones that people really use.
_ENCODINGS = chardet.EncodingEra.MODERN_WEB
# Of words that were typed or pasted into a page. They are UTF-8 and plain text, whatever they look like.
PASTED = ".pasted"
Warn = Callable[[str], object]


class BinaryFileError(LinklensError):
    """The bytes are not text in any encoding."""


def read_bytes(path: Path) -> bytes:
    try:
        size = path.stat().st_size
        if size > MAX_FILE_BYTES:
            raise LinklensError(
                f"{path}: {size / 1e6:,.0f} MB is over the limit of {MAX_FILE_BYTES / 1e6:,.0f} MB a file. "
                "Split it into a folder of smaller files."
            )
        return path.read_bytes()
    except OSError as error:
        raise LinklensError(f"{path}: cannot be read ({error.strerror}).") from error


def read_text(path: Path, warn: Warn = log.warning) -> str:
    return decode(read_bytes(path), str(path), warn)


def decode(data: bytes, name: str, warn: Warn = log.warning) -> str:
    """Text with `\\n` line ends and no byte order mark. An encoding that is not Unicode is a guess, so it is named."""
    if name.endswith(PASTED):
        return data.decode(errors="replace")
    encoding = chardet.detect(data, encoding_era=_ENCODINGS, max_bytes=MAX_FILE_BYTES, prefer_superset=True)["encoding"]
    binary = BinaryFileError(f"{name}: this is a binary file, not text.")
    if encoding is None:
        raise binary
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise LinklensError(
            f"{name}, line {line}: broken {encoding} text ({error.reason}). Is it cut short?"
        ) from error
    if "\0" in text:
        raise binary
    if not encoding.lower().startswith("utf") and not text.isascii():
        words = (word for word in re.finditer(r"\S+", text) if not word[0].isascii())
        sample = " ".join(word[0][:20] for word in islice(words, 3))
        warn(f"{name} is not Unicode, and was read as {encoding}. If {sample!r} looks wrong, save it as UTF-8.")
    # Files joined with `cat` carry a mark at the start of each part.
    return re.sub("(?m)^\ufeff+", "", text.replace("\r\n", "\n").replace("\r", "\n")).removesuffix("\x1a")
