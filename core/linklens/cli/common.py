"""Options and output that the commands share."""

import inspect
import json
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from linklens import settings
from linklens.coreference.links import Head, parse_heads
from linklens.reports.table import Table, title_of
from linklens.store.runs import Run
from linklens.studies.scan import ScanRequest, scan

CORPUS_HELP = "samples, bookcoref, bookcoref-predicted, litbank, a file or a folder."
Json = Annotated[bool, Option("--json", help="Print one JSON value instead of a table.")]
Output = Annotated[Path | None, Option(help="Also save the table, as .csv or .tex.")]
Force = Annotated[bool, Option("--force", help="Compute afresh, whatever is stored or shipped.")]
Corpus = Annotated[str, Option(help=CORPUS_HELP)]
Limit = Annotated[int | None, Option(help="Only the first N passages that the filter keeps.")]
NoFilter = Annotated[bool, Option("--no-filter", help="Keep passages that one entity dominates.")]
Heads = Annotated[str | None, Option("--heads", help="As in 18.3,17.6. Default: the top ones by CoNLL F1.")]
Device = Annotated[str | None, Option(help="cpu, cuda, cuda:1, mps, or spread for several GPUs. Default: the best.")]


def _request(
    model: Annotated[str, Option(help="A Hugging Face id or a folder.")] = settings.DEFAULT_MODEL,
    corpus: Corpus = "samples",
    limit: Limit = None,
    no_filter: NoFilter = False,
    dtype: Annotated[str | None, Option(help="float32, bfloat16 or float16. Default: the fastest safe one.")] = None,
    device: Device = None,
    revision: Annotated[str | None, Option(help="A branch, tag or commit of the model.")] = None,
    shard: Annotated[str | None, Option(help="I/N: every Nth passage, for job arrays.")] = None,
    scheduler: Annotated[str | None, Option(help="The address of a Dask scheduler to scan on.")] = None,
    run: Annotated[str | None, Option(help="The id of a stored run, in place of the model and corpus.")] = None,
    force: Force = False,
) -> ScanRequest:
    return ScanRequest(
        model=model,
        corpus=corpus,
        limit=limit,
        use_filter=not no_filter,
        dtype=dtype,
        device=device,
        revision=revision,
        shard=shard,
        scheduler=scheduler,
        force=force,
        run=run,
    )


def with_scan_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the scan's options, gathered into its first argument."""
    shared = inspect.signature(_request).parameters
    own = list(inspect.signature(command).parameters.values())[1:]

    @wraps(command)
    def wrapper(**options: Any) -> None:
        command(_request(**{name: options.pop(name) for name in shared}), **options)

    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (*own, *shared.values())]
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper


def scan_for_heads(request: ScanRequest, named: str | None) -> tuple[Run, list[Head]]:
    parse_heads(named or "")  # a typing error should not wait for an hour's scan
    run = scan(request)
    return run, parse_heads(named or "", run.shape)


def show(
    value: object, *parts: str | Table, as_json: bool, output: Path | None = None, saved: Table | None = None
) -> None:
    """`value` as JSON, or `parts` for reading. `output` gets `saved`, or else the first table."""
    if output:
        (saved or next(part for part in parts if isinstance(part, Table))).save(output)
    if as_json:
        print(json.dumps(value, allow_nan=False))
        return
    for part in parts:
        text = part if isinstance(part, str) else _aligned(part)
        encoding = sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, "replace").decode(encoding), end="\n\n" if part is not parts[-1] else "\n")


def _aligned(table: Table) -> str:
    from rich.cells import cell_len

    printable = [["".join(c if c.isprintable() else " " for c in cell) for cell in row] for row in table.cells()]
    lines = [[title_of(column) for column in table.columns], *printable]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    numeric = [table.is_numeric(column) for column in table.columns]
    lines.insert(1, ["-" * width for width in widths])

    def pad(cell: str, width: int, right: bool) -> str:
        gap = " " * (width - cell_len(cell))
        return gap + cell if right else cell + gap

    return "\n".join("  ".join(map(pad, line, widths, numeric)).rstrip() for line in lines)
