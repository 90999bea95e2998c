"""Running a model for its links, and finding those of a run in the store."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from linklens import settings
from linklens.coreference.links import Head, PassageLinks, list_heads, parse_heads
from linklens.corpora.load import load_corpus
from linklens.corpora.passage import Passage
from linklens.corpora.prepare import evenly_spaced
from linklens.errors import LinklensError, log
from linklens.files import prepare_folder
from linklens.models import ModelRef, resolve, revision_name
from linklens.progress import track
from linklens.store.links import Detail, LinkStore, StoredLinks, scan_key
from linklens.store.locks import at_work
from linklens.store.runs import Run, get_run, list_runs
from linklens.store.schema import ModelMeta, ModelSize
from linklens.studies.requests import Device, Flag, Request
from linklens.studies.texts import passages_of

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
        passages = list(load_corpus(self.text).passages) if self.text else passages_of(run, download=True)
        if self.passage and not self.text:
            passages = [passages[run.passage_index(self.passage)]]
        passages = [passage for passage in passages if passage.mentions]
        wanted = parse_heads(self.heads, run.shape) if self.heads else run.heads
        ensure_links(run, evenly_spaced(passages, self.sample), wanted, self.device)

    def answer(self) -> None:
        self.perform()


def check_dtype(dtype: str | None) -> None:
    if dtype not in (None, *settings.DTYPES):
        raise LinklensError(f"--dtype must be one of {', '.join(settings.DTYPES)}, not {dtype!r}.")


def pin(model: str, revision: str | None, stored: Sequence[ModelMeta]) -> ModelRef:
    """With no network, the revision of one of this model's stored results serves."""
    try:
        return resolve(model, revision)
    except LinklensError:
        named = [one.ref for one in stored if one.revision_name == revision]
        if not named or named[0].is_folder:
            raise
        log.warning(f"The hub cannot be reached, so this is the stored run of revision {named[0].revision[:12]}.")
        return named[0]


def open_model(
    ref: ModelRef, *, dtype: str | None = None, device: str | None = None, with_logits: bool = False
) -> "Model":
    from linklens.attention.hardware import choose_device, has_bfloat16
    from linklens.attention.model import Model

    if ref.is_in_memory:
        from linklens.attention.borrowed import BorrowedModel

        return BorrowedModel(ref, dtype=dtype, device=device, with_logits=with_logits)
    model = Model(ref, dtype=dtype or "float32", device=choose_device(device), with_logits=with_logits)
    model.dtype = dtype or model.usual_dtype(has_bfloat16(model.device))
    return model


def open_model_for(ref: ModelRef, dtype: str | None, device: str | None, scheduler: str | None) -> "Model":
    """On a cluster the weights stay with the workers, whose hardware then decides the precision."""
    if scheduler and ref.is_in_memory:
        raise LinklensError("A loaded model cannot be sent to a cluster. Save it with `save_pretrained` first.")
    model = open_model(ref, dtype=dtype, device="cpu" if scheduler else device)
    if scheduler and not dtype:
        from linklens.attention.cluster import workers_have_bfloat16

        model.dtype = model.usual_dtype(workers_have_bfloat16(scheduler, device))
    return model


def store_of(model: "Model", dtype: str | None = None) -> LinkStore:
    return LinkStore(scan_key(model.ref, dtype or model.dtype, model.reading))


def size_of(model: "Model") -> ModelSize:
    parameters = model.skeleton.num_parameters()
    return ModelSize(parameters=parameters, file_bytes=parameters * model.checkpoint_dtype.itemsize)


def describe_model(model: "Model", asked_for: str | None) -> ModelMeta:
    """A checkpoint that is asked for by its commit keeps the name that another run knows it by."""
    known = (run.meta.model.revision_name for run in list_runs() if run.model == model.ref)
    return ModelMeta(
        **vars(model.ref),
        revision_name=revision_name(asked_for) or next(filter(None, known), None),
        family=model.family,
        reading=model.reading,
        size=size_of(model),
        checkpoint_dtype=str(model.checkpoint_dtype).removeprefix("torch."),
        layers=model.shape[0],
        heads=model.shape[1],
    )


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
    missing = [passage for passage in passages if run.link_store.find(passage.input_key, heads, at_least) is None]
    compute_links(run, missing, device)


def compute_links(run: Run, missing: Sequence[Passage], device: str | None = None) -> None:
    """Every head's. With no passage, no model is loaded."""
    if not missing:
        return
    prepare_folder(run.link_store.folder())
    with at_work():
        scan_passages(open_run_model(run, device=device), run.link_store, missing)


def open_run_model(run: Run, *, device: str | None = None, with_logits: bool = False) -> "Model":
    """Exactly the model that made a run."""
    if run.model.is_folder and resolve(run.model.name) != run.model:
        raise LinklensError(f"The model in {run.model.name} has changed since this run. Scan it again.")
    model = open_model(run.model, dtype=run.options.dtype, device=device, with_logits=with_logits)
    if store_of(model) != run.link_store:
        raise LinklensError(f"{run.title} was made by another version's scan. Scan it again to add to it.")
    return model


def find_links(
    run: Run, passage: Passage, heads: Sequence[Head], at_least: Detail, *, runners_up: bool = True
) -> StoredLinks:
    found = run.link_store.find(passage.input_key, heads, at_least, runners_up=runners_up)
    if found is None:
        raise LinklensError(f"The links of {list_heads(heads)} on {passage.id} are not stored.")
    return found


def load_links(run: Run, passage: Passage, heads: Sequence[Head], at_least: Detail = Detail.ROUNDED) -> PassageLinks:
    return find_links(run, passage, heads, at_least).links
