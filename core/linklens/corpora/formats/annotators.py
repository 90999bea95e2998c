"""A project of WebAnno or INCEpTION has a folder for each document, with a file for each of its annotators."""

from collections.abc import Sequence
from pathlib import PurePath

from linklens.errors import LinklensError

_DOCUMENTS = (".txt", ".tsv", ".xmi", ".xml", ".html", ".pdf", ".tcf", ".conll", ".conllu")
_BEFORE_ANY_ANNOTATION = "INITIAL_CAS"
_ADVICE = "Give the TSV files of one annotator, or the folder curation."


def document_of(name: str) -> str | None:
    """The document that this file is one annotator's copy of, as in story.txt/admin.tsv."""
    path = PurePath(name)
    is_a_copy = path.suffix.lower() == ".tsv" and path.parent.suffix.lower() in _DOCUMENTS
    return path.parent.stem if is_a_copy else None


def one_annotators(names: Sequence[str]) -> list[str]:
    """Several copies would count as so many documents, and only the project's owner knows which is meant."""
    if project := next((name for name in names if name.endswith("exportedproject.json")), None):
        raise LinklensError(f"{PurePath(project).parent}: this is an INCEpTION project. {_ADVICE}")
    kept = [name for name in names if not (document_of(name) and PurePath(name).stem == _BEFORE_ANY_ANNOTATION)]
    firsts: dict[PurePath, str] = {}
    for path in (PurePath(name) for name in kept if document_of(name)):
        if (first := firsts.setdefault(path.parent, path.name)) != path.name:
            raise LinklensError(f"{path.parent}: {first} and {path.name} are two annotators' copies of it. {_ADVICE}")
    return kept
