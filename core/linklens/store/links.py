"""One file a passage and model, so that a stopped scan resumes and runs share their work."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from linklens import settings
from linklens.coreference.links import Head, PassageLinks
from linklens.errors import DamagedFileError, log
from linklens.store.files import pack, unpack, write_atomically
from linklens.store.keys import digest
from linklens.store.models import ModelRef
from linklens.version import __version__

# Raise this when the scan would give other links for the same input.
SCAN_METHOD = 1


def scan_key(model: ModelRef, dtype: str) -> str:
    return digest("links", SCAN_METHOD, model.revision, dtype)


def read_links(source: Path | bytes, name: str = "") -> tuple[dict[str, Any], PassageLinks]:
    meta, arrays = unpack(source, name)
    try:
        links = PassageLinks(**arrays)
        heads, mentions, _ = links.candidates.shape
        shapes = (links.weights.shape, links.mention_share.shape, links.heads.shape, links.tokens.shape)
        if shapes != (links.candidates.shape, (heads, mentions), (heads, 2), (mentions, 2)):
            raise ValueError("their shapes disagree")
        if links.candidates.dtype.kind != "i" or links.candidates.max(initial=-1) >= mentions:
            raise ValueError("a link points outside its passage")
    except (TypeError, ValueError) as error:
        raise DamagedFileError(f"{name or str(source)} is damaged (its arrays are not links: {error}).") from error
    return meta, links


@dataclass(frozen=True)
class LinkStore:
    key: str

    def folder(self, root: Path | None = None) -> Path:
        return (root or settings.cache_dir()) / "links" / self.key

    def path(self, input_key: str, root: Path | None = None) -> Path:
        return self.folder(root) / f"{input_key}.npz"

    def copies(self, input_key: str, *, own_only: bool = False) -> Iterator[tuple[dict[str, Any], PassageLinks]]:
        for root in [settings.cache_dir()] if own_only else settings.result_roots():
            path = self.path(input_key, root)
            if path.is_file():
                try:
                    yield read_links(path)
                except DamagedFileError as error:
                    log.warning(f"{error} It will be computed again.")

    def load(self, input_key: str, heads: Sequence[Head]) -> PassageLinks | None:
        """Just these heads, in this order. Shipped and imported files may hold only some."""
        return self._first_holding(input_key, heads)[1]

    def is_rounded(self, input_key: str, heads: Sequence[Head]) -> bool:
        """Whether `load` gives these heads from a shipped copy."""
        return bool(self._first_holding(input_key, heads)[0].get("rounded"))

    def _first_holding(self, input_key: str, heads: Sequence[Head]) -> tuple[dict[str, Any], PassageLinks | None]:
        for meta, links in self.copies(input_key):
            if (rows := links.rows(heads)) is not None:
                return meta, links.take(rows)
        return {}, None

    def load_exact(self, input_key: str, heads: int) -> tuple[dict[str, Any], PassageLinks] | None:
        """Every head, as the scan wrote it. Shipped weights are rounded, so scores are never made from them."""
        copies = self.copies(input_key, own_only=True)
        return next((copy for copy in copies if len(copy[1].heads) == heads and not copy[0].get("rounded")), None)

    def is_damaged(self, input_key: str) -> bool:
        try:
            return self.path(input_key).is_file() and not read_links(self.path(input_key))
        except DamagedFileError:
            return True

    def save(self, input_key: str, links: PassageLinks, provenance: Mapping[str, Any]) -> None:
        write_atomically(self.path(input_key), pack({"linklens": __version__, **provenance}, vars(links)))
