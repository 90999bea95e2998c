"""The command that saves a system's links: as clusters, as a page, or as a figure."""

import re
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from linklens.cli.figures import Caption, Columns
from linklens.cli.guard import Writes
from linklens.cli.options import Slice, takes_request
from linklens.errors import LinklensError
from linklens.figures.arrow_file import ArrowView, Stretch
from linklens.figures.arrows import head_view_data
from linklens.files import write_atomically
from linklens.head import parse_head
from linklens.outputs import LINKS
from linklens.reports.links import clusters_as_conll
from linklens.store.runs import get_run
from linklens.studies.heads.systems import Rival, SystemRequest, ensure_rival, ensure_stored
from linklens.studies.texts import passages_of
from linklens.warning import warning_once_each

app = Typer()


def _exported_files(output: Path) -> list[Path]:
    """Clusters have their key beside them."""
    return [output, output.with_suffix(".key.conll")] if output.suffix.lower() == ".conll" else [output]


def _stretch(written: str | None) -> Stretch:
    if written is None:
        return None
    if not (found := re.fullmatch(r"(\d{0,9}):(\d{0,9})", written)):
        raise LinklensError(f"--stretch takes offsets, as in 200:900, or a colon alone for all, not {written!r}.")
    return int(found[1] or 0), int(found[2]) if found[2] else None


@app.command()
@takes_request
def export(
    request: SystemRequest,
    output: Annotated[
        Path,
        Option(help="A .conll file (the key goes beside it), or arrows as .html, .pdf, .svg or .png."),
        Writes(LINKS, _exported_files),
    ],
    passage: Annotated[str | None, Option(help="The passage for arrows. Default: the first.")] = None,
    versus: Annotated[str | None, Option(help="For arrows: a second head, with the disagreements marked.")] = None,
    versus_run: Annotated[str | None, Option(help="The id of the run that the second head belongs to.")] = None,
    mention: Annotated[int | None, Option(help="For arrows: the mention to select, as `examples` numbers it.")] = None,
    slice_name: Slice = "all",
    stretch: Annotated[
        str | None,
        Option(help="For print: the text's START:END in characters. Default: the lines that a page opens on."),
    ] = None,
    columns: Columns = 2,
    caption: Caption = True,
) -> None:
    """Save clusters for the reference scorer, or one passage's arrows as a figure or a page that works offline."""
    is_drawn = output.suffix.lower() != ".conll"
    if not is_drawn and (versus or versus_run):
        raise LinklensError(f"{output}: a second head is drawn, so the name must end in .html, .pdf, .svg or .png.")
    if not is_drawn and (mention is not None or slice_name != "all" or stretch):
        raise LinklensError(f"{output}: --mention, --slice and --stretch are for arrows, not for clusters.")
    if versus:
        parse_head(versus)
    printed = _stretch(stretch)
    other = get_run(versus_run) if versus_run else None
    run, chosen = request.perform()
    passages = passages_of(run, download=True)
    passages = [passages[run.passage_index(passage)]] if passage or is_drawn else passages
    rival: Rival | None = None
    if versus or other:
        other = other or run
        rival = other, parse_head(versus, other.shape) if versus else other.ranked_heads[0]
        ensure_rival(rival, passages[0], request.scan.device)
    ensure_stored(run, chosen, passages, request.scan.device)
    if is_drawn:
        view = ArrowView(head_view_data(run, passages[0], chosen, rival))
        view.save(output, mention=mention, slice=slice_name, stretch=printed, columns=columns, caption=caption)
    else:
        with warning_once_each():
            texts = [clusters_as_conll(run, passages, system) for system in (chosen, None)]
        for path, text in zip(_exported_files(output), texts, strict=True):
            write_atomically(path, text.encode())
    print(*_exported_files(output), sep="\n")
