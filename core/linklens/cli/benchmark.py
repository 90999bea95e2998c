"""The maintainers' command that times the product."""

from typing import Annotated

from typer import Option, Typer

from linklens import settings
from linklens.cli.output import Json, Output, show

app = Typer()


_PARTS_HELP = (
    "scan, batching, memory, scaling, precision, patching, paths, resolver, book, pages, arrows, edits, locate, "
    "manuscript, publish, growth. Default: all."
)


@app.command(hidden=True)
def benchmark(
    parts: Annotated[str | None, Option(help=_PARTS_HELP)] = None,
    model: str = settings.SMALL_MODEL,
    corpus: str = "bookcoref-predicted",
    passages: Annotated[int, Option(min=1)] = 3,
    dtype: str = "float32",
    device: str = "cpu",
    repeats: Annotated[int, Option(min=1, help="Scans are timed so often, and the median is reported.")] = 3,
    as_json: Json = False,
    output: Output = None,
) -> None:
    """Measure time and memory against their references, side by side."""
    from linklens.benchmark import Setup, run_benchmark

    table = run_benchmark(parts, Setup(model, corpus, passages, dtype, device, repeats))
    show({"source": table.source, "measures": table.rows}, table, table.source, as_json=as_json, output=output)
