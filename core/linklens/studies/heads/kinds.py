"""Each head's duplicate-token, induction and previous-token scores. They depend on the model and on no corpus."""

from typing import TYPE_CHECKING

from linklens.keys import digest
from linklens.store.attachments import HeadKinds, KindsShelf
from linklens.store.runs import Run, list_runs
from linklens.store.schema import KindsMeta, provenance

if TYPE_CHECKING:
    from linklens.attention.model import Model

# Raise this when the same model would get other scores.
KINDS_METHOD = 1
_KEY = digest("kinds", KINDS_METHOD)


def stored_kinds(run: Run) -> HeadKinds | None:
    """The run's own, or those of another run of its model."""
    if own := KindsShelf(run).find(_KEY):
        return own
    found = (KindsShelf(other).find(_KEY) for other in list_runs() if other.link_store == run.link_store)
    return next(filter(None, found), None)


def measure_kinds(run: Run, model: "Model") -> HeadKinds:
    from linklens.attention.kinds import kind_scores

    meta = KindsMeta(key=_KEY, provenance=provenance("torch", "transformers", device=model.device))
    kinds = HeadKinds(meta, kind_scores(model))
    KindsShelf(run).save(kinds)
    return kinds
