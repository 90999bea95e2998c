"""Running a model for its links, and finding those of a run in the store."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from linklens.coreference.links import PassageLinks
from linklens.corpora.load import load_corpus
from linklens.corpora.passage import Passage
from linklens.corpora.prepare import evenly_spaced
from linklens.errors import LinklensError
from linklens.files import prepare_folder
from linklens.head import Head, list_heads, parse_heads
from linklens.progress import track
from linklens.store.links import Detail, LinkStore, StoredLinks
from linklens.store.locks import at_work
from linklens.store.runs import Run, get_run
from linklens.studies.models import (
    open_run_model,
)
from linklens.studies.requests import Device, Flag, Request
from linklens.studies.texts import passages_of
from linklens.warning import warning_once_each

if TYPE_CHECKING:
    from linklens.attention.model import Model


@dataclass(frozen=True, kw_only=True)
class FillRequest(Request[None]):
    """Computes the links and runners-up that a shipped or imported run came without."""

    run: Annotated[str, Flag("A run's id, or the start of it.", positional=True)]
    heads: Annotated[str | None, Flag("Skip passages that have these heads' runners-up. Default: all heads.")] = None
    passage: Annotated[str | None, Flag("Only this passage.")] = None
    sample: Annotated[int | None, Flag("Only so many passages, evenly spaced.", minimum=1)] = None
    text: Annotated[Path | None, Flag("A corpus file to link with this run's model instead.")] = None
    device: Device = None

    def perform(self) -> None:
        run = get_run(self.run)
        passages = list(load_corpus(self.text, role="text").passages) if self.text else passages_of(run, download=True)
        if self.passage and not self.text:
            passages = [passages[run.passage_index(self.passage)]]
        passages = [passage for passage in passages if passage.mentions]
        wanted = parse_heads(self.heads, run.shape) if self.heads else run.heads
        ensure_links(run, evenly_spaced(passages, self.sample), wanted, self.device)


def scan_passages(
    model: "Model",
    store: LinkStore,
    passages: Sequence[Passage],
    scheduler: str | None = None,
    device: str | None = None,
) -> None:
    """Each passage is stored as soon as it is done. `device` is what a cluster's workers are asked to use."""
    if not passages:
        return
    if scheduler:
        from linklens.attention.cluster import on_cluster

        results = on_cluster(scheduler, model, device, type(model).scan, passages)
    else:
        model.load()  # so that loading does not count towards the time left
        results = ((passage, links, model.device) for passage, links in model.scan_all(passages))
    for passage, links, used_device in track(results, "Scanning", len(passages)):
        store.save(passage.input_key, links, used_device)


def ensure_links(
    run: Run,
    passages: Sequence[Passage],
    heads: Sequence[Head],
    device: str | None = None,
    at_least: Detail = Detail.ROUNDED,
) -> None:
    """Compute the links that a shipped or imported run came without."""
    with warning_once_each():
        missing = [passage for passage in passages if run.link_store.find(passage.input_key, heads, at_least) is None]
    compute_links(run, missing, device)


def compute_links(run: Run, missing: Sequence[Passage], device: str | None = None) -> None:
    """Every head's. With no passage, no model is loaded."""
    if not missing:
        return
    prepare_folder(run.link_store.folder())
    with at_work():
        scan_passages(open_run_model(run, device=device), run.link_store, missing)


def find_links(
    run: Run, passage: Passage, heads: Sequence[Head], at_least: Detail, *, runners_up: bool = True
) -> StoredLinks:
    found = run.link_store.find(passage.input_key, heads, at_least, runners_up=runners_up)
    if found is None:
        raise LinklensError(f"The links of {list_heads(heads)} on {passage.id} are not stored.")
    return found


def load_links(run: Run, passage: Passage, heads: Sequence[Head], at_least: Detail = Detail.ROUNDED) -> PassageLinks:
    return find_links(run, passage, heads, at_least).links
