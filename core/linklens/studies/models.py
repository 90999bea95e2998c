"""Opening the model that a request or a run names, and describing it for a result's header."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from linklens import settings
from linklens.errors import LinklensError, log
from linklens.models import ModelRef, not_loaded, resolve, revision_name
from linklens.progress import track
from linklens.store.links import LinkStore, scan_key
from linklens.store.runs import Run, list_runs
from linklens.store.schema import ModelMeta, ModelSize
from linklens.studies.texts import passages_of

if TYPE_CHECKING:
    from linklens.attention.model import Model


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
    return ModelSize(
        parameters=parameters,
        file_bytes=parameters * model.checkpoint_dtype.itemsize,
        in_layers=model.skeleton.num_parameters(exclude_embeddings=True),
        width=model.config.hidden_size,
    )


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


def open_run_model(run: Run, *, device: str | None = None, with_logits: bool = False) -> "Model":
    """Exactly the model that made a run."""
    if run.model.is_folder and resolve(run.model.name) != run.model:
        raise LinklensError(f"The model in {run.model.name} has changed since this run. Scan it again.")
    model = open_model(run.model, dtype=run.options.dtype, device=device, with_logits=with_logits)
    if store_of(model) != run.link_store:
        raise LinklensError(f"{run.title} was made by another version's scan. Scan it again to add to it.")
    if run.model.is_altered:
        _require_same_links(run, model)
        model.ref = run.model.for_new_work()
    return model


def _require_same_links(run: Run, model: "Model") -> None:
    """The one way to learn that a hook still does what it did, whatever state it keeps."""
    passages = passages_of(run, download=True)
    for passage in track(passages, "Comparing the model with its scan", len(passages)):
        stored = run.link_store.load_exact(passage.input_key, len(run.heads))
        if stored is None or not np.allclose(model.scan(passage).weights, stored.links.weights, rtol=0, atol=1e-4):
            raise not_loaded(run.model)
