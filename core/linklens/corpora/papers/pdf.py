"""A PDF's text layer as lines with their places."""

import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator
from statistics import median

from linklens.corpora.papers import raised
from linklens.corpora.papers.left_out import LeftOut
from linklens.corpora.papers.lines import Line
from linklens.corpora.papers.page_furniture import in_reading_order
from linklens.corpora.papers.reading import Reading
from linklens.corpora.papers.text_layer import SPACE, TextLayer
from linklens.errors import LinklensError, first_line

_PDFIUM = threading.Lock()  # it may not be entered from two threads at once
# TeX's fonts keep ligatures at control codes, which come through where the PDF has no table to Unicode.
_TEX_LIGATURES = dict(zip("\x0b\x0c\r\x0e\x0f\x1b\x1c\x1d\x1e\x1f", ("ff", "fi", "fl", "ffi", "ffl") * 2, strict=True))
_TEX_LIGATURE = re.compile("(?<=[A-Za-z])[{0}]|[{0}](?=[a-z]{{2}})".format("".join(_TEX_LIGATURES)))
_MEASURED_A_LINE = 7
_MAY_BE_RAISED = frozenset("0123456789-–−")
_RAISED_BY = 0.18  # at least, as a share of the line's size

Signs = list[tuple[int, str]]  # each with its index on the page


def recognises(data: bytes) -> bool:
    return b"%PDF-" in data[:1024]


def read(data: bytes, name: str, max_characters: int, *, is_manuscript: bool) -> Reading:
    pages = read_pages(data, name, max_characters)
    faults = _unreadable(pages, name)
    readable = [[] if n in faults else lines for n, lines in enumerate(pages, start=1)]
    reading = in_reading_order(readable, moves_figures=is_manuscript)
    reading.left_out += [LeftOut("unreadable page", f"It has {fault}.", page) for page, fault in faults.items()]
    for fault in dict.fromkeys(faults.values()):
        numbers = ", ".join(str(page) for page in faults if faults[page] == fault)
        reading.warnings.append(f"left out, for having {fault}: page {numbers}.")
    return reading


def read_pages(data: bytes, name: str, max_characters: int) -> list[list[Line]]:
    import pypdfium2

    pages = []
    characters = 0
    try:
        with _PDFIUM, pypdfium2.PdfDocument(data) as document:
            for number, page in enumerate(document, start=1):
                layer = TextLayer(page)
                if (characters := characters + layer.length) > max_characters:
                    raise LinklensError(f"{name}: the paper is over the limit of {max_characters:,} characters.")
                lines = (_line(layer, number, signs) for signs in _rows(layer))
                pages.append([line for line in lines if line.text])
                page.close()
    except pypdfium2.PdfiumError as error:
        raise LinklensError(f"{name}: the PDF is damaged or locked. {first_line(error).rstrip('.')}.") from error
    return pages


def _unreadable(pages: list[list[Line]], name: str) -> dict[int, str]:
    """What is wrong, by page."""
    texts = dict(enumerate((" ".join(line.text for line in lines) for lines in pages), start=1))
    blank = [n for n, text in texts.items() if not text]
    garbled = [n for n, text in texts.items() if text and _is_garbled(text)]
    if len(blank) == len(pages):
        raise LinklensError(f"{name}: the PDF has no text layer; it looks scanned. Run it through OCR first.")
    if 2 * len(garbled) > len(pages) - len(blank):
        raise LinklensError(
            f"{name}: the PDF's text layer is unreadable: its fonts give no letters. Run it through OCR."
        )
    return dict.fromkeys(blank, "no text layer") | dict.fromkeys(garbled, "no readable words")


def _is_garbled(text: str) -> bool:
    """Fonts with no table to Unicode give signs, accents, glyph names, or letters that spell nothing."""
    signs = {sign: n for sign, n in Counter(text).items() if not (sign.isspace() or sign.isdigit() or sign in ".,")}
    letters = sum(
        n for sign, n in signs.items() if unicodedata.category(sign)[0] in "LM" and not "\xa0" <= sign <= "\xff"
    )
    words = re.findall(r"\b[A-Za-z]{4,}\b", text)
    unspeakable = sum(not re.search("[aeiouy]", word, re.IGNORECASE) for word in words)
    glyph_names = len(re.findall(r"/[A-Za-z]{1,3}\d+|\(cid:\d+\)", text))
    is_a_table = 5 * sum(map(str.isdigit, text)) > 2 * len(text.replace(" ", ""))
    return (
        (2 * letters < sum(signs.values()) and not is_a_table)
        or (len(words) > 5 and 4 * unspeakable > len(words))
        or glyph_names > len(words) + 2
    )


def _inked(signs: Signs) -> list[int]:
    return [index for index, sign in signs if not sign.isspace()]


def _rows(layer: TextLayer) -> Iterator[Signs]:
    """pdfium breaks a line wherever its baseline moves, as after a raised number. Such pieces are joined again."""
    row: Signs = []
    last = None
    for piece in layer.pieces():
        if not (inked := _inked(piece)):
            continue
        gap = None if last is None else layer.gap(last, inked[0])
        if gap is None:
            yield row
            row = []
        elif gap > SPACE:
            row.append((inked[0], " "))
        row += piece
        last = inked[-1]
    yield row


def _line(layer: TextLayer, page: int, signs: Signs) -> Line:
    if not (inked := _inked(signs)):
        return Line("")
    letters = [index for index, sign in signs if sign.isalpha()] or inked
    measured = [layer.setting(index) for index in letters[:: 1 + len(letters) // _MEASURED_A_LINE]]
    size = median(one.size for one in measured)
    baseline = median(one.baseline for one in measured)

    def written(index: int, sign: str) -> str:
        own = layer.setting(index)
        return raised.raised(sign) if own.baseline > baseline + _RAISED_BY * size and own.size < 0.92 * size else sign

    first_space = next((n for n, (index, sign) in enumerate(signs) if sign.isspace() and index > inked[0]), 0)
    second_word = next(iter(_inked(signs[first_space:])), inked[0])
    return Line(
        _tidied("".join(written(index, sign) if sign in _MAY_BE_RAISED else sign for index, sign in signs)),
        page,
        left=layer.extent(inked[0])[0],
        right=layer.extent(inked[-1])[1],
        baseline=baseline,
        size=size,
        second_word=layer.extent(second_word)[0],
    )


def _tidied(text: str) -> str:
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _TEX_LIGATURE.sub(lambda match: _TEX_LIGATURES[match[0]], text)
    text = re.sub(f"(?<=[{raised.DIGITS}])e(?=[{raised.DIGITS}])", "⁻", text)  # some publishers' dash comes as an e
    text = re.sub(rf"(?<=[a-z)][.,])({raised.RUN})(?=[A-Za-z])", r"\1 ", text)
    text = re.sub(f"[^{raised.DIGITS}⁻]+", lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return re.sub(r"[\x00-\x1f]", "\ufffd", " ".join(text.split()))
