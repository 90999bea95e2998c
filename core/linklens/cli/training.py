"""Maintainers' commands that write the shipped weights."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from linklens import settings
from linklens.citations.match import MATCH_FILE
from linklens.cli.guard import Writes
from linklens.cli.output import Json, show
from linklens.outputs import NETWORK, WEIGHTS
from linklens.reports.table import Table
from linklens.store.trained import NO_ATTENTION, chain_file, finder_file
from linklens.studies.citations.shipped_weights import ATTENTION_FILE, WEIGHTS_FILE
from linklens.studies.citations.train_attention import train_attention
from linklens.studies.citations.train_fusion import train_fusion
from linklens.studies.citations.train_match import train_match
from linklens.studies.resolving.training import ENCODER, train_finder, train_resolver

app = Typer()
WeightsFile = Annotated[Path, Option(help="A .json file."), Writes(WEIGHTS)]


@app.command("train-fusion", hidden=True)
def train_fusion_(output: WeightsFile = WEIGHTS_FILE, as_json: Json = False) -> None:
    """Train the weights that `locate` uses, and measure what each part adds."""
    held_out = train_fusion(output)
    rows = [{"fusion": name, "±0": mrr[0], "±5": mrr[-1]} for name, mrr in held_out.items()]
    show(held_out, Table(rows), as_json=as_json)


@app.command("train-attention", hidden=True)
def train_attention_(output: WeightsFile = ATTENTION_FILE) -> None:
    """Choose the heads, and train the weights, that `locate` uses with a language model."""
    train_attention(output)


@app.command("train-match", hidden=True)
def train_match_(output: WeightsFile = MATCH_FILE, as_json: Json = False) -> None:
    """Train the weights of the match, and measure them on papers that were left out."""
    held_out = train_match(output)
    show(held_out, Table([{"match from": name} | measures for name, measures in held_out.items()]), as_json=as_json)


NetworkFile = Annotated[Path | None, Option(help="A .npz file. Default: the one that ships."), Writes(NETWORK)]


@app.command("train-finder", hidden=True)
def train_finder_(output: NetworkFile = None, encoder: str = ENCODER) -> None:
    """Train the mention finder on LitBank. Every shipped resolver must then be trained again."""
    train_finder(output or finder_file(), encoder)


@app.command("train-resolver", hidden=True)
def train_resolver_(
    model: Annotated[str, Option(help=f"A scanned model, or {NO_ATTENTION}.")] = settings.DEFAULT_MODEL,
    top: Annotated[int, Option(min=1, help="So many heads by link F1, and as many more by CoNLL F1.")] = 4,
    output: NetworkFile = None,
) -> None:
    """Train a model's resolver on LitBank, with who speaks and the calibration."""
    train_resolver(output or chain_file(model), model, top)
