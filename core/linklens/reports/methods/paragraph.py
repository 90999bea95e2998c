"""A methods paragraph as text, LaTeX and BibTeX, and the sentences that every study's has."""

from collections.abc import Iterable
from pathlib import Path
from textwrap import fill

from linklens.corpora.decoding import read_bytes
from linklens.corpora.public.credits import Credit
from linklens.errors import log
from linklens.files import write_atomically
from linklens.head import Head
from linklens.intervals import DRAWS
from linklens.models import ModelRef
from linklens.outputs import METHODS, checked_output
from linklens.reports import latex, plain
from linklens.reports.table import one_line
from linklens.store.schema import ModelMeta, Provenance

# One or more whole sentences, or the pieces of one with a citation among them.
Sentence = str | tuple[str | Credit, ...]

_SIGNED = f"{METHODS.signature} replaced when it is saved again."
_SIGNED_BIBLIOGRAPHY = f"% {METHODS.signature} added to by each study that is saved here.\n"


class Methods:
    """It has `text`, `latex` and `bibtex`, and prints as its text."""

    TITLE = "Methods paragraph"

    def __init__(self, *sentences: Sentence) -> None:
        self._sentences = [(one,) if isinstance(one, str) else one for one in sentences if one]

    def __repr__(self) -> str:
        return self.text

    @property
    def credits(self) -> list[Credit]:
        cited = (piece for sentence in self._sentences for piece in sentence if isinstance(piece, Credit))
        return list({credit.key: credit for credit in cited}.values())

    @property
    def text(self) -> str:
        def written(piece: str | Credit) -> str:
            return f" ({piece.cited_as})" if isinstance(piece, Credit) else one_line(piece)

        return " ".join("".join(map(written, sentence)) for sentence in self._sentences)

    @property
    def latex(self) -> str:
        def written(piece: str | Credit) -> str:
            return rf"~\citep{{{piece.key}}}" if isinstance(piece, Credit) else latex.escaped(one_line(piece))

        body = "\n".join(_wrapped("".join(map(written, sentence))) for sentence in self._sentences)
        without_natbib = [r"\providecommand{\citep}{\cite}"] if self.credits else []
        return "\n".join([f"% {_SIGNED}", *without_natbib, *latex.definitions_for(body), body, ""])

    @property
    def bibtex(self) -> str:
        """Empty if no public corpus was used."""
        return "\n\n".join(credit.bibtex for credit in self.credits)

    def files(self) -> dict[str, str]:
        """The contents, by suffix. The text has the BibTeX under it."""
        found = {".txt": "\n\n".join(filter(None, [self.text, self.bibtex, _SIGNED])) + "\n", ".tex": self.latex}
        return found | ({".bib": self._added_to(_SIGNED_BIBLIOGRAPHY.encode()).decode()} if self.credits else {})

    def _added_to(self, bibliography: bytes) -> bytes:
        lacking = [one for one in self.credits if f"{{{one.key},".encode() not in bibliography]
        return bibliography + "".join(f"\n{one.bibtex}\n" for one in lacking).encode()

    def save(self, path: str | Path) -> None:
        """Write a .txt or .tex file, or add to a .bib file. One of your own is never touched."""
        output = checked_output(path, METHODS, ())
        if output.suffix.lower() != ".bib":
            write_atomically(output, self.files()[output.suffix.lower()].encode())
            return
        if not self.credits:
            log.warning(f"{output} gets no entry, since this study uses no public corpus.")
        earlier = read_bytes(output) if output.is_file() else b""
        write_atomically(output, self._added_to(earlier or _SIGNED_BIBLIOGRAPHY.encode()))


def _wrapped(text: str) -> str:
    return fill(text, 100, break_long_words=False, break_on_hyphens=False)


def many(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def heads_named(heads: Iterable[Head]) -> str:
    return plain.listed([head.label for head in heads]) or "no head"


def named(model: ModelRef, *details: str, revision_name: str | None = None) -> str:
    if model.is_folder or model.is_in_memory:
        pinned = (
            f"{'a local copy' if model.is_folder else 'a loaded model'}, hash {model.revision.partition('-')[2][:12]}"
        )
    else:
        pinned = (
            f"revision {revision_name}, {model.revision[:12]}" if revision_name else f"revision {model.revision[:12]}"
        )
    unhashed = "with changes that the hash does not cover" * model.is_altered
    return f"{model.public_name} ({'; '.join(filter(None, [pinned, unhashed, *details]))})"


def model_in(model: ModelMeta, dtype: str) -> str:
    shape = f"{many(model.layers, 'layer')} of {many(model.heads, 'head')}"
    return named(model.ref, shape, dtype, revision_name=model.revision_name)


def bootstrap(of: str, units: str, count: int, least: int) -> str:
    if count < least:
        return f"We give no intervals or tests, since there were fewer than {least} {units} to resample."
    return f"The 95% intervals of {of} are percentile intervals from {DRAWS:,} paired bootstrap draws of the {units}."


def _versions(found: list[str]) -> str:
    return found[-1] + f" (in part {plain.listed(found[:-1])})" * (len(found) > 1)


def software(made: Iterable[Provenance]) -> str:
    versions: dict[str, set[str]] = {"linklens": set(), "torch": set(), "transformers": set()}
    for name, version in (field for one in made for field in one):
        if name in versions:
            versions[name].add(str(version))
    titles = {"linklens": "Linklens", "torch": "PyTorch", "transformers": "Transformers"}
    used = [f"{titles[name]} {_versions(sorted(found))}" for name, found in versions.items() if found]
    return f"The results were computed with {plain.listed(used)}."
