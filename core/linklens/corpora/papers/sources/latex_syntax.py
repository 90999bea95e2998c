"""What pylatexenc needs to know of a paper's commands, and the commands that a paper defines for itself."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

from pylatexenc import latexwalker
from pylatexenc.macrospec import EnvironmentSpec, LatexContextDb, MacroSpec, ParsedMacroArgs


def _by_name(specs: dict[str, str]) -> dict[str, str]:
    return {name: arguments for arguments, names in specs.items() for name in names.split()}


# Each command's arguments, as pylatexenc writes them: a star, an optional one, a required one.
HEADINGS = _by_name({"*[{": "part chapter section subsection subsubsection", "{": "bmhead"})
RUN_IN_HEADINGS = _by_name({"*[{": "paragraph subparagraph"})
FRONT = _by_name({"*[{": "title Title icmltitle author Author", "{": "name", "{{": "icmlauthor"})
NOTES = _by_name({"[{": "footnote footnotetext endnote sidenote"})
PARAGRAPHS = _by_name({"*[{": "caption subcaption", "*{[{": "captionof", "{": "abstract"})
INCLUDES = _by_name({"{": "include subfile", "*{{": "import subimport inputfrom", "{{{": "InputIfFileExists"})
LISTS = _by_name({"{": "bibliography nocite", "[{": "addbibresource bibitem usepackage"})
CROSS_REFERENCES = _by_name({"*{": "ref eqref pageref autoref cref Cref vref nameref"})
# Their last argument is text.
WRAPPERS = _by_name(
    {
        "{": "natexlab bibnamefont bibfnamefont citenamefont enquote hl uline textsuperscript",
        "[{": "added hyperref num makecell",
        "{{": "bibfield bibinfo hrefQnoop scalebox foreignlanguage",
        "[{{": "rotatebox parbox",
        "*{{{": "multicolumn resizebox",
        "[{[{[{": "multirow",
        "{[[{": "raisebox",
    }
)
# csquotes': the last argument is the quotation. Before it, the first kind has its key, and the second may have a \cite.
CITED_QUOTES = _by_name({"*[[{[{": "textcquote blockcquote"})
QUOTES = _by_name({"*[[{": "textquote blockquote"})
QUANTITIES = _by_name({"[{{": "SI qty", "[{{{": "SIrange qtyrange"})
DROPPED = _by_name(
    {
        "*[{": "label index thanks Thanks todo marginpar includegraphics includepdf lstinputlisting vspace hspace date "
        "affiliation affil address institute email orcid orcidID keywords pacs deleted sout st bibliographystyle "
        "BibitemShut pagestyle thispagestyle color phantom hphantom vphantom cline cmidrule rowcolor cellcolor "
        "arrayrulecolor inst "
        "hypersetup graphicspath captionsetup lstset tikzset titlerunning authorrunning shorttitle documentclass "
        "linespread selectlanguage setcitestyle hyphenation ccsdesc urlstyle fnref corref thanksref setstretch",
        "[{{": "lstdefinelanguage lstdefinestyle setlength addtolength setcounter addtocounter rule markboth fontsize",
        "{{{": "addcontentsline definecolor",
        "": "maketitle today tableofcontents",
        "[": "footnotemark printbibliography toprule midrule bottomrule linebreak pagebreak",
    }
)
CITE = re.compile(
    r"(?i)(?:paren|text|auto|smart|super|foot|footfull|full|new|short|online|up|y|n|mask)?cite"
    r"(?:[pt]|s|al[pt]|author|year(?:par)?|num|n|a|np|yearnp|[pt]alias|poss|name|title|online)?"
)
UNREAD_ENVIRONMENTS = {
    *("verbatim", "Verbatim", "lstlisting", "minted", "alltt", "tikzpicture", "picture", "pspicture", "pgfpicture"),
    *("comment", "CCSXML", "filecontents", "code", "Code", "CodeInput", "CodeOutput", "Sinput", "Soutput"),
}
QUOTE_ENVIRONMENTS = _by_name({"": "quote quotation", "[[": "displayquote", "[[{[": "displaycquote"})
_ENVIRONMENTS = _by_name(
    {
        "{": "thebibliography mcitethebibliography multicols deluxetable deluxetable* subequations",
        "[{": "tabular array longtable subfigure subtable minipage",
        "{[{": "tabular* tabularx tabulary",
        "[{{": "wrapfigure wraptable",
        "[": "algorithm algorithmic sidewaystable sidewaysfigure",
    }
)
_BUILT_IN = HEADINGS | RUN_IN_HEADINGS | FRONT | NOTES | PARAGRAPHS | INCLUDES | LISTS | CROSS_REFERENCES
_BUILT_IN |= CITED_QUOTES | QUOTES | WRAPPERS | QUANTITIES | DROPPED | {"replaced": "[{{"}
_NAME = r"\s*\*?\s*\{?\s*\\(?P<name>[A-Za-z]+|.)\s*\}?"
_NEW_COMMAND = re.compile(rf"{_NAME}\s*(?:\[\s*(?P<count>\d)\s*\])?\s*(?:\[(?P<default>[^\]]*)\])?(?:\s|%.*\n)*")
_DEF = re.compile(rf"{_NAME}(?P<parameters>[^{{}}\n]{{0,60}})\s*")
_LET = re.compile(rf"{_NAME}\s*=?\s*(?P<body>\\[A-Za-z]+|.)")
_NEW_ENVIRONMENT = re.compile(r"\*?\s*\{[^{}]*\}(?:\s*\[[^\]]*\]){0,2}")
_NEW_COMMANDS = ("newcommand", "renewcommand", "providecommand", "DeclareRobustCommand", "DeclareMathOperator")
_OWN_NAMES = ("newcommand", "def")  # by which authors give one of these names, such as \name, a meaning of their own
_BEYOND_US = re.compile(r"\\(?:if|else|csname|expandafter|[A-Za-z]*Q|[egx]?def\b|let\b)")
_LONGEST_GROUP = 20_000  # characters, beyond which a brace is taken to be unclosed
_GROUP_SIGNS = re.compile(r"\\.|%.*|[{}]")
_OPENINGS = {"*": re.compile(r"\*"), "[": re.compile(r" ?\[[^\]]{0,500}\]"), "{": re.compile(r"\s*\{|\\")}
_CONDITIONS = re.compile(r"(?<!\\)%.*|\\(if(?!f\b|thenelse)[a-zA-Z]*|else\b|fi\b)")


class Definition(NamedTuple):
    body: str
    parameters: int = 0
    default: str | None = None  # of the first, which is then optional


class Verbatim(ParsedMacroArgs):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text


class _Unparsed:
    """Takes a command's arguments as they stand, since they need not be balanced LaTeX."""

    def __init__(self, read: Callable[[str, int], tuple[str, int]]) -> None:
        self._read = read

    def parse_args(self, w: Any, pos: int, parsing_state: object = None) -> tuple[Verbatim, int, int]:
        text, end = self._read(w.s, pos)
        return Verbatim(text), pos, end - pos


def group_at(source: str, at: int, signs: re.Pattern[str] = _GROUP_SIGNS) -> tuple[str, int]:
    """What the braces that open here hold, and where they end. Without braces, one command or word."""
    lone = re.compile(r"\s*(\{|[^\s{}%]*)").match(source, at)
    if lone is None or lone[1] != "{":
        return (lone[1], lone.end()) if lone else ("", at)
    depth = 1
    for sign in signs.finditer(source, lone.end(), lone.end() + _LONGEST_GROUP):
        if not (depth := depth + {"{": 1, "}": -1}.get(sign[0], 0)):
            return source[lone.end() : sign.start()], sign.end()
    return "", lone.end()


def _address(source: str, at: int) -> tuple[str, int]:
    return group_at(source, at, re.compile(r"[{}]"))


def _link_text(source: str, at: int) -> tuple[str, int]:
    return group_at(source, _address(source, at)[1])


def _delimited(source: str, at: int) -> tuple[str, int]:
    found = re.compile(r"\*?(?:\[[^\]\n]*\])?(?:\{([^}\n]*)\}|(\S)(.*?)\2)").match(source, at)
    return (found[1] or found[3] or "", found.end()) if found else ("", at)


def _citation(source: str, at: int, *, takes_several: bool) -> tuple[str, int]:
    option = r"\[(?:\{[^{}]*\}|[^\]{}]){0,500}\]|<[^<>]{0,500}>|\([^()]{0,500}\)"
    group = rf"\s*(?:(?:{option})\s*){{0,4}}" + r"\{((?:\{[^{}]*\}|[^{}])*)\}"
    found = re.compile(rf"\*?(?:{group}){'+' * takes_several}").match(source, at)
    keys = ",".join(re.findall(group, found[0])) if found else ""
    return re.sub(r"%.*|\[[^\]]*\]", "", keys), found.end() if found else at


def _switched_off(source: str, at: int) -> tuple[str, int]:
    """From \\iffalse to its \\else or \\fi."""
    if source.find("\\fi", at) < 0:
        return "", at
    depth = 1
    for word in (one for one in _CONDITIONS.finditer(source, at) if one[1]):
        depth += {"fi": -1, "else": 0}.get(word[1], 1)
        if not depth or (depth == 1 and word[1] == "else"):
            return source[at : word.start()], word.end()
    return "", at


def _dropped(arguments: str, source: str, start: int) -> tuple[str, int]:
    at = start
    for kind in arguments:
        if found := _OPENINGS[kind].match(source, at):
            at = group_at(source, at)[1] if kind == "{" else found.end()
    return source[start:at], at


def _new_environment(source: str, at: int) -> tuple[str, int]:
    opening = _NEW_ENVIRONMENT.match(source, at)
    end = group_at(source, group_at(source, opening.end())[1])[1] if opening else at
    return source[at:end], end


def _until_its_end(name: str) -> _Unparsed:
    def read(source: str, at: int) -> tuple[str, int]:
        end = max(at, source.find(f"\\end{{{name}}}", at))
        return source[at:end], end

    return _Unparsed(read)


_UNPARSED = {
    **dict.fromkeys(("url", "doi", "nolinkurl", "path"), _address),
    **dict.fromkeys(("href", "Eprint"), _link_text),
    **dict.fromkeys(("verb", "lstinline"), _delimited),
    **dict.fromkeys(("newenvironment", "renewenvironment"), _new_environment),
    "input": group_at,
    "iffalse": _switched_off,
}


@cache
def _standard() -> LatexContextDb:
    return latexwalker.get_default_latex_context_db()


class Syntax(LatexContextDb):
    """It learns each definition as the parser passes it. The commands that we know keep their meaning."""

    def __init__(self) -> None:
        super().__init__()
        self.definitions: dict[str, Definition] = {}
        self._aliases: dict[str, str] = {}

    def meaning_of(self, name: str) -> str:
        return self._aliases.get(name, name)

    def get_macro_spec(self, macroname: str) -> Any:
        name = self.meaning_of(macroname)
        if name in self.definitions:
            _, count, default = self.definitions[name]
            return MacroSpec(name, "{" * count if default is None else "[" + "{" * (count - 1))
        if name in (*_NEW_COMMANDS, "def", "gdef", "let"):
            return MacroSpec(name, _Unparsed(partial(self._definition, name)))
        if CITE.fullmatch(name):
            several = name.endswith("cites")
            return MacroSpec(name, _Unparsed(lambda source, at: _citation(source, at, takes_several=several)))
        if name in DROPPED:
            return MacroSpec(name, _Unparsed(partial(_dropped, DROPPED[name])))
        if name in _UNPARSED:
            return MacroSpec(name, _Unparsed(_UNPARSED[name]))
        return MacroSpec(name, _BUILT_IN[name]) if name in _BUILT_IN else _standard().get_macro_spec(name)

    def get_environment_spec(self, environmentname: str) -> Any:
        if environmentname.rstrip("*") in UNREAD_ENVIRONMENTS:
            return EnvironmentSpec(environmentname, _until_its_end(environmentname))
        if environmentname in QUOTE_ENVIRONMENTS:
            return EnvironmentSpec(environmentname, QUOTE_ENVIRONMENTS[environmentname])
        if environmentname in _ENVIRONMENTS:
            return EnvironmentSpec(environmentname, _Unparsed(partial(_dropped, _ENVIRONMENTS[environmentname])))
        return _standard().get_environment_spec(environmentname)

    def test_for_specials(self, s: str, pos: int, parsing_state: object = None) -> Any:
        return _standard().test_for_specials(s, pos, parsing_state) if s[pos] in "&~`'-" else None

    def _definition(self, command: str, source: str, at: int) -> tuple[str, int]:
        end = self._define(command, source, at)
        return source[at:end], end

    def _define(self, command: str, source: str, at: int) -> int:
        """Returns where the definition ends."""
        pattern = _NEW_COMMAND if command in _NEW_COMMANDS else _LET if command == "let" else _DEF
        if not (opening := pattern.match(source, at)):
            return at
        given = opening.groupdict()
        body, end = (given["body"], opening.end()) if "body" in given else group_at(source, opening.end())
        name = given["name"]
        parameters = (given.get("parameters") or "").strip()
        count = int(given.get("count") or parameters.count("#"))
        is_ours = name in _UNPARSED or CITE.fullmatch(name) or (name in _BUILT_IN and command not in _OWN_NAMES)
        if is_ours or not re.fullmatch(r"(?:#\d)*", parameters) or _BEYOND_US.search(body):
            return end
        alias = re.fullmatch(r"\s*\\([A-Za-z]+)\s*", body)
        if alias and not count:
            self._aliases[name] = self.meaning_of(alias[1])
        elif command != "providecommand" or name not in self.definitions:
            self._aliases.pop(name, None)
            self.definitions[name] = Definition(body, count, given.get("default"))
        return end
