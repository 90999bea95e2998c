"""A run as one zip file, laid out like the cache, and the smaller copy that ships with the project."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from linklens import settings
from linklens.arrays import Floats
from linklens.coreference.links import Head, PassageLinks
from linklens.corpora.load import PUBLIC
from linklens.errors import DamagedFileError, LinklensError, first_line
from linklens.store.files import UNREADABLE, pack, unpack, write_atomically
from linklens.store.links import read_links
from linklens.store.runs import KEY, PASSAGES_FILE, SCORES_FILE, Run, check_meta, check_scores, get_run, read_passages

_MEMBER = re.compile(rf"runs/{KEY}/(scores|passages|(combination|ablation)-{KEY})\.npz|links/{KEY}/{KEY}\.npz")
_MAX_MEMBER_BYTES = 2_000_000_000
# Mantissa bits kept in shipped weights: a link's is good to 1 part in 16,000, a runner-up's to 1 in 64.
_LINK_BITS, _RUNNER_UP_BITS = 13, 5


def _members(run: Run, heads: Sequence[Head] | None, *, rounded: bool) -> Iterator[tuple[str, bytes]]:
    for input_key in dict.fromkeys(run.column("input_key")):
        copies = run.link_store.copies(input_key)
        meta, links = max(copies, key=lambda copy: len(copy[1].heads), default=({}, None))
        if links is None:
            continue
        if heads is not None:
            links = links.take(sorted(row for head in heads for row in links.rows([head]) or []))
        if rounded:
            data = pack(meta | {"rounded": True}, vars(_rounded(links)), zipfile.ZIP_LZMA)
        else:
            data = pack(meta, vars(links))
        yield f"links/{run.link_store.key}/{input_key}.npz", data
    for path in run.attachment_paths("*"):
        data = pack(*unpack(path), zipfile.ZIP_LZMA) if rounded else path.read_bytes()
        yield f"runs/{run.key}/{path.name}", data


def _rounded(links: PassageLinks) -> PassageLinks:
    """Zeros in the low bits compress away."""

    def keep(values: Floats, bits: int) -> Floats:
        mantissa, exponent = np.frexp(values)
        return np.ldexp(np.round(mantissa * 2 ** (bits + 1)), exponent - bits - 1).astype(values.dtype)

    weights = keep(links.weights, _RUNNER_UP_BITS)
    weights[..., 0] = keep(links.weights[..., 0], _LINK_BITS)
    return replace(
        links, weights=np.minimum(weights, weights[..., :1]), mention_share=np.zeros_like(links.mention_share)
    )


def export_run(run: Run, file: BinaryIO, heads: Sequence[Head] | None = None) -> None:
    """With `heads`, only their links are included; every head's scores always are."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in _members(run, heads, rounded=False):
            archive.writestr(name, data)


def ship_run(run: Run, root: Path, heads: Sequence[Head] | None) -> None:
    for name, data in _members(run, heads, rounded=True):
        write_atomically(root / name, data)


def import_run(file: Path | BinaryIO, name: str) -> Run:
    """Everything is checked before anything is written, and only names of our own pattern are accepted."""
    try:
        with zipfile.ZipFile(file) as archive:
            run, members = _check(archive, name)
            for member in sorted(members, key=lambda member: member.endswith(SCORES_FILE)):
                data, target = archive.read(member), settings.cache_dir() / member
                if not (member.startswith("links/") and _has_as_many_heads(target, data)):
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
    meta, arrays = unpack(archive.read(described[0]), name)
    run = Run(Path(name, described[0]).parent, check_meta(meta, name))
    check_scores(run, arrays)
    if run.corpus not in PUBLIC:
        read_passages(run, unpack(archive.read(f"runs/{run.key}/{PASSAGES_FILE}"), name)[0])
    own_links = {f"links/{run.link_store.key}/{key}.npz" for key in run.column("input_key")}
    for filename in names:
        if filename not in own_links and not filename.startswith(f"runs/{run.key}/"):
            raise LinklensError(f"{name} holds {filename!r}, which is no part of its run.")
        (read_links if filename in own_links else unpack)(archive.read(filename), f"{name}: {filename}")
    return run, names


def _has_as_many_heads(existing: Path, incoming: bytes) -> bool:
    try:
        return len(read_links(existing)[1].heads) >= len(read_links(incoming)[1].heads)
    except DamagedFileError:
        return False
