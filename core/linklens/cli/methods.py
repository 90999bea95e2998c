"""The option of every study's command that saves its methods paragraph."""

from pathlib import Path
from typing import Annotated

from typer import Option

from linklens.cli.guard import Writes
from linklens.outputs import METHODS
from linklens.reports.methods.paragraph import Methods

MethodsFiles = Annotated[
    list[Path] | None,
    Option("--methods", help="Also save a methods paragraph, as .txt or .tex, or its .bib. Repeatable."),
    Writes(METHODS),
]


def save_methods(paragraph: Methods, files: list[Path]) -> None:
    for path in files:
        paragraph.save(path)
