"""Reading the cited papers, and giving each entry of the reference list its own."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from linklens.citations.identifying import Identity, Likeness, is_named_after
from linklens.corpora.papers.front_matter import names_in
from linklens.corpora.papers.load import warn_of
from linklens.corpora.papers.paper import Paper
from linklens.errors import LinklensError, log
from linklens.keys import KEY
from linklens.outputs import expanded
from linklens.progress import track
from linklens.store.papers import KeptPaper
from linklens.studies.citations.manuscript.checked import GivenFile
from linklens.studies.citations.manuscript.draft import Draft

NOT_LISTED = "It was not found in the reference list."
BY_THE_USER = "you"
_SHOWN_CHARACTERS = 200
_NAMED_LABELS = 12

Choices = Mapping[int, Path | None]  # by the entry's place


@dataclass(eq=False)
class Given:
    path: Path
    kept: KeptPaper | None = None
    paper: Paper | None = None  # none if it cannot be read
    note: str = ""
    is_a_copy: bool = False
    matched_by: dict[int, str] = field(default_factory=dict)  # for each entry that it is taken for

    def described(self, draft: Draft) -> GivenFile:
        labels = tuple(draft.labels[entry] for entry in self.matched_by)
        if self.paper is None:
            return GivenFile(self.path.name, labels=labels, note=self.note, is_readable=False)
        title = _shortened(self.paper.title or self.paper.texts[0])
        authors = _shortened(names_in(self.paper.authors))
        left_out = () if self.is_a_copy else self.paper.left_out
        return GivenFile(self.path.name, title, authors, labels, self.note, True, self.is_a_copy, left_out)


def _shortened(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS].rpartition(' ')[0]} …"


def choices(assignments: Sequence[str], draft: Draft, files: Sequence[Path]) -> dict[int, Path | None]:
    """From "LABEL=FILE". With no file, the entry is given none."""
    chosen: dict[int, Path | None] = {}
    for assignment in assignments:
        label, is_whole, name = (part.strip() for part in assignment.partition("="))
        if not is_whole:
            raise LinklensError(
                f"--assign takes a reference's label and a file, as in 3=paper.pdf, not {assignment!r}."
            )
        if (entry := _entry_called(label, draft)) is not None:
            chosen[entry] = _file_called(name, files) if name else None
    return chosen


def _entry_called(label: str, draft: Draft) -> int | None:
    """A page names an entry by its id, and a later draft may no longer have it."""
    if re.fullmatch(KEY, label):
        return draft.ids.index(label) if label in draft.ids else None
    labels = [one.casefold() for one in draft.labels]
    if (wanted := label.strip("[]").casefold()) not in labels:
        some = ", ".join(draft.labels[:_NAMED_LABELS]) + ", …" * (len(labels) > _NAMED_LABELS)
        raise LinklensError(f"--assign: no reference has the label {label!r}. The labels are {some}")
    return labels.index(wanted)


def _file_called(name: str, files: Sequence[Path]) -> Path:
    named = [path for path in files if path.name == name]
    if len(named) == 1:
        return named[0]
    if not os.path.isfile(path := expanded(name)):  # noqa: PTH113
        cause = "several papers have that name; give its path" if named else "there is no such file"
        raise LinklensError(f"--assign: {name}: {cause}.")
    return next((one for one in files if one.resolve() == path.resolve()), path)


def read_given(paths: Sequence[Path]) -> list[Given]:
    given = []
    for path in track(paths, "Reading papers", len(paths)):
        try:
            kept = KeptPaper(path)
            given.append(Given(path, kept, paper := kept.read()))
            warn_of(paper, path)
        except LinklensError as error:
            given.append(Given(path, note=f"It cannot be read: {str(error).removeprefix(f'{path}: ')}"))
    return given


def assign(draft: Draft, given: Sequence[Given], chosen: Choices) -> None:
    """The user's choices first, then the surest matches."""
    by_path = {one.path: one for one in given}
    for entry, path in chosen.items():
        if path:
            by_path[path].matched_by[entry] = BY_THE_USER
    _note_copies(given)
    free = [one for one in given if not (one.matched_by or one.is_a_copy)]
    likenesses = {one: list(map(Identity(one.paper).likeness, draft.entries)) for one in free if one.paper}
    taken = {entry: by_path[path] if path else None for entry, path in chosen.items()}
    for one in sorted(likenesses, key=lambda one: max(like[:2] for like in likenesses[one]), reverse=True):
        _take_best(draft, one, likenesses[one], taken, likenesses)
    for one in (one for one in free if one.paper is None):
        named = [n for n, entry in enumerate(draft.entries) if n not in taken and is_named_after(one.path.name, entry)]
        if len(named) == 1:
            one.matched_by[named[0]] = "the file's name"
            taken[named[0]] = one


def _note_copies(given: Sequence[Given]) -> None:
    firsts: dict[str, Given] = {}
    for one in sorted(given, key=lambda one: (not one.matched_by, len(one.path.name))):
        if one.paper and (first := firsts.setdefault(one.paper.key, one)) is not one and not one.matched_by:
            _note_copy(one, first)


def _note_copy(copy: Given, first: Given) -> None:
    copy.is_a_copy = True
    copy.note = f"It is the same paper as {first.path.name}, which is counted once."
    log.warning(f"{copy.path}: {copy.note}")


def _take_best(
    draft: Draft,
    given: Given,
    own: list[Likeness],
    taken: dict[int, Given | None],
    likenesses: Mapping[Given, list[Likeness]],
) -> None:
    best = max(own, key=lambda like: like[:2])
    places = [n for n, like in enumerate(own) if like[:2] == best[:2]]
    labels = " or ".join(draft.labels[n] for n in places[:3])
    is_by_authors = best.basis == "authors alone"
    rivals = [
        other
        for other, theirs in likenesses.items()
        if other is not given
        and not other.matched_by
        and theirs[places[0]][:2] == best[:2] == max(like[:2] for like in theirs)
    ]
    if best.basis is None:
        given.note = NOT_LISTED + (f" It resembles reference {labels}, but has {best.doubt}." if best.doubt else "")
    elif is_by_authors and (len(places) > 1 or rivals):
        given.note = f"Its authors fit reference {labels}, but there is no title to tell which paper is meant."
    elif open_places := [n for n in places if n not in taken]:
        given.matched_by = dict.fromkeys(open_places, best.basis)  # more than one if the list has it twice
        taken |= dict.fromkeys(open_places, given)
    elif (first := taken[places[0]]) and first.matched_by[places[0]] != BY_THE_USER and not is_by_authors:
        _note_copy(given, first)
    else:
        given.note = f"It fits reference {labels}, which has been given {'another paper' if first else 'none'}."
