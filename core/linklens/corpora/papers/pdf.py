"""A PDF's text layer as lines with their places."""

import ctypes
import re
import threading
import unicodedata
from collections.abc import Iterator
from statistics import median
from typing import Any

from linklens.corpora.papers.lines import Line
from linklens.errors import LinklensError, first_line

_PDFIUM = threading.Lock()  # it may not be entered from two threads at once
_LINE_END_HYPHEN = "\x02\ufffe"
# TeX's fonts keep ligatures at control codes, which come through where the PDF has no table to Unicode.
_TEX_LIGATURES = dict(zip("\x0b\x0c\r\x0e\x0f\x1b\x1c\x1d\x1e\x1f", ("ff", "fi", "fl", "ffi", "ffl") * 2, strict=True))
_TEX_LIGATURE = re.compile("(?<=[A-Za-z])[{0}]|[{0}](?=[a-z]{{2}})".format("".join(_TEX_LIGATURES)))
# TeX also sets an accent as a sign of its own, before its letter.
_ACCENTS = {"¨": "\u0308", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c", "¸": "\u0327", "˚": "\u030a"}
_ACCENTED = re.compile(f"([{''.join(_ACCENTS)}])([A-Za-zı])")
_MEASURED_A_LINE = 7


def read_pages(data: bytes, name: str, warnings: list[str], max_characters: int) -> list[list[Line]]:
    import pypdfium2

    pages = []
    characters = 0
    try:
        with _PDFIUM, pypdfium2.PdfDocument(data) as document:
            for number, page in enumerate(document, start=1):
                layer = page.get_textpage()
                if (characters := characters + layer.count_chars()) > max_characters:
                    raise LinklensError(f"{name}: the paper is over the limit of {max_characters:,} characters.")
                pages.append([line for line in _lines(layer, number) if line.text])
                page.close()
    except pypdfium2.PdfiumError as error:
        raise LinklensError(f"{name}: the PDF is damaged or locked ({first_line(error)}).") from error
    return _readable(pages, name, warnings)


def _readable(pages: list[list[Line]], name: str, warnings: list[str]) -> list[list[Line]]:
    blank = [n for n, lines in enumerate(pages, start=1) if not lines]
    garbled = [
        n for n, lines in enumerate(pages, start=1) if lines and _is_garbled(" ".join(one.text for one in lines))
    ]
    if len(blank) == len(pages):
        raise LinklensError(f"{name}: the PDF has no text layer; it looks scanned. Run it through OCR first.")
    if 2 * len(garbled) > len(pages) - len(blank):
        raise LinklensError(
            f"{name}: the PDF's text layer is unreadable: its fonts give no letters. Run it through OCR."
        )
    for numbers, fault in ((blank, "no text layer"), (garbled, "no readable words")):
        if numbers:
            warnings.append(f"{name}: left out, for having {fault}: page {', '.join(map(str, numbers))}.")
    return [[] if n in garbled else lines for n, lines in enumerate(pages, start=1)]


def _is_garbled(text: str) -> bool:
    """Fonts with no table to Unicode give signs, accents, glyph names, or letters that spell nothing."""
    signs = [sign for sign in text if not sign.isspace() and not sign.isdigit() and sign not in ".,"]
    letters = sum(unicodedata.category(sign)[0] in "LM" and not "\xa0" <= sign <= "\xff" for sign in signs)
    words = re.findall(r"\b[A-Za-z]{4,}\b", text)
    unspeakable = sum(not re.search("[aeiouy]", word, re.IGNORECASE) for word in words)
    glyph_names = len(re.findall(r"/[A-Za-z]{1,3}\d+|\(cid:\d+\)", text))
    return 2 * letters < len(signs) or (len(words) > 5 and 4 * unspeakable > len(words)) or glyph_names > len(words) + 2


def _lines(layer: Any, page: int) -> Iterator[Line]:
    """By character, because pdfium's whole text does not keep the numbering by which places are asked for."""
    from pypdfium2 import raw

    signs: dict[int, str] = {}
    for index in range(layer.count_chars()):
        sign = chr(min(raw.FPDFText_GetUnicode(layer.raw, index), 0x10FFFF))
        is_break = sign == "\n" or (sign == "\r" and raw.FPDFText_IsGenerated(layer.raw, index))
        is_hyphen = sign in _LINE_END_HYPHEN and raw.FPDFText_IsHyphen(layer.raw, index)
        if not is_break:
            signs[index] = "-" if is_hyphen else sign
        if is_break or is_hyphen:
            yield _line(layer, page, signs)
            signs = {}
    yield _line(layer, page, signs)


def _line(layer: Any, page: int, signs: dict[int, str]) -> Line:
    from pypdfium2 import raw

    def size_and_baseline(index: int) -> tuple[float, float]:
        matrix = raw.FS_MATRIX()
        x = ctypes.c_double()
        y = ctypes.c_double()
        raw.FPDFText_GetMatrix(layer.raw, index, matrix)
        raw.FPDFText_GetCharOrigin(layer.raw, index, x, y)
        return raw.FPDFText_GetFontSize(layer.raw, index) * abs(complex(matrix.c, matrix.d)), y.value

    if not (inked := [index for index, sign in signs.items() if not sign.isspace()]):
        return Line("")
    sizes, baselines = zip(*map(size_and_baseline, inked[:: 1 + len(inked) // _MEASURED_A_LINE]), strict=True)
    left = layer.get_charbox(inked[0])[0]
    right = layer.get_charbox(inked[-1])[2]
    return Line(_tidied("".join(signs.values())), page, left, right, median(baselines), median(sizes))


def _tidied(text: str) -> str:
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _TEX_LIGATURE.sub(lambda match: _TEX_LIGATURES[match[0]], text)
    text = _ACCENTED.sub(lambda match: match[2].replace("ı", "i") + _ACCENTS[match[1]], text)
    return re.sub(r"[\x00-\x1f]", "\ufffd", " ".join(unicodedata.normalize("NFKC", text).split()))
