"""A document that is named by its path goes by the file's name on a site."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PureWindowsPath

from linklens.corpora.passage import Passage
from linklens.store.runs import Run

# A name such as bc/cctv/00/cctv_0000 is the corpus's own, and says nothing of a machine.
_LOCAL_PATH = re.compile(r"[/\\]|~\w*[/\\]|[A-Za-z]:[/\\]|file:|\.\.[/\\]")


def _file_names(names: Iterable[str]) -> dict[str, str]:
    distinct = dict.fromkeys(names)
    taken = Counter(name for name in distinct if not _LOCAL_PATH.match(name))
    found = {}
    for path in filter(_LOCAL_PATH.match, distinct):
        name = PureWindowsPath(path).name  # it takes either slash
        taken[name] += 1
        found[path] = f"{name} ({taken[name]})" if taken[name] > 1 else name
    return found


def without_folders(run: Run, passages: Sequence[Passage]) -> tuple[Run, Sequence[Passage]]:
    meta = run.meta
    names = _file_names([*(name for one in meta.passages for name in (one.document, one.book)), *meta.dropped])
    if not names:
        return run, passages
    any_path = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))
    listed = [
        one.model_copy(
            update={
                "id": one.id.replace(one.document, names.get(one.document, one.document), 1),
                "book": names.get(one.book, one.book),
            }
        )
        for one in meta.passages
    ]
    notes = [any_path.sub(lambda found: names[found[0]], note) for note in meta.notes]
    renamed = [replace(one, id=new.id, book=new.book) for one, new in zip(passages, listed, strict=True)]
    return replace(run, meta=meta.model_copy(update={"passages": listed, "notes": notes})), renamed
