"""A run as one zip file, laid out like the cache, and the smaller copy that ships with the project."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from linklens import settings
from linklens.corpora.load import PUBLIC, name_elsewhere
from linklens.errors import DamagedFileError, LinklensError, first_line
from linklens.files import COMPRESSED, UNREADABLE, pack, unpack, write_atomically
from linklens.head import Head
from linklens.keys import KEY
from linklens.store.attachments import AblationShelf, AttachmentShelf, CombinationShelf, KindsShelf, WeightsShelf
from linklens.store.bundles import pack_bundle
from linklens.store.compact import pack_first_choices, rounded
from linklens.store.links import FIRST_CHOICES_SUFFIX, LINKS_SUFFIX, Detail, StoredLinks, pack_links, read_links
from linklens.store.passages import PASSAGES_FILE, read_passages
from linklens.store.runs import SCORES_FILE, SCORES_LAYOUT, Run, get_run, scores_layout
from linklens.store.shelf import SMALLEST

# What goes with a run when it is exported, and is accepted when it is imported.
_ATTACHED: dict[str, type[AttachmentShelf[Any]]] = {
    shelf.kind: shelf for shelf in (CombinationShelf, AblationShelf, KindsShelf, WeightsShelf)
}
_MEMBER = re.compile(
    rf"runs/{KEY}/(scores|passages|({'|'.join(_ATTACHED)})-{KEY})\.npz|links/{KEY}/{KEY}(\.first)?\.npz"
)
_MAX_MEMBER_BYTES = 2_000_000_000


class OtherHeads(StrEnum):
    """What a copy keeps of the heads whose runners-up it leaves out: first choices with such weights, or nothing."""

    COARSE = "coarse"
    ROUNDED = "rounded"
    NONE = "none"


def _links(run: Run, heads: Sequence[Head] | None, others: OtherHeads, *, small: bool) -> Iterator[tuple[str, bytes]]:
    for input_key in dict.fromkeys(run.input_keys):
        copies = list(run.link_store.copies(input_key, Detail.COARSE))
        name = f"links/{run.link_store.key}/{input_key}"
        kept = _with_runners_up(copies, run.heads if heads is None else heads)
        if kept and small:
            meta = kept.meta.model_copy(update={"rounded": True})
            yield name + LINKS_SUFFIX, pack_links(meta, vars(rounded(kept.links)), SMALLEST)
        elif kept:
            yield name + LINKS_SUFFIX, pack_links(kept.meta, vars(kept.links))
        whole = [copy for copy in copies if len(copy.links.heads) == len(run.heads)]
        if whole and others != OtherHeads.NONE and not (kept and len(kept.links.heads) == len(run.heads)):
            yield name + FIRST_CHOICES_SUFFIX, _first_choices(max(whole, key=lambda copy: copy.detail), others)


def _results(run: Run, *, small: bool) -> Iterator[tuple[str, bytes]]:
    """Each is read first, so that a damaged file is named here, and not where the copy is opened."""
    compression = SMALLEST if small else COMPRESSED
    yield f"runs/{run.key}/{SCORES_FILE}", _scores(run, compression)
    if (run.folder / PASSAGES_FILE).is_file():
        yield f"runs/{run.key}/{PASSAGES_FILE}", pack(*unpack(run.folder / PASSAGES_FILE), compression)
    for shelf in (shelf_of(run) for shelf_of in _ATTACHED.values()):
        for result in shelf.all():
            yield shelf.place(result.meta.key), shelf.pack(result, compression)


def _scores(run: Run, compression: int) -> bytes:
    header, arrays = unpack(run.folder / SCORES_FILE)
    if run.completed:
        header, arrays = unpack(scores_layout(run.meta).write(run.meta, run.completed.arrays, zipfile.ZIP_STORED))
    header["corpus"]["name"] = name_elsewhere(run.corpus)
    return pack(header, arrays, compression)


def _with_runners_up(copies: Sequence[StoredLinks], heads: Sequence[Head]) -> StoredLinks | None:
    """As many of these heads as any one copy has."""
    parts = [copy._replace(links=copy.links.keep(heads)) for copy in copies if copy.detail >= Detail.ROUNDED]
    return max((part for part in parts if len(part.links.heads)), key=lambda part: len(part.links.heads), default=None)


def _first_choices(source: StoredLinks, others: OtherHeads) -> bytes:
    # What is first choices already is passed on as it is.
    coarse = others == OtherHeads.COARSE if source.detail >= Detail.ROUNDED else source.detail == Detail.COARSE
    return pack_links(source.meta, pack_first_choices(source.links, coarse=coarse), SMALLEST)


def export_run(
    run: Run, file: BinaryIO, heads: Sequence[Head] | None = None, others: OtherHeads = OtherHeads.COARSE
) -> None:
    """With `heads`, only they keep their runners-up; every head's scores are always included."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in chain(_links(run, heads, others, small=False), _results(run, small=False)):
            archive.writestr(name, data)


def _bundle(run: Run) -> Iterator[tuple[str, bytes]]:
    found = {key: one for key in run.input_keys if (one := run.link_store.find(key, run.heads, Detail.COARSE))}
    if found:
        data = pack_bundle(next(iter(found.values())).meta, {key: one.links for key, one in found.items()})
        yield f"bundles/{run.link_store.key}/{run.key}.npz", data


def ship_run(
    run: Run, root: Path, heads: Sequence[Head] | None, others: OtherHeads, results_only: bool = False
) -> None:
    """With no heads to keep runners-up for, as on thousands of sentences, the first choices go into one bundle."""
    links = _bundle(run) if run.has_conditions or heads == [] else _links(run, heads, others, small=True)
    for name, data in chain(() if results_only else links, _results(run, small=True)):
        write_atomically(root / name, data)


def import_run(file: Path | BinaryIO, name: str) -> Run:
    """Everything is checked before anything is written, and only names of our own pattern are accepted."""
    try:
        with zipfile.ZipFile(file) as archive:
            run, members = _check(archive, name)
            for member in sorted(members, key=lambda member: member.endswith(SCORES_FILE)):
                data = archive.read(member)
                target = settings.cache_dir() / member
                if not (member.startswith("links/") and _is_no_better(data, target)):
                    write_atomically(target, data)
    except UNREADABLE as error:
        raise LinklensError(f"{name} cannot be read as an exported run: {first_line(error)}") from error
    return get_run(run.key)


def _check(archive: zipfile.ZipFile, name: str) -> tuple[Run, list[str]]:
    members = [member for member in archive.infolist() if not member.is_dir()]
    for member in members:
        if not _MEMBER.fullmatch(member.filename) or member.file_size > _MAX_MEMBER_BYTES:
            raise LinklensError(f"{name} is not an exported run: it holds {member.filename!r}.")
    names = [member.filename for member in members]
    described = [member for member in names if member.endswith(SCORES_FILE)]
    if len(described) != 1:
        raise LinklensError(f"{name} is not an exported run: it describes {len(described)} runs, not one.")
    scores = archive.read(described[0])
    meta, arrays, lacks = scores_layout(SCORES_LAYOUT.read(scores, name, header_only=True).meta).read(scores, name)
    run = Run(Path(name, described[0]).parent, meta, lacks)
    run.checked_scores(arrays)
    if run.corpus not in PUBLIC:
        read_passages(archive.read(f"runs/{run.key}/{PASSAGES_FILE}"), run.passage_keys, name)
    suffixes = (LINKS_SUFFIX, FIRST_CHOICES_SUFFIX)
    own_links = {f"links/{run.link_store.key}/{key}{suffix}" for key in run.input_keys for suffix in suffixes}
    for filename in names:
        kind = Path(filename).name.partition("-")[0]
        if filename in own_links:
            read_links(archive.read(filename), f"{name}: {filename}")
        elif not filename.startswith(f"runs/{run.key}/"):
            raise LinklensError(f"{name} holds {filename!r}, which is no part of its run.")
        elif kind in _ATTACHED:
            _ATTACHED[kind](run).parse(archive.read(filename), f"{name}: {filename}")
    return run, names


def _is_no_better(incoming: bytes, existing: Path) -> bool:
    """Of two copies of a passage's links, the one with more heads stays, and then the one with more detail."""
    try:
        new = read_links(incoming)
        old = read_links(existing)
    except DamagedFileError:
        return False
    return (len(new.links.heads), new.detail) <= (len(old.links.heads), old.detail)
