"""In what is made to be shown to others, a name that is a path goes by its last part."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from linklens.corpora.load import BUILT_IN
from linklens.corpora.passage import Passage
from linklens.models import short_name
from linklens.store.runs import Run

# A name such as bc/cctv/00/cctv_0000 is the corpus's own, and says nothing of a machine.
_PATH = re.compile(r"^(~\w*|\.{0,2})/|\\|:~?/")


def public_name(name: str) -> str:
    return short_name(name.rstrip("/\\")) if _PATH.search(name) else name


def _renamed(names: Iterable[str]) -> dict[str, str]:
    """Only those that change. They stay distinct."""
    distinct = dict.fromkeys(names)
    taken = Counter(name for name in distinct if not _PATH.search(name))
    found = {}
    for path in filter(_PATH.search, distinct):
        name = public_name(path)
        taken[name] += 1
        found[path] = f"{name} ({taken[name]})" if taken[name] > 1 else name
    return found


def _renamed_in(run: Run) -> dict[str, str]:
    named = (name for one in run.meta.passages for name in (one.document, one.book, *one.conditions.values()))
    return _renamed([*named, *run.meta.dropped])


def _in_text(text: str, names: Mapping[str, str]) -> str:
    """A note may also name a document that the run did not take."""
    for path in sorted((path for path in names if path in text), key=len, reverse=True):
        text = text.replace(path, names[path])
    return " ".join(map(public_name, text.split(" ")))


def public_notes(run: Run) -> list[str]:
    names = _renamed_in(run)
    return [_in_text(note, names) for note in run.meta.notes]


def without_folders(run: Run, passages: Sequence[Passage]) -> tuple[Run, Sequence[Passage]]:
    if run.corpus in BUILT_IN:
        return run, passages
    names = _renamed_in(run)
    listed = [
        one.model_copy(
            update={
                "id": one.id.replace(one.document, names.get(one.document, one.document), 1),
                "book": names.get(one.book, one.book),
                "document": names.get(one.document, one.document),
                "conditions": {field: names.get(value, value) for field, value in one.conditions.items()},
            }
        )
        for one in run.meta.passages
    ]
    renamed = [replace(one, id=new.id, book=new.book) for one, new in zip(passages, listed, strict=True)]
    return replace(run, meta=run.meta.model_copy(update={"passages": listed, "notes": public_notes(run)})), renamed
