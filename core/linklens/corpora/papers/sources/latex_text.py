"""From pylatexenc's nodes to prose, with a paper's own commands expanded."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from pylatexenc import latex2text, latexwalker

from linklens.corpora.papers import raised
from linklens.corpora.papers.left_out import LeftOut
from linklens.corpora.papers.sources import latex_syntax as known
from linklens.corpora.papers.sources.latex_syntax import Syntax
from linklens.corpora.papers.sources.prose import Citing, Form, Prose
from linklens.errors import LinklensError

MAX_CHARACTERS = 3_000_000  # of LaTeX, counting each use of an included file or a command
_MOST_NESTED = 20
_COST_OF_A_PARSER = 20  # characters
_FORMULAS = re.compile(r"(?:equation|eqnarray|align|alignat|flalign|gather|multline|displaymath|IEEEeqnarray|dmath)\*?")
_TABLES = re.compile(r"(?:tabular[xy]?|longtable|deluxetable|tabu|tblr|algorithmic)\*?")
_FLOATS = re.compile(r"(?:sideways|wrap)?(?:figure|table|algorithm)\*?")
_SPACES = {"\\", " ", "\n", ",", ";", ":", "quad", "qquad", "newline", "newblock", "hfill", "cr"}
_SYMBOLS = {"percent": "%", "etal": "et al.", "sim": "~", "textasciitilde": "~", "slash": "/"}
_SYMBOLS |= dict.fromkeys(("and", "And", "AND"), ", ")
_WORKED_OUT = re.compile(r"""\W|[cHkbdruv]|(?:nice)?frac|sqrt""")  # accents and fractions
_POWER = re.compile(r"\^\s*(?:\{([-\d,\s]+)\}|(\d))")

Node = Any


@cache
def _converter() -> latex2text.LatexNodes2Text:
    return latex2text.LatexNodes2Text()


def inside(node: Node) -> list[Node]:
    return [] if node is None else node.nodelist if isinstance(node, latexwalker.LatexGroupNode) else [node]


def arguments(node: Node) -> list[Node]:
    return list(node.nodeargd.argnlist) if node.nodeargd else []


def source_of(argument: Node) -> str:
    return "".join(node.latex_verbatim() for node in inside(argument))


def _is_a_stray_dollar(node: Node) -> bool:
    """No formula goes on past its paragraph."""
    return isinstance(node, latexwalker.LatexMathNode) and bool(re.search(r"\n\s*\n", node.latex_verbatim()))


def _form(command: str) -> Form:
    if re.search("(?i)author|name", command):
        return "names"
    if re.search("(?i)year|short", command):
        return "year"
    return "in the sentence" if re.fullmatch("(?i)cite(?:t|alt|a|poss)|(?:text|new)cites?", command) else "in brackets"


class LatexText:
    """What concerns a whole document, such as its files and its title, is left to a subclass."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.syntax = Syntax()
        self.prose = Prose()
        self.file = ""
        self.line: int | None = None
        self.has_ended = False
        self.unprinted: list[str] = []  # source that was passed over on purpose
        self._lines_of: Callable[[int], int] | None = None  # in a file, but not in a command's expansion
        self._nesting = 0
        self._characters = 0
        self._around_formula: Prose | None = None

    def read(self, source: str, file: str | None = None) -> None:
        """One node at a time, so that each is parsed with the definitions that came before it."""
        self._characters += len(source) + _COST_OF_A_PARSER
        if self._characters > MAX_CHARACTERS:
            raise LinklensError(
                f"{self.name}: with its files and commands written out, it is over the limit of {MAX_CHARACTERS:,} "
                f"characters of LaTeX (reached in {file or self.file})."
            )
        if self._nesting >= _MOST_NESTED:  # a command that calls itself
            return
        # pylatexenc ends a command's name at an @.
        source = re.sub(r"\\[A-Za-z@]{2,}", lambda name: name[0].replace("@", "Q"), source)
        walker = latexwalker.LatexWalker(source, latex_context=self.syntax, tolerant_parsing=True)
        outer = (self.file, self.line, self._lines_of)
        self.file = file or self.file
        self._lines_of = (lambda at: walker.pos_to_lineno_colno(at)[0]) if file else None
        self._nesting += 1
        at = 0
        while at < len(source) and not self.has_ended:
            nodes, start, length = walker.get_latex_nodes(at, read_max_nodes=1)
            stray = next(filter(_is_a_stray_dollar, nodes), None)
            self.walk(node for node in nodes if node is not stray)
            at = stray.pos + 1 if stray else max(at + 1, start + length)
        self.unprinted.append(source[at:])
        self._nesting -= 1
        self.file, self.line, self._lines_of = outer

    @contextmanager
    def apart(self) -> Iterator[Prose]:
        outer = self.prose
        self.prose = Prose()
        try:
            yield self.prose
        finally:
            self.prose = outer

    def prose_of(self, nodes: Iterable[Node]) -> Prose:
        with self.apart() as prose:
            self.walk(nodes)
        return prose

    def as_text(self, source: str) -> str:
        if not re.search(r"[\\{}$~`'-]", source):
            return " ".join(source.split())
        with self.apart() as prose:
            self.read(re.sub(r"(?<!\\)([%&])", r"\\\1", source))
        return prose.words

    def walk(self, nodes: Iterable[Node]) -> None:
        for node in filter(None, nodes):
            if self._lines_of:
                self.line = self._lines_of(node.pos)
            match node:
                case latexwalker.LatexCharsNode():
                    self._words(node.chars)
                case latexwalker.LatexCommentNode():
                    self._words("\n\n" if node.comment_post_space.count("\n") > 1 else "")
                case latexwalker.LatexGroupNode():
                    self.walk(node.nodelist)
                case latexwalker.LatexSpecialsNode():
                    self.prose.add(" " if node.specials_chars in "&~" else _converter().nodelist_to_text([node]))
                case latexwalker.LatexMathNode():
                    self._mathematics(node)
                case latexwalker.LatexEnvironmentNode():
                    self.environment(node.environmentname, node)
                case _ if (name := self.syntax.meaning_of(node.macroname)) in self.syntax.definitions:
                    self._expand(self.syntax.definitions[name], node)
                case _:
                    self.command(self.syntax.meaning_of(node.macroname), node)

    def _words(self, text: str) -> None:
        first, *others = re.split(r"\n\s*\n", text.replace("`", "‘"))
        self.prose.add(first)
        for paragraph in others:
            self.prose.end_paragraph()
            self.prose.add(paragraph)

    def _mathematics(self, node: Node) -> None:
        source = "".join(one.latex_verbatim() for one in node.nodelist if one)
        if _is_a_stray_dollar(node) or "\\cite" in source:
            self.walk(node.nodelist)
        elif node.displaytype == "inline":
            source = _POWER.sub(lambda power: "{}" + raised.raised(power[1] or power[2]), source)
            self.read(re.sub(r"(?<!\\)[_^]", "{}", source))
        else:
            self.prose.set_aside("formula", self.prose_of(node.nodelist))

    def _expand(self, definition: known.Definition, node: Node) -> None:
        given = [definition.default or "" if one is None else source_of(one) for one in arguments(node)]
        self.unprinted += [one for number, one in enumerate(given, start=1) if f"#{number}" not in definition.body]
        body = re.sub(r"#([1-9])", lambda number: "".join(given[int(number[1]) - 1 :][:1]), definition.body)
        # Physicists shorten \begin{equation} to \be, which the parser cannot pair with its end.
        half = re.fullmatch(r"\s*\\(begin|end)\s*\{([^{}]*)\}\s*", body)
        if half and half[1] == "begin" and _FORMULAS.fullmatch(half[2]) and not self._around_formula:
            self._around_formula = self.prose
            self.prose = Prose()
        elif half and half[1] == "end":
            self.end_formula()
        elif not half:
            self.read(body)
        if not given:
            self._words(node.macro_post_space)

    def end_formula(self) -> None:
        if self._around_formula:
            self._around_formula.set_aside("formula", self.prose)
            self.prose = self._around_formula
            self._around_formula = None

    def heading(self, nodes: Iterable[Node]) -> None:
        self.end_formula()
        self.prose.end_paragraph()
        self.walk(nodes)
        self.prose.end_paragraph(is_heading=True)

    def command(self, name: str, node: Node) -> None:
        given = arguments(node)
        last = inside(given[-1]) if given else []
        if known.CITE.fullmatch(name):
            if keys := tuple(filter(None, (key.strip().lstrip("*") for key in node.nodeargd.text.split(",")))):
                self.prose.add(Citing(keys, None, _form(name), self.file, self.line))
            self.unprinted.append(node.latex_verbatim())
        elif isinstance(node.nodeargd, known.Verbatim):
            self._verbatim(name, node.nodeargd.text)
        elif name in known.HEADINGS:
            self.heading(last)
        elif name in known.RUN_IN_HEADINGS or name in ("par", "item"):
            self.prose.end_paragraph()
            self.prose.set_aside("heading", self.prose_of(last))
        elif name in known.CITED_QUOTES or name in known.QUOTES:
            self._quotation(last, given[1:-1])
        elif name in known.NOTES:
            self.prose.add_note(self.prose_of(last))
        elif name in known.PARAGRAPHS:
            self.prose.add_after_this_paragraph(self.prose_of(last))
        elif name in known.CROSS_REFERENCES:
            self.prose.add("#")
        elif name in known.QUANTITIES:
            self.prose.add(" ".join(self.prose_of(inside(one)).words for one in given[1:]))
        elif name in ("textsuperscript", "enquote"):
            self._marked(name, last)
        elif name in _SPACES or name in _SYMBOLS:
            self.prose.add(_SYMBOLS.get(name, " ") + node.macro_post_space)
        elif name in ("replaced", "texorpdfstring") and len(given) > 1:
            self.walk(inside(given[-2]))
            self.unprinted.append(source_of(given[-1]))
        elif given and not _WORKED_OUT.fullmatch(name):
            self.walk(last)
        else:
            self._symbol(name, node)

    def _verbatim(self, name: str, text: str) -> None:
        if name in ("href", "Eprint"):
            self.read(text)
        elif name in ("url", "doi", "nolinkurl", "path", "verb", "lstinline"):
            self.prose.add(f"doi:{text}" if name == "doi" else text)
        else:
            self.unprinted.append(text)
            self.prose.add(" " * name.endswith(("space", "break", "rule")))

    def _quotation(self, nodes: list[Node], options: list[Node]) -> None:
        """With four options, the third is a key. With fewer, the first says where it is from."""
        with self.prose.quoting():
            self.walk(nodes)
        if len(options) == 4:
            keys = tuple(filter(None, map(str.strip, source_of(options[2]).split(","))))
            self.prose.add(Citing(keys, None, "in brackets", self.file, self.line))
            self.unprinted += map(source_of, options)
        elif options:
            self.prose.add(" ")
            self.walk(inside(options[0]))

    def _marked(self, name: str, nodes: list[Node]) -> None:
        if name == "enquote":
            self._quotation(nodes, [])
        elif (prose := self.prose_of(nodes)).citings:
            self.prose.add_note(prose)
        else:
            self.prose.add(raised.raised(prose.words))

    def _symbol(self, name: str, node: Node) -> None:
        node.macroname = name
        try:
            text = _converter().nodelist_to_text([node])
        except (TypeError, IndexError, KeyError, AttributeError):  # it lacks an argument
            text = ""
        # A letter such as \ss swallows the space after it, in the middle of a word.
        self._words(text + ("" if text.isalpha() and len(name) < 3 else node.macro_post_space))

    def environment(self, name: str, node: Node) -> None:
        if name.rstrip("*") in known.UNREAD_ENVIRONMENTS:
            self.unprinted.append(node.nodeargd.text)
            if name not in ("comment", "CCSXML"):
                self.prose.left_out.append(LeftOut("picture or listing", " ".join(node.nodeargd.text.split())[:200]))
        elif _FORMULAS.fullmatch(name):
            self.prose.set_aside("formula", self.prose_of(node.nodelist))
        elif _TABLES.fullmatch(name):
            for row in split_at("\\", node.nodelist):
                self.prose.set_aside("table row", self.prose_of(row))
        elif _FLOATS.fullmatch(name):
            self.prose.add_after_this_paragraph(self.prose_of(node.nodelist))
        elif name in known.QUOTE_ENVIRONMENTS:
            self._quotation(node.nodelist, arguments(node))
        else:
            self.prose.end_paragraph()
            if name == "abstract":
                self.prose.add("Abstract")
                self.prose.end_paragraph(is_heading=True)
            self.walk([*arguments(node), *node.nodelist])
            self.prose.end_paragraph()


def split_at(command: str, nodes: Iterable[Node]) -> list[list[Node]]:
    """Each part but the first starts with that command."""
    parts: list[list[Node]] = [[]]
    for node in nodes:
        if getattr(node, "macroname", None) == command:
            parts.append([])
        parts[-1].append(node)
    return parts
