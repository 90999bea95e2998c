"""The library's side of publishing."""

from collections.abc import Iterable
from pathlib import Path

from linklens.api.head_study import HeadStudy, runs_of
from linklens.publishing.site import Site


def publish(
    studies: HeadStudy | Iterable[HeadStudy],
    output: str | Path,
    *,
    citations: bool = False,
    credit: str | None = None,
    own_pairs: bool = False,
) -> Path:
    """Write a site that opens from disk or any static host, and return its index.html. No model is run.

    It holds the corpus's text, and whatever is stored for each study. A warning names any text of your own.

    Args:
        studies: One study, or several for the reader to choose among. The site opens on the first.
        output: A new or empty folder, or an earlier site to replace.
        citations: Add the citation curves.
        credit: The makers and the licence of your own corpus.
        own_pairs: Include patching on your own prompts.

    >>> linklens.publish(study, "site").name
    'index.html'
    """
    return Site(runs_of(studies), citations, own_pairs, credit).publish(output).start
