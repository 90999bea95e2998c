"""The characters of one PDF page and where they stand, with the page turned so that its text is upright."""

import cmath
import ctypes
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

_LINE_END_HYPHEN = "\x02\ufffe"
_SAMPLED_FOR_DIRECTION = 60
SPACE = 0.15  # the narrowest between words, as a share of their size
_ACCENTS = dict(
    zip("`´ˆ˜¯˘˙¨˚˝ˇ¸", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", strict=True)
)
_ACCENT_REACH = 90  # characters
_MOST_ACCENTS = 300  # on a page


class Setting(NamedTuple):
    size: float
    baseline: float


class TextLayer:
    def __init__(self, page: Any) -> None:
        from pypdfium2 import raw

        self._pdfium = raw
        self._layer = page.get_textpage()
        quarter_turns = self._quarter_turns()
        # pdfium orders the text as the page is displayed, whichever way the text runs.
        if page.get_rotation() != 90 * quarter_turns:
            self._layer.close()
            page.set_rotation(90 * quarter_turns)
            self._layer = page.get_textpage()
        self._upright = (-1j) ** quarter_turns
        self.length: int = self._layer.count_chars()

    def _matrix(self, index: int) -> Any:
        matrix = self._pdfium.FS_MATRIX()
        self._pdfium.FPDFText_GetMatrix(self._layer.raw, index, matrix)
        return matrix

    def _quarter_turns(self) -> int:
        """By which most of the text is turned to the left."""
        length = self._layer.count_chars()
        turns: Counter[int] = Counter()
        for index in range(0, length, 1 + length // _SAMPLED_FOR_DIRECTION):
            if not self._pdfium.FPDFText_IsGenerated(self._layer.raw, index):
                matrix = self._matrix(index)
                along = complex(matrix.a, matrix.b) * self._pdfium.FPDFText_GetFontSize(self._layer.raw, index)
                turns[round(2 * cmath.phase(along) / cmath.pi) % 4] += 1
        return max(turns, key=turns.__getitem__, default=0)

    def pieces(self) -> Iterator[list[tuple[int, str]]]:
        """pdfium's lines. By character, since its whole text does not keep the numbering by which places are asked."""
        pdfium = self._pdfium
        layer = self._layer.raw
        page = [chr(min(pdfium.FPDFText_GetUnicode(layer, index), 0x10FFFF)) for index in range(self.length)]
        self._put_accents_on_letters(page)
        signs = []
        for index, sign in enumerate(page):
            if not sign:
                continue
            is_break = sign == "\n" or (sign == "\r" and pdfium.FPDFText_IsGenerated(layer, index))
            is_hyphen = sign in _LINE_END_HYPHEN and pdfium.FPDFText_IsHyphen(layer, index)
            if not is_break:
                signs.append((index, "-" if is_hyphen else sign))
            if is_break or is_hyphen:
                yield signs
                signs = []
        yield signs

    def _put_accents_on_letters(self, page: list[str]) -> None:
        """TeX sets an accent as a sign of its own, which pdfium may list some words away, between spaces."""
        for index in [index for index, sign in enumerate(page) if sign in _ACCENTS][:_MOST_ACCENTS]:
            around = range(max(0, index - _ACCENT_REACH), min(index + _ACCENT_REACH, len(page)))
            letters = sorted(
                (n for n in around if page[n].isalpha() and page[n] not in _ACCENTS), key=lambda n: abs(n - index)
            )
            if (host := next((n for n in letters if self._is_over(index, n)), None)) is None:
                continue
            page[host] = page[host].replace("ı", "i") + _ACCENTS[page[index]]
            page[index] = ""
            before = next((n for n in reversed(around) if n < index and page[n].strip()), None)
            after = next((n for n in around if n > index and page[n].strip()), None)
            gap = None if before is None or after is None else self.gap(before, after)
            if before is not None and after is not None and gap is not None and gap < SPACE:
                page[before + 1 : after] = [""] * (after - before - 1)

    def _is_over(self, accent: int, letter: int) -> bool:
        left, right = self.extent(letter)
        if not left <= sum(self.extent(accent)) / 2 <= right:
            return False
        size, baseline = self.setting(letter)
        return abs(self.setting(accent).baseline - baseline) < 0.5 * size

    def setting(self, index: int) -> Setting:
        x = ctypes.c_double()
        y = ctypes.c_double()
        self._pdfium.FPDFText_GetCharOrigin(self._layer.raw, index, x, y)
        matrix = self._matrix(index)
        size = self._pdfium.FPDFText_GetFontSize(self._layer.raw, index) * abs(complex(matrix.c, matrix.d))
        return Setting(abs(size), (complex(x.value, y.value) * self._upright).imag)

    def extent(self, index: int) -> list[float]:
        """Its left and its right."""
        left, bottom, right, top = self._layer.get_charbox(index, loose=True)
        return sorted((corner * self._upright).real for corner in (complex(left, bottom), complex(right, top)))

    def gap(self, before: int, after: int) -> float | None:
        """Between two characters, as a share of their size. None unless they are neighbours on one line."""
        first = self.setting(before)
        second = self.setting(after)
        size = max(first.size, second.size)
        if not abs(first.baseline - second.baseline) < 0.6 * size:
            return None
        gap = (self.extent(after)[0] - self.extent(before)[1]) / size
        return gap if -0.3 < gap < 1 else None
