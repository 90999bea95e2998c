"""The weights of `learned` and `resolver`: on some of a run's passages, or on all of them for use on other text."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from linklens.coreference import learned
from linklens.coreference.anaphors import is_anaphor
from linklens.coreference.combination import RESOLVER, Fitted
from linklens.coreference.resolving import resolver
from linklens.coreference.resolving.resolver import Resolver
from linklens.coreference.resolving.training import fit_resolver
from linklens.coreference.resolving.word_cues import WordCues
from linklens.corpora.passage import Passage
from linklens.head import Head
from linklens.keys import digest
from linklens.progress import working_on
from linklens.store.attachments import Weights, WeightsShelf
from linklens.store.fitted import as_vector
from linklens.store.runs import Run
from linklens.store.schema import WeightsMeta, provenance
from linklens.studies.heads.linking import ensure_links, load_links
from linklens.studies.texts import passages_of

# Raise this when the same heads would combine into other links.
COMBINING_METHOD = 1
USUAL_TOP = 5


def version_of(method: str) -> list[int]:
    """What a key needs besides COMBINING_METHOD."""
    return [resolver.RESOLVER_METHOD] if method == RESOLVER else []


class Fit(NamedTuple):
    fitted: Fitted | None = None  # none for a method that has no weights
    without_attention: Resolver | None = None  # the same resolver with no attention features, to set beside it


def fit(run: Run, method: str, passages: Iterable[Passage], heads: Sequence[Head]) -> Fit:
    if method != RESOLVER:
        pairs = [(learned.make_pairs(load_links(run, one, heads), is_anaphor(one)), one.entities) for one in passages]
        return Fit(learned.fit(pairs))
    read = [(WordCues(one), load_links(run, one, heads), one.entities) for one in passages]
    return Fit(
        fit_resolver([(resolver.make_choices(cues, links), entities) for cues, links, entities in read]),
        fit_resolver([(resolver.make_choices(cues, None), entities) for cues, _, entities in read]),
    )


def features_of(fitted: Fitted | None) -> list[str]:
    return list(fitted.features) if fitted else []


def _key(method: str, heads: Sequence[Head]) -> str:
    return digest(COMBINING_METHOD, method, list(heads), *version_of(method))


def stored_weights(run: Run, method: str, heads: Sequence[Head]) -> Weights | None:
    return WeightsShelf(run).find(_key(method, heads))


def weights_of(run: Run, method: str, heads: Sequence[Head], device: str | None = None) -> Weights:
    if stored := stored_weights(run, method, heads):
        return stored
    passages = passages_of(run, download=True)
    ensure_links(run, passages, heads, device)
    with working_on(f"Fitting {method} on {run.title}"):
        found = fit(run, method, passages, heads)
    meta = WeightsMeta(
        key=_key(method, heads),
        method=method,
        heads=list(heads),
        features=features_of(found.fitted),
        no_attention_features=features_of(found.without_attention),
        provenance=provenance(),
    )
    weights = Weights(meta, as_vector(found.fitted), as_vector(found.without_attention))
    WeightsShelf(run).save_or_warn(weights)
    return weights
