"""Bytes to text, whatever encoding and line ending the file was saved with."""

import codecs
import re
from pathlib import Path

from linklens.corpora.limits import MAX_FILE_BYTES
from linklens.errors import LinklensError

# UTF-32's marks start with UTF-16's, so they come first.
_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_KANA = re.compile("[\u3041-\u30ff]")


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


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))


def decode(data: bytes, name: str) -> str:
    """Text with `\\n` line ends and no byte order mark."""
    wide = next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None) or _unmarked_utf16(data)
    try:
        text = data.decode(wide) if wide else _decode_narrow(data)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(wide or "utf-8", "replace").count("\n") + 1
        raise LinklensError(f"{name}, line {line}: broken {wide} text ({error.reason}). Is it cut short?") from error
    if "\0" in text:
        raise BinaryFileError(f"{name}: this is a binary file, not text.")
    # Files joined with `cat` carry a mark at the start of each part.
    return re.sub("(?m)^\ufeff+", "", text.replace("\r\n", "\n").replace("\r", "\n")).removesuffix("\x1a")


def _unmarked_utf16(data: bytes) -> str | None:
    even, odd = data[0:2000:2].count(0), data[1:2000:2].count(0)
    if max(even, odd) > min(len(data), 2000) / 8 and min(even, odd) < max(even, odd) / 10:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _decode_narrow(data: bytes) -> str:
    text = data.decode("utf-8", "surrogateescape")
    bad = len(_ESCAPED_BYTE.findall(text))
    if not bad:
        return text
    for encoding in ("euc_jp", "cp932"):
        japanese = data.decode(encoding, "replace")
        if "\ufffd" not in japanese and len(_KANA.findall(japanese)) > bad / 8:
            return japanese
    well_formed = len(text) - len(text.encode("ascii", "ignore")) - bad
    if well_formed < bad:
        text = data.decode("ascii", "surrogateescape")
    return _ESCAPED_BYTE.sub(lambda match: _windows_character(ord(match[0]) - 0xDC00), text)


def _windows_character(byte: int) -> str:
    return bytes([byte]).decode("cp1252", "ignore") or chr(byte)
