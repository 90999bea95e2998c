"""Text for LaTeX, in which no character is read as a command and none stops pdfLaTeX."""

import re

from tabulate import LATEX_ESCAPE_RULES

_AS_TABULATE_DOES = str.maketrans(LATEX_ESCAPE_RULES)
# What tabulate's escaping leaves, and LaTeX would misread or refuse.
_THE_REST = str.maketrans(
    {"|": r"\textbar{}", "[": "{[}", "*": "{*}", "±": r"$\pm$", "³": r"$^3$", "−": "$-$", "≈": r"$\approx$"}
)
# Letters and marks beyond those that pdfLaTeX sets with its usual fonts.
_NOT_IN_PDFLATEX = re.compile(r"[^\x00-\x7f¡£§©°¿À-ÏÑ-Ýß-ïñ-ýÿĆćČčĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŮůŰűŹ-ž–—‘’“”•…€→]")
_ANY_CHARACTER = [
    "% Some characters need XeLaTeX or LuaLaTeX and a font that has them. pdfLaTeX prints a box for each.",
    r"\providecommand{\anychar}[1]{\ifdefined\Umathchar #1\else\fbox{?}\fi}",
]


def finished(from_tabulate: str) -> str:
    """A character that would stop pdfLaTeX is wrapped in a macro: a box there, and itself in XeTeX or LuaTeX."""
    return _NOT_IN_PDFLATEX.sub(r"\\anychar{\g<0>}", from_tabulate.translate(_THE_REST))


def escaped(text: str) -> str:
    return finished(text.translate(_AS_TABULATE_DOES))


def definitions_for(body: str) -> list[str]:
    """The lines that go before it."""
    return _ANY_CHARACTER if r"\anychar{" in body else []
