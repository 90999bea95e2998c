"""One passage's arrows outside the dashboard: in a notebook, as a page, or as a figure for print."""

import html
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlencode

from linklens.corpora.scripts import is_wide
from linklens.errors import LinklensError, require_choice
from linklens.figures import arrows
from linklens.figures.printing import is_for_print, print_figure, width_of
from linklens.figures.view_data import ArrowPrint, ViewData
from linklens.files import write_atomically
from linklens.outputs import ARROWS, checked_output

Stretch = tuple[int, int | None] | None


class ArrowView:
    """It renders in a notebook."""

    def __init__(self, data: ViewData, inputs: Sequence[Path] = ()) -> None:
        self.html = arrows.standalone_html(data)
        self._data = data
        self._inputs = inputs

    def save(
        self,
        path: str | Path,
        *,
        mention: int | None = None,
        slice: str = "all",
        stretch: Stretch = None,
        columns: int = 2,
        caption: bool = True,
    ) -> None:
        """Save a page that stays clickable offline, or a figure, which needs Chrome, Chromium or Edge.

        Args:
            path: An .html, .pdf, .svg or .png file.
            mention: The one that is selected, as `examples` numbers it.
            slice: Only these anaphors' links are drawn.
            stretch: A figure's first and last character offset, end excluded; (0, None) is the whole passage. By
                default the lines that the page opens on.
            columns: A figure's width in print: 1 is 85 mm, and 2 is 175 mm.
            caption: Whether a figure has its source written under it.
        """
        output = checked_output(path, ARROWS, self._inputs)
        width = width_of(columns)
        data = self._opening_on(mention, slice)
        if is_for_print(output):
            data.pop("map", None)
            figure = ArrowPrint(data=data, style=arrows.style(), stretch=self._whole_words(stretch), width=width.arrows)
            print_figure(figure, output, width, caption=caption)
        elif stretch:
            raise LinklensError(f"{output}: a page has the whole passage. A stretch is for a PDF, an SVG or a PNG.")
        else:
            write_atomically(output, arrows.standalone_html(data).encode())

    def _opening_on(self, mention: int | None, slice_name: str) -> ViewData:
        count = len(self._data["mentions"])
        if mention is not None and mention not in range(count):
            raise LinklensError(f"{self._data['id']} has the mentions 0 to {count - 1}, and no {mention!r}.")
        names = dict.fromkeys(["all", *(one.name for one in self._data.get("slices", ()))])
        require_choice(slice_name, names, f"{self._data['id']} has no slice")
        if mention is None and slice_name == "all":
            return self._data.copy()
        chosen = {"slice": slice_name} | ({} if mention is None else {"mention": str(int(mention))})
        return self._data | {"opening": urlencode(chosen)}

    def _whole_words(self, stretch: Stretch) -> tuple[int, int] | None:
        if stretch is None:
            return None
        text = self._data["text"]
        start, end = int(stretch[0]), len(text) if stretch[1] is None else min(int(stretch[1]), len(text))
        if not (0 <= start < end and text[start:end].strip()):
            raise LinklensError(f"The stretch {start}:{end} holds no words of the passage's {len(text):,} characters.")
        while _is_within_a_word(text, start):
            start -= 1
        while _is_within_a_word(text, end):
            end += 1
        return start, end

    def _repr_html_(self) -> str:
        size = "width:100%;height:760px;border:0"
        return f'<iframe srcdoc="{html.escape(self.html)}" style="{size}" title="Arrow view"></iframe>'


def _is_within_a_word(text: str, place: int) -> bool:
    return 0 < place < len(text) and all(sign.isalnum() and not is_wide(sign) for sign in text[place - 1 : place + 1])
