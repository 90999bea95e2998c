"""The library's side of resolving a text."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from linklens.api.given import Given, unlabelled_name, wrong_type
from linklens.api.head_study import HeadStudy, run_id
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
        """Each mention with its entity's name, and the probability that it is in that entity or starts it.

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
        """Write a corpus that can be corrected and read again, or the table of mentions.

        Args:
            path: It ends in .jsonl or .conll for a corpus, and in .csv or .tex for the table. A file that was
                resolved is refused.

        >>> resolved.save("resolved.jsonl")
        """
        reports.save(self._resolved, checked_output(path, RESOLUTION, self._inputs))


def resolve(
    text: Given,
    model: str | Path | None = None,
    *,
    source: HeadStudy | str | None = None,
    all_mentions: bool = False,
    passage_words: int | None = None,
    dtype: str | None = None,
    device: str | None = None,
) -> Resolution:
    """Group the mentions of an English text into named entities, with the heads and weights of a stored run.

    Args:
        text: A text or a file, a list of texts, or a corpus as in `scan_heads`, whose groups are ignored. A
            dictionary or a frame's row may have just `text`, and `mentions` as [start, end] characters. A text with
            no mentions gets them from spaCy.
        model: A model that has been scanned. By default that of `source`, or SmolLM2-1.7B-Instruct.
        source: The study, or the id of the run, whose heads and weights are used. By default the model's on LitBank,
            or else its largest. For a loaded model, pass its study.
        all_mentions: Also keep the proposed things that are mentioned only once.
        passage_words: As in `scan_heads`. Across passages, only entities of the same name are joined.
        dtype: float32, bfloat16 or float16. By default the run's.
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
        all_mentions=all_mentions,
        passage_words=passage_words,
        dtype=dtype,
        device=device,
    )
    resolved = request.perform()
    return Resolution(resolved, [*corpus_files(request.file), *(run_files(request.source) if request.source else ())])
