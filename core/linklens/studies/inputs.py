"""The files behind the name of a corpus, so that no output replaces one."""

import os
from collections.abc import Iterator
from pathlib import Path

from linklens.corpora.corpus_files import is_corpus_file
from linklens.corpora.load import PUBLIC, SAMPLES_FOLDER, canonical_corpus
from linklens.corpora.public.download import pinned_files
from linklens.files import files_at
from linklens.outputs import CHART, RUN, TABLE
from linklens.store.runs import get_run

_OF_RESULTS = (*TABLE.suffixes, *CHART.suffixes, *RUN.suffixes)


def corpus_files(corpus: str | Path) -> Iterator[Path]:
    """A table or a page that was saved in a corpus's folder is not among them, since reading leaves it out."""
    name = canonical_corpus(corpus)
    if name in PUBLIC:
        yield from (file.local for file in pinned_files(name))
    elif name == "samples":
        yield from files_at(SAMPLES_FOLDER)
    elif os.path.isdir(name):  # noqa: PTH112
        yield from (one for one in files_at(Path(name)) if one.suffix.lower() not in _OF_RESULTS or is_corpus_file(one))
    else:
        yield Path(name)


def run_files(run_id: str) -> Iterator[Path]:
    """Those that the run was scanned from."""
    yield from corpus_files(get_run(run_id).corpus)
