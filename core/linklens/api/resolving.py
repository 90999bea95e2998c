"""The library's side of resolving a text."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from linklens.api.given import Given, cast_file, unlabelled_name, wrong_type
from linklens.api.head_study import HeadStudy, run_id
from linklens.figures import cast_view
from linklens.outputs import RESOLUTION, checked_output
from linklens.reports import resolving as reports
from linklens.studies.inputs import corpus_files, run_files
from linklens.studies.resolving.text import Resolved, ResolveRequest

if TYPE_CHECKING:
    import pandas as pd


class Resolution:
    """Texts whose mentions a model has grouped into entities. The methods' examples use this one:

    >>> story = "Hannah gave Marcus the violin. She smiled, and he tuned it."
    >>> resolved = linklens.resolve(story, "HuggingFaceTB/SmolLM2-135M-Instruct")
    """

    def __init__(self, resolved: Resolved, inputs: Sequence[Path] = ()) -> None:
        self._resolved = resolved
        self._inputs = inputs

    def __repr__(self) -> str:
        return f"<{reports.finding(self._resolved)}>"

    def mentions(self) -> pd.DataFrame:
        """Each mention with its entity's name, and the probability that it is in the right one.

        >>> resolved.mentions().columns.tolist()
        ['passage', 'start', 'end', 'entity', 'text', 'name', 'confidence']
        """
        return reports.mention_table(self._resolved).to_frame()

    def entities(self) -> pd.DataFrame:
        """One row an entity, the most mentioned first.

        >>> "Hannah" in resolved.entities().name.tolist()
        True
        """
        return reports.entity_table(self._resolved).to_frame()

    def save(self, path: str | Path) -> None:
        """Write a corpus that can be corrected and read again, the table of mentions, or a page to click through.

        Args:
            path: It ends in .jsonl or .conll for a corpus, in .csv or .tex for the table, and in .html for the page.
                A file that was resolved is refused.

        >>> resolved.save("resolved.jsonl")
        """
        cast_view.save(self._resolved, checked_output(path, RESOLUTION, self._inputs))


def resolve(
    text: Given,
    model: str | Path | None = None,
    *,
    source: HeadStudy | str | None = None,
    cast: str | Path | Mapping[str, Sequence[str]] | None = None,
    all_mentions: bool = False,
    passage_words: int | None = None,
    dtype: str | None = None,
    device: str | None = None,
) -> Resolution:
    """Group the mentions of an English text into named entities, with a model's attention heads.

    Args:
        text: A text or a file, a list of texts, or a corpus as in `scan_heads`, whose groups are ignored. A
            dictionary or a frame's row may have just `text`, and `mentions` as [start, end] characters. A text with
            no mentions gets them from the trained finder.
        model: A model that has been scanned. By default that of `source`, or SmolLM2-1.7B-Instruct.
        source: A study, or the id of a run, whose heads and weights take the place of the shipped resolver. A model
            that has none uses its run on LitBank, or else its largest. For a loaded model, pass its study.
        cast: Each person's name with their aliases, as in `{"Elizabeth": ["Lizzy"]}`, or a file of them.
        all_mentions: Add spaCy's noun phrases, for things other than people, places and vehicles.
        passage_words: The length of the overlapping passages. By default 2,000, in a text of over 4,000 words.
        dtype: float32, bfloat16 or float16. By default that of the scan that the weights were fitted on.
        device: As in `scan_heads`.

    >>> row = {"text": "Ada said that she had won.", "mentions": [[0, 3], [14, 17]]}
    >>> linklens.resolve(row, "HuggingFaceTB/SmolLM2-135M-Instruct").mentions().name.tolist()
    ['Ada', 'Ada']
    """
    if not isinstance(model, str | os.PathLike | None):
        raise wrong_type("The model", model, "an id or a folder (for a loaded one, give its study as source=)")
    request = ResolveRequest(
        file=unlabelled_name(text),
        model=None if model is None else os.fspath(model),
        source=run_id(source),
        cast=cast_file(cast),
        all_mentions=all_mentions,
        passage_words=passage_words,
        dtype=dtype,
        device=device,
    )
    resolved = request.perform()
    of_run = run_files(request.source) if request.source else ()
    return Resolution(resolved, [*corpus_files(request.file), *of_run, *filter(None, [request.cast])])
