"""Which format a source has, and which file of a folder or an archive is the paper."""

import posixpath
import re

from linklens.corpora.papers.reading import Reading
from linklens.corpora.papers.sources import jats, tei
from linklens.corpora.papers.sources.project import Archive, Project
from linklens.errors import LinklensError

LATEX = (".tex", ".ltx", ".latex")
MARKDOWN = (".md", ".markdown", ".qmd", ".rmd")
BIBLIOGRAPHIES = (".bib", ".bbl", ".json", ".yaml", ".yml")
_DOCUMENT_CLASS = re.compile(
    rb"(?m)^[^%\n]{0,200}?\\document(?:class|style)\s*(?:\[[^\]]*\])?\s*\{(?!standalone|subfiles)"
)
_STARTS_AS_LATEX = re.compile(r"(?m)\A(?:\s*(?:[%\\].*)?\n){0,200}?\s*\\document(?:class|style)\b")
_CITES_KEYS = re.compile(r"\[(?:see |-)?@\w")
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old Word document, or one with a password",
    b"{\\rtf": "Rich Text",
}


def refuse_other_formats(data: bytes, name: str) -> None:
    for opening, what in _OTHER_FORMATS.items():
        if data.startswith(opening):
            raise LinklensError(f"{name}: this is {what}, which is not read. Save it as .docx or PDF.")
    if name.lower().endswith((".bib", ".bbl")):
        raise LinklensError(f"{name}: this is a bibliography, not a paper. Give it with the source that cites it.")


def read_text(project: Project, name: str, text: str) -> Reading | None:
    """None for plain text. The larger libraries are loaded only for a file that needs them."""
    if tei.recognises(text):
        return tei.read(text, project.name)
    if jats.recognises(text):
        return jats.read(text, project.name)
    if name.lower().endswith(LATEX) or _STARTS_AS_LATEX.match(text[:20_000]):
        from linklens.corpora.papers.sources import latex

        return latex.read(project, name, text)
    if name.lower().endswith(MARKDOWN) or _CITES_KEYS.search(text):
        from linklens.corpora.papers.sources import markdown

        return markdown.read(project, name, text)
    return None


def is_word(archive: Archive) -> bool:
    if archive.files.get("mimetype", b"").startswith(b"application/vnd.oasis"):
        raise LinklensError(
            f"{archive.name}: this is an OpenDocument file, which is not read. Save it as .docx or PDF."
        )
    return "[Content_Types].xml" in archive.files and any(name.startswith("word/") for name in archive.files)


def is_a_main_file(name: str, data: bytes) -> bool:
    """Unlike one that another includes."""
    is_latex = name.lower().endswith(LATEX) and _DOCUMENT_CLASS.search(data.replace(b"\0", b"")[:200_000])
    return bool(is_latex) or name.lower().endswith((*MARKDOWN, ".nxml", ".xml", ".docx"))


def main_file(project: Project) -> str:
    """Beside the paper there may be a supplement, a letter or a template. The one that cites most is taken."""
    names = [name for name in project.names() if not re.match(r"(?i)readme|licen[cs]e|[~_]", posixpath.basename(name))]
    sources = {name: project.data(name) for name in names if name.lower().endswith((*LATEX, *MARKDOWN))}
    mains = [name for name, data in sources.items() if is_a_main_file(name, data)]
    mains = [name for name in mains if name.lower().endswith(LATEX)] or mains
    mains = mains or [name for name in names if is_a_main_file(name, b"")] or list(sources)
    if not mains:
        advice = "If these are cited papers, unpack them." if isinstance(project, Archive) else "Name one file."
        raise LinklensError(f"{project.name}: it holds no LaTeX, Markdown, Word or JATS document. {advice}")

    def standing(name: str) -> tuple[bool, bool, int, int]:
        data = re.sub(rb"(?m)^\s*%.*", b"", sources.get(name, b""))
        has_a_list = re.search(rb"bibliography|addbibresource", data)
        is_named_so = posixpath.basename(name).lower().startswith(("main.", "ms.", "paper.", "manuscript."))
        parts = len(re.findall(rb"cite|\[@", data)) + 5 * len(re.findall(rb"\\(?:input|include)\b", data))
        return bool(has_a_list), is_named_so, parts, len(data)

    main, *others = sorted(mains, key=standing, reverse=True)
    if others:
        named = ", ".join(others[:5]) + " and others" * (len(others) > 5)
        project.warnings.append(f"{main} was taken for the paper, and not {named}. To read another, give that file.")
    return main
