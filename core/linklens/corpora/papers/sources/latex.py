"""A LaTeX document, with the files that it includes and its bibliography."""

import logging
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from linklens.corpora.papers.left_out import LeftOut
from linklens.corpora.papers.reading import Reading
from linklens.corpora.papers.references.entry import Entry
from linklens.corpora.papers.references.printed import parse
from linklens.corpora.papers.sources import latex_syntax as known
from linklens.corpora.papers.sources import records
from linklens.corpora.papers.sources.latex_text import LatexText, Node, arguments, inside, source_of, split_at
from linklens.corpora.papers.sources.project import Project
from linklens.corpora.papers.sources.prose import Prose

_DOCUMENT = re.compile(r"\\(begin|end)\s*\{document\}")
_PLAIN_WORDS = re.compile(r"(?<= )(?:[a-z]+,? ){5}")
_TEX = (".tex", "")
_DRAWINGS = (".pgf", ".tikz", ".pdf_tex", ".pstex_t", ".eps_tex")
_LARGEST_STYLE_FILE = 20_000  # characters. A journal's is larger than an author's, and defines no words.


def read(project: Project, main: str, text: str) -> Reading:
    logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)
    document = _Document(project, main)
    document.read_main(text)
    reading = Reading(
        title=document.title, authors=", ".join(document.authors).replace(" ,", ","), marks_all_headings=True
    )
    if reading.authors:
        reading.left_out.append(LeftOut("line of authors or addresses", reading.authors))
    found, listed = document.bibliography()
    records.complete(reading, document.prose, found, listed)
    if not document.prose.citings:  # any citations are typed, by the numbers that LaTeX would print
        reading.entries = [replace(entry, label=str(n)) for n, entry in enumerate(reading.entries, start=1)]
    _note_lost_lines(reading, document)
    if not found and document.prose.citings:
        reading.has_exact_citations = True
        reading.lacks = (
            f"{document.lacks or 'It cites keys, but names no bibliography'}. Give its .bib or .bbl file too."
        )
    return reading


def _runs_of_words(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"[a-z]+", text)
    return set(zip(words, words[1:], words[2:], strict=False))


def _note_lost_lines(reading: Reading, document: "_Document") -> None:
    """Only TeX can read all of TeX. So the source's plain words are looked for in what came of it."""
    outcome = [*(line.text for line in reading.lines), *(one.text for one in reading.left_out), reading.title]
    kept = _runs_of_words(" ".join([*outcome, *document.unprinted]))
    lost = [
        f"{file}, line {number}: {line.strip()}"
        for file, source in document.sources.items()
        for number, line in enumerate(re.sub(r"(?<!\\)%.*", "", source).split("\n"), start=1)
        if (plain := _PLAIN_WORDS.search(line)) and not kept & _runs_of_words(plain[0])
    ]
    reading.left_out += [LeftOut("line of LaTeX that was not understood", line) for line in lost]
    if lost:
        first = lost[0].partition(": ")[0]
        reading.warnings.append(f"the LaTeX was not understood at {first}. Lines that are left out: {len(lost):,}.")


class _Document(LatexText):
    def __init__(self, project: Project, main: str) -> None:
        super().__init__(project.name)
        self._project = project
        self._main = main
        self._open: list[str] = []  # the files being read, outermost first
        self._is_in_the_preamble = False
        self._printed: records.Records = {}  # by \bibitem
        self._stored: records.Records = {}  # in .bib files, or in one that the document writes itself
        self._databases: list[tuple[str, str]] = []  # each with where it is named
        self._uncited: list[str] = []
        self.title = ""
        self.authors: list[str] = []
        self.lacks = ""
        self.sources: dict[str, str] = {}  # by file

    @property
    def _folders(self) -> list[str]:
        return [posixpath.dirname(self._main), posixpath.dirname(self.file), ""]

    @property
    def _place(self) -> str:
        return f"line {self.line} of {self.file}"

    def read_main(self, source: str) -> None:
        self._is_in_the_preamble = bool(re.search(r"(?m)^[^%\n]*\\documentclass", source.partition("\\section")[0]))
        self._read_file(self._main, source)
        self.end_formula()

    def _read_file(self, name: str, source: str) -> None:
        self._open.append(name)
        self.sources |= {} if name.endswith(".sty") else {name: source}
        # As commands, so that the document is not one node.
        self.read(_DOCUMENT.sub(r"\\\1ofdocument{}", source), name)
        self._open.pop()
        self.has_ended = False

    def command(self, name: str, node: Node) -> None:
        given = arguments(node)
        if name == "beginofdocument" and self._is_in_the_preamble:
            self._is_in_the_preamble = False
            self.unprinted.append(self.prose.words)
            self.prose = Prose()
        elif name in ("endofdocument", "endinput"):
            self.has_ended = True
        elif name == "input":
            self._include(node.nodeargd.text)
        elif name in known.INCLUDES:
            parts = [source_of(one) for one in given[-2:] if one] if "port" in name else [source_of(given[0])]
            self._include(posixpath.join(*parts), is_optional=name == "InputIfFileExists")
        elif name in known.FRONT and given:
            self._front_matter(name, self.prose_of(inside(given[0] if name == "icmlauthor" else given[-1])).words)
        elif name in known.LISTS and given:
            self._listed(name, [one.strip() for one in source_of(given[-1]).split(",") if one.strip()])
        else:
            super().command(name, node)

    def _front_matter(self, command: str, words: str) -> None:
        if command.lower().endswith("title"):
            self.title = self.title or words
        else:
            self.authors.append(words)

    def _listed(self, command: str, items: list[str]) -> None:
        if command == "nocite":
            self._uncited += items
        elif command == "usepackage":
            for style in filter(None, (self._project.find(item, self._folders, [".sty"]) for item in items)):
                if len(self._project.data(style)) <= _LARGEST_STYLE_FILE and style not in self._project.used:
                    with self.apart():
                        self._read_file(style, self._project.text(style))
        elif command != "bibitem":
            self._databases += [(item, self._place) for item in items]

    def _include(self, wanted: str, *, is_optional: bool = False) -> None:
        wanted = self.as_text(wanted) if "\\" in wanted else wanted
        wanted = f"{posixpath.splitext(posixpath.basename(self._main))[0]}.bbl" if wanted == ".bbl" else wanted
        name = self._project.find(wanted, self._folders, _TEX)
        if wanted.endswith(_DRAWINGS):
            self.prose.left_out.append(LeftOut("picture or listing", wanted))
        elif name in self._open:
            self._project.warnings.append(f"“{wanted}” includes itself, at {self._place}. It is read once.")
        elif name and name.endswith(".bbl"):
            self._read_bbl(name)
        elif name:
            self._read_file(name, self._project.text(name))
        elif not (is_optional or self._is_in_the_preamble):  # where it is mostly one of TeX's own
            self.lacks = self._project.note_unread(wanted, self._folders, _TEX, self._place)

    def environment(self, name: str, node: Node) -> None:
        if name.endswith("thebibliography"):
            for item, *rest in split_at("bibitem", node.nodelist)[1:]:
                key = source_of(arguments(item)[-1]).strip()
                self.unprinted += [one.latex_verbatim() for one in rest]
                words = re.sub(r"\s+([.,])|(?<=\.)\s*\.", r"\1", self.prose_of(rest).words)
                self._printed.setdefault(key.lower(), partial(parse, words, key=key))
        elif name.startswith("filecontents") and (held := re.match(r"[^{]*\{(.*?)\.bib\}", node.nodeargd.text)):
            self.unprinted.append(node.nodeargd.text)
            self._stored |= records.from_bibtex(node.nodeargd.text[held.end() :], self.as_text)
        else:
            super().environment(name, node)

    def _read_bbl(self, name: str) -> None:
        source = self._project.text(name)
        if "\\endentry" in source:
            self._printed |= {key.lower(): partial(self._biblatex_entry, key, part) for key, part in _entries(source)}
        else:
            with self.apart():
                self.read(source, name)

    def _biblatex_entry(self, key: str, source: str) -> Entry:
        fields = {name[1]: known.group_at(source, name.end())[0] for name in re.finditer(r"\\field\{(\w+)\}", source)}
        fields |= dict(re.findall(r"\\verb\{(\w+)\}\s*\\verb (\S+)", source))
        if people := re.search(r"\\name\{(?:author|editor)\}\{\d+\}\{[^{}]*\}", source):
            listed = known.group_at(source, people.end())[0]
            surnames = (known.group_at(listed, one.end())[0] for one in re.finditer(r"\bfamily=", listed))
            fields["author"] = " and ".join("{" + re.sub(r"\\bibnamedelim\w", "", one) + "}" for one in surnames)
        return records.from_bibtex_fields(key, fields, self.as_text)

    def bibliography(self) -> tuple[records.Records, list[str]]:
        """The records, and the keys that are listed whether or not they are cited. A .bbl file may be out of date."""
        self.file = self._main
        found = {wanted: self._project.find(wanted, self._folders, (".bib", "")) for wanted, _ in self._databases}
        stored = self._stored
        for name in filter(None, found.values()):
            stored = records.from_bibtex(self._project.text(name), self.as_text) | stored
        typed = list(self._printed)
        is_complete = bool(found) and all(found.values())
        if not typed and (bbl := self._bbl()):
            self._read_bbl(bbl)
        for wanted, place in self._databases:
            if not (found[wanted] or self._printed or self._stored):
                self.lacks = self._project.note_unread(wanted, self._folders, (".bib", ""), place)
        return self._printed | stored, [*self._uncited, *(typed if is_complete else self._printed)]

    def _bbl(self) -> str | None:
        """The document's own, or else the only one, as Overleaf's output.bbl is."""
        if own := self._project.find(f"{posixpath.splitext(self._main)[0]}.bbl", [""]):
            return own
        others = [name for name in self._project.names() if name.endswith(".bbl")] if self._databases else []
        has_no_document = [name for name in others if not self._project.find(f"{name[:-4]}.tex", [""])]
        return has_no_document[0] if len(has_no_document) == 1 else None


def _entries(bbl: str) -> Iterator[tuple[str, str]]:
    """biblatex writes fields there, and no text."""
    for part in bbl.split("\\endentry"):
        if entry := re.search(r"\\entry\{([^{}]*)\}", part):
            yield entry[1], part[entry.end() :]
