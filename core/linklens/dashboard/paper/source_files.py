"""A manuscript's files that are uploaded one by one, kept as one archive."""

import posixpath
from collections.abc import Mapping
from pathlib import Path

from linklens.corpora.decoding import read_bytes
from linklens.corpora.papers.sources import opening
from linklens.corpora.papers.sources.project import Archive, is_an_archive, packed
from linklens.dashboard import widgets
from linklens.dashboard.work.desk import Picked
from linklens.errors import LinklensError

_SOURCES = (*opening.LATEX, *opening.MARKDOWN, *opening.BIBLIOGRAPHIES, ".sty")
_NAMED = 6


def _is_a_source(name: str) -> bool:
    return name.lower().endswith(_SOURCES)


def files_in(upload: Path | None) -> dict[str, bytes]:
    """Its LaTeX, Markdown and bibliographies."""
    if upload is None or upload.suffix.lower() == ".pdf":
        return {}
    data = read_bytes(upload)
    try:
        archive = Archive(data, upload.name) if is_an_archive(data) else None
    except LinklensError:  # checking it says why
        return {}
    files = {name: archive.files[name] for name in archive.names()} if archive else {upload.name: data}
    return {name: content for name, content in files.items() if _is_a_source(name)}


def _mains(files: Mapping[str, bytes]) -> list[str]:
    return [posixpath.basename(name) for name, data in files.items() if opening.is_a_main_file(name, data)]


def combined(files: Mapping[str, bytes], earlier: Path | None) -> Picked:
    """A new version of some of a source's files goes with the rest of them. Anything else stands alone."""
    if not any(map(_is_a_source, files)):
        if len(files) > 1:
            raise LinklensError("Give one manuscript here. The papers that it cites have a box of their own.")
        return Picked(*next(iter(files.items())))
    before = files_in(earlier)
    is_another = _mains(files) and _mains(before) and not set(_mains(files)) & set(_mains(before))
    places = {posixpath.basename(name): name for name in before}
    if is_another:  # or the next draft under a new name, which needs the same bibliography
        needs_one = not any(name.lower().endswith(opening.BIBLIOGRAPHIES) for name in files)
        places = {base: name for base, name in places.items() if needs_one and name.lower().endswith(".bib")}
    kept = [name for base, name in places.items() if base not in files]
    whole = {name: before[name] for name in kept} | {places.get(name, name): data for name, data in files.items()}
    if kept:
        named = ", ".join(kept[:_NAMED]) + " and others" * (len(kept) > _NAMED)
        widgets.say(f"Kept from the earlier upload: {named}. To start afresh, press Remove first.")
    is_a_draft = len(kept) < len(before)  # and not only a part that was missing
    if len(whole) == 1:
        return Picked(*next(iter(files.items())), is_a_draft)
    is_an_update = earlier is not None and earlier.suffix == ".zip" and not is_another
    stem = earlier.stem if earlier and is_an_update else Path(next(iter(_mains(whole)), "manuscript")).stem
    return Picked(f"{stem}.zip", packed(whole), is_a_draft)
