"""Markdown, with pandoc's citation keys or with a reference list that is typed out."""

import posixpath
import re
from collections.abc import Sequence
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from linklens.corpora.papers import raised
from linklens.corpora.papers.left_out import LeftOut
from linklens.corpora.papers.reading import Reading
from linklens.corpora.papers.sources import records
from linklens.corpora.papers.sources.latex_text import LatexText
from linklens.corpora.papers.sources.project import Project
from linklens.corpora.papers.sources.prose import Citing, Form, Prose
from linklens.errors import LinklensError, first_line

_KEY = re.compile(r"(?<![\w@\\/])@(?:\{([^{}\s]+)\}|(\w+(?:[:.#$%&+?<>~/-]\w+)*))")
_RAW_LATEX = re.compile(r"\\(?:paren|text|auto)?cite[pt]?(?:\[[^\]]*\]){0,2}\{([^{}]+)\}")
_CITATION = re.compile(rf"\[[^\[\]]{{0,2000}}\](?![(\[])|{_KEY.pattern}|{_RAW_LATEX.pattern}")
_CROSS_REFERENCE = re.compile(r"(?i)(?:fig|tbl|sec|eq|lst|thm)[:-]")
_INCLUDE = re.compile(r"\{\{<\s*include\s+(\S+)\s*>\}\}")  # Quarto's
_CHILD = re.compile(r"\bchild\s*=\s*(c\([^()]*\)|[^,}]+)")  # R Markdown's
_DIVISION = re.compile(r"(?m)^:{3,}.*$")  # pandoc's fence around a callout, for one
_POWER = re.compile(r"\^([\d,–-]+)\^")


def _keys(text: str) -> tuple[str, ...]:
    if raw := _RAW_LATEX.fullmatch(text):
        return tuple(filter(None, map(str.strip, raw[1].split(","))))
    return tuple(key for found in _KEY.finditer(text) if not _CROSS_REFERENCE.match(key := found[1] or found[2]))


def _citation_rule(state: StateInline, silent: bool) -> bool:
    found = _CITATION.match(state.src, state.pos, state.posMax)
    if silent or not (found and _keys(found[0])):  # it is silent while a link's text is looked through
        return False
    state.push("citation", "", 0).content = found[0]
    state.pos = found.end()
    return True


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code")
    parser.use(front_matter_plugin).use(footnote_plugin).use(dollarmath_plugin, allow_space=False, allow_digits=False)
    parser.inline.ruler.before("escape", "citation", _citation_rule)
    return parser


def read(project: Project, main: str, text: str) -> Reading:
    document = _Document(project)
    prose = Prose()
    document.read(text, main, prose)
    settings = document.settings
    found, lacks = _bibliography(project, main, settings) if prose.citings or "nocite" in settings else ({}, "")
    reading = Reading(
        title=_names(settings.get("title")), authors=_names(settings.get("author") or settings.get("authors"))
    )
    if not found and prose.citings:
        reading.lacks = f"{lacks or 'It cites keys, but names no bibliography'}. Give that file too."
        prose = Prose()  # they may be no keys at all, but people's handles
        _Document(project, cites=False).read(text, main, prose)
    nocite = _names(settings.get("nocite"))
    records.complete(reading, prose, found, [*_keys(nocite), *[records.EVERYTHING] * ("@*" in nocite)])
    return reading


def _names(value: object) -> str:
    items = value if isinstance(value, list) else [value]
    named = (item.get("name") if isinstance(item, dict) else item for item in items)
    return ", ".join(" ".join(name.split()) for name in named if isinstance(name, str))


def _bibliography(project: Project, main: str, settings: dict[str, Any]) -> tuple[records.Records, str]:
    """The records, and what is missing. A file that names none may be given its neighbours on pandoc's command line."""
    folders = [posixpath.dirname(main), ""]
    named = settings.get("bibliography") or []
    wanted = [one for one in (named if isinstance(named, list) else [named]) if isinstance(one, str)]
    found = records.from_csl(settings.get("references"))
    names = [project.find(one, folders) for one in wanted]
    unread = [one for one, name in zip(wanted, names, strict=True) if not name]
    lacks = [project.note_unread(one, folders, ("",), main) for one in unread]
    if not (wanted or found):
        names = [name for name in project.names() if name.endswith(".bib")]
    for name in filter(None, names):
        text = project.text(name)
        is_csl = name.endswith((".json", ".yaml", ".yml"))
        found |= records.from_csl_file(text, name) if is_csl else records.from_bibtex(text, LatexText(name).as_text)
    return found, "".join(lacks[:1])


class _Document:
    def __init__(self, project: Project, *, cites: bool = True) -> None:
        self._project = project
        self._cites = cites
        self._open: list[str] = []
        self._notes: dict[int, Sequence[SyntaxTreeNode]] = {}
        self._line = 1
        self._is_raised = False
        self.settings: dict[str, Any] = {}

    def read(self, text: str, name: str, prose: Prose) -> None:
        tree = SyntaxTreeNode(_parser().parse(_DIVISION.sub("", text)))
        outer = self._notes
        self._notes = {node.meta["id"]: node.children for node in tree.walk() if node.type == "footnote"}
        self._open.append(name)
        self._blocks(tree.children, prose)
        self._open.pop()
        self._notes = outer

    def _blocks(self, nodes: Sequence[SyntaxTreeNode], prose: Prose, opening: str = "") -> None:
        for node in nodes:
            if node.map:
                self._line = node.map[0] + 1
            if node.type == "front_matter":
                self._abstract(self._read_settings(node.content), node.content, prose)
            elif node.type in ("paragraph", "heading", "tr"):
                self._paragraph(node, prose, opening)
                opening = ""
            elif node.type == "ordered_list":
                for number, item in enumerate(node.children, start=int(node.attrs.get("start", 1))):
                    self._blocks(item.children, prose, f"{number}. ")
            elif node.type == "fence" and (child := _CHILD.search(node.info)):
                for wanted in re.findall(r"""["']([^"']+)["']""", child[1]):
                    self._include(wanted, prose)
            elif node.type in ("fence", "math_block", "math_block_label"):
                prose.left_out.append(
                    LeftOut("picture or listing" if node.type == "fence" else "formula", node.content)
                )
            elif node.type == "html_block":
                uncommented = re.sub(r"(?s)<!--.*?(?:-->|$)|<[^<>]*>", " ", node.content)
                self._paragraph(SyntaxTreeNode(_parser().parseInline(uncommented)), prose, "")
            elif node.type != "footnote_block":
                self._blocks(node.children, prose)

    def _read_settings(self, text: str) -> dict[str, Any]:
        try:
            settings = records.load_yaml(text)
        except yaml.YAMLError as error:
            cause = first_line(error)
            raise LinklensError(f"{self._project.name}: the YAML at its top is not valid ({cause}).") from error
        own = settings if isinstance(settings, dict) else {}
        self.settings = own | self.settings
        return own

    def _abstract(self, settings: dict[str, Any], source: str, prose: Prose) -> None:
        if isinstance(abstract := settings.get("abstract"), str):
            prose.add("Abstract")
            prose.end_paragraph(is_heading=True)
            # The empty lines keep the numbers of the others.
            before = source[: max(source.find(abstract.strip()[:20]), 0)].count("\n") + 1
            self._blocks(SyntaxTreeNode(_parser().parse("\n" * before + abstract)).children, prose)

    def _paragraph(self, node: SyntaxTreeNode, prose: Prose, opening: str) -> None:
        source = node.children[0].content if node.children and node.children[0].type == "inline" else ""
        if _INCLUDE.fullmatch(source.split("\n")[0]):
            for wanted in _INCLUDE.findall(source):
                self._include(wanted, prose)
            return
        prose.new_line(self._open[-1], self._line)
        prose.add(opening)
        is_a_callout = source.startswith(("[!", "**"))
        with prose.quoting(node.parent is not None and node.parent.type == "blockquote" and not is_a_callout):
            self._inline(node.children, prose)
        prose.end_paragraph(is_heading=node.type == "heading")

    def _include(self, wanted: str, prose: Prose) -> None:
        folders = [posixpath.dirname(self._open[0]), ""]
        if not (name := self._project.find(wanted, folders)):
            self._project.note_unread(wanted, folders, ("",), f"line {self._line} of {self._open[-1]}")
        elif name not in self._project.used:
            self.read(self._project.text(name), name, prose)

    def _inline(self, nodes: Sequence[SyntaxTreeNode], prose: Prose) -> None:
        for node in nodes:
            if node.type in ("text", "code_inline", "math_inline") or (node.type == "citation" and not self._cites):
                text = _POWER.sub(lambda power: raised.raised(power[1]), re.sub(r"\{[#.-][^{}]*\}$", "", node.content))
                text = text.replace("\\%", "%")
                prose.add(raised.raised(text) if self._is_raised else text)
            elif node.type == "citation":
                form: Form = "in the sentence" if node.content[0] == "@" else "in brackets"
                form = "year" if node.content.startswith("[-@") else form
                prose.add(Citing(_keys(node.content), None, form, self._open[-1], self._line))
                self._line += node.content.count("\n")
            elif node.type in ("softbreak", "hardbreak"):
                self._line += 1
                prose.new_line(self._open[-1], self._line)
            elif node.type == "html_inline":
                self._is_raised = node.content == "<sup>"
                self._line += node.content.count("\n")
            elif node.type == "footnote_ref":
                line = self._line
                note = Prose()
                self._blocks(self._notes.pop(node.meta["id"], ()), note)
                prose.add_note(note)
                self._line = line
            elif node.type != "s":  # struck out
                self._inline(node.children, prose)
                prose.add(" " * (node.type in ("td", "th")))
