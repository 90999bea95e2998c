"""The `linklens` command."""

import logging
import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from linklens.cli import (
    ablation,
    benchmark,
    cache,
    checking,
    citation_heads,
    citations,
    combination,
    comparison,
    corpora,
    export,
    heads,
    locating,
    patching,
    publishing,
    resolving,
    runs,
    server,
    training,
)
from linklens.cli.guard import guard_commands
from linklens.cli.overview import ByPurpose
from linklens.errors import LinklensError, log
from linklens.version import __version__

app = typer.Typer(cls=ByPurpose, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for module in (
    ablation,
    benchmark,
    cache,
    checking,
    citation_heads,
    citations,
    combination,
    comparison,
    corpora,
    export,
    heads,
    locating,
    patching,
    publishing,
    resolving,
    server,
    training,
):
    app.add_typer(module.app)
app.add_typer(runs.app, name="runs")
guard_commands(app)


@app.callback(invoke_without_command=True)
def _start(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    """See how models link text to what it refers to. With no command, opens the dashboard."""
    if version:
        print(f"linklens {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        server.serve()


def main(arguments: Sequence[str] | None = None) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter("warning: %(message)s"))
    log.addHandler(handler)
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    try:
        app(arguments, prog_name="linklens")
    except LinklensError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        log.removeHandler(handler)
