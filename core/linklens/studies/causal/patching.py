"""Whether a model uses its heads: how much of its change of mind between two prompts each head carries."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, NamedTuple

import numpy as np

from linklens import settings
from linklens.arrays import Arrays, Floats
from linklens.coreference.patching import MOMENTS, does_the_task, moments
from linklens.corpora.load import PUBLIC
from linklens.corpora.prepare import evenly_spaced
from linklens.corpora.prompt_pairs import BUILT_IN_PAIRS, PromptPair, canonical_pairs, load_pairs
from linklens.corpora.public.download import is_downloaded
from linklens.errors import LinklensError, log, require_at_least, require_choice
from linklens.head import Head, parse_heads
from linklens.keys import digest
from linklens.models import canonical_name
from linklens.progress import track
from linklens.store.locks import at_work
from linklens.store.patching import PatchedSet, PatchedSetShelf, PatchMap, PatchMapShelf
from linklens.store.schema import PatchedSetMeta, PatchMeta, provenance
from linklens.store.steps import Steps
from linklens.studies.causal.controls import random_controls
from linklens.studies.models import check_dtype, describe_model, open_model, pin
from linklens.studies.requests import Device, Dtype, Flag, Force, ModelName, Request, Revision

if TYPE_CHECKING:
    from linklens.attention.model import Model
    from linklens.attention.patching import TokenPair

# By precision. Raise one when the same request would give other numbers.
PATCHING_METHOD = {"float32": 1, "bfloat16": 2, "float16": 2}
# Results from this one on are still shown. Below float32, its logits were rounded to the model's precision.
_OLDEST_METHOD = 1
PLACES = {"onward": "From the first changed token on", "changed": "Only at the changed tokens"}
EXACT_HEADS = 16


class Patched(NamedTuple):
    whole: PatchMap
    chosen: PatchedSet | None


@dataclass(frozen=True, kw_only=True)
class PatchRequest(Request[None]):
    model: ModelName = settings.DEFAULT_MODEL
    pairs: Annotated[str, Flag(f"{', '.join(BUILT_IN_PAIRS)}, or a JSON Lines or CSV file.")] = "gender"
    heads: Annotated[str | None, Flag("Also patch these together, as in 14.16,15.19, beside random heads.")] = None
    at: Annotated[str, Flag("onward: from the first differing token. changed: the differing ones alone.")] = "onward"
    exact: Annotated[bool, Flag(f"Patch every head, and not only the {EXACT_HEADS} largest estimates.")] = False
    sample: Annotated[int | None, Flag("Only N pairs, evenly spaced.")] = None
    draws: Annotated[int, Flag("Sets of random heads to compare --heads with.")] = 5
    seed: Annotated[int, Flag("For drawing the random heads.")] = 0
    dtype: Dtype = None
    device: Device = None
    revision: Revision = None
    force: Force = False

    def perform(self) -> Patched:
        require_choice(self.at, PLACES, "--at cannot be")
        check_dtype(self.dtype)
        require_at_least(self, sample=1, draws=1, seed=0)
        parse_heads(self.heads or "")
        with at_work():
            job = _Job(self)
            whole = job.find_map()
            # A set's effects are shares of the map's gaps, so both must come from one method.
            if whole and is_outdated(whole) and self.heads is not None and not self.stored_set(whole):
                whole = None
            whole = whole or job.compute_map()
            return Patched(whole, None if self.heads is None else self.stored_set(whole) or job.compute_set(whole))

    def set_key(self) -> str:
        return digest(sorted(parse_heads(self.heads or "")), self.draws, self.seed)

    def stored_set(self, whole: PatchMap) -> PatchedSet | None:
        return None if self.force else PatchedSetShelf(whole.meta.key).find(self.set_key())


def pairs_key(pairs: Sequence[PromptPair]) -> str:
    return digest([pair.texts for pair in pairs])


def is_outdated(whole: PatchMap) -> bool:
    return whole.meta.method < PATCHING_METHOD[whole.meta.dtype]


def current_maps() -> list[PatchMap]:
    """Those that can be shown, the most exact first."""

    def roughness(one: PatchMap) -> tuple[bool, int, bool]:
        return is_outdated(one), settings.DTYPES.index(one.meta.dtype), not one.meta.all_exact

    stored = PatchMapShelf().all()
    found = [one for one in stored if _OLDEST_METHOD <= one.meta.method <= PATCHING_METHOD[one.meta.dtype]]
    return sorted(found, key=roughness)


class _Job:
    """One request's work. A shipped result opens with neither the model nor the corpus of its pairs."""

    def __init__(self, request: PatchRequest) -> None:
        self._request = request
        self._name = canonical_pairs(request.pairs)
        self._dtype = request.dtype
        wanted = canonical_name(request.model), self._name, request.at, request.exact, request.sample
        self._stored = [
            one
            for one in ([] if request.force else current_maps())
            if (one.meta.model.name, one.meta.pairs, one.meta.at, one.meta.all_exact, one.meta.sample) == wanted
            and request.dtype in (None, one.meta.dtype)
            and not (is_outdated(one) and PatchMapShelf().is_own(one.meta.key))
        ]
        if not (self._stored and self._name in PUBLIC and not is_downloaded(self._name)):
            key = pairs_key(self._pairs)
            self._stored = [one for one in self._stored if one.meta.pairs_key == key]
        self._ref = pin(request.model, request.revision, [one.meta.model for one in self._stored])

    @cached_property
    def _pairs(self) -> list[PromptPair]:
        return evenly_spaced(load_pairs(self._name), self._request.sample)

    @cached_property
    def _model(self) -> "Model":
        model = open_model(self._ref, dtype=self._dtype, device=self._request.device, with_logits=True)
        parse_heads(self._request.heads or "", model.shape)
        return model

    @cached_property
    def _batches(self) -> list[list["TokenPair"]]:
        from linklens.attention.patching import in_batches, tokenise

        tokens = [tokenise(self._model, pair) for pair in self._pairs]
        if misfits := [(pair, one) for pair, one in zip(self._pairs, tokens, strict=True) if not one.lines_up]:
            pair, one = misfits[0]
            cause = (
                f"{pair.where}: the prompts do not line up, having {len(one.prompt) - 1} and "
                f"{len(one.other_prompt) - 1} tokens."
            )
            if len(misfits) == len(tokens):
                raise LinklensError(f"{cause} No pair is left to patch. Swap words that have as many tokens.")
            log.warning(f"{cause} {len(misfits):,} of the {len(tokens):,} pairs are left out for that.")
        return in_batches(self._model, [one for one in tokens if one.lines_up])

    def find_map(self) -> PatchMap | None:
        return next((one for one in self._stored if one.meta.model.ref == self._ref), None)

    def _steps(self, task: str, head_sets: list[list[Head]] | None) -> Iterator[Arrays]:
        """Each batch's estimates, or its exact falls for these sets. A finished batch is kept."""
        from linklens.attention.patching import Batch

        def compute() -> Arrays:
            batch = Batch(self._model, pairs, self._request.at)
            if head_sets is None:
                return dict(zip(("own", "other", "falls"), batch.estimate(), strict=True))
            return {"falls": batch.exact_falls(head_sets)}

        dtype = self._model.dtype
        about = digest(PATCHING_METHOD[dtype], self._ref.revision, dtype, self._request.at, head_sets)
        steps = Steps(f"patching-{about}", force=self._request.force)
        for pairs in track(self._batches, task, len(self._batches)):
            yield steps.find_or_compute(digest(pairs), compute)

    def _exact_sums(self, task: str, head_sets: list[list[Head]], gaps: Floats) -> Floats:
        sums = np.zeros((len(MOMENTS), len(head_sets)))
        done = 0
        for step in self._steps(task, head_sets):
            sums += moments(step["falls"], gaps[done : done + len(step["falls"])])
            done += len(step["falls"])
        return sums

    def compute_map(self) -> PatchMap:
        meta = self._describe()
        heads = meta.model.every_head
        own = []
        other = []
        sums = np.zeros((len(MOMENTS), len(heads)))
        exact = np.zeros(len(heads), dtype=np.uint8)
        for step in self._steps("Estimating every head", None):
            own.append(step["own"].astype(np.float64))
            other.append(step["other"].astype(np.float64))
            sums += moments(step["falls"], own[-1] - other[-1])
        whole = PatchMap(meta, np.concatenate(own), np.concatenate(other), sums, exact)
        if does_the_task(whole.gaps):
            largest = np.argsort(-np.abs(sums[0]), kind="stable")[: None if meta.all_exact else EXACT_HEADS]
            task = f"Patching {len(largest)} heads, one at a time"
            sums[:, largest] = self._exact_sums(task, [[heads[n]] for n in largest], whole.gaps)
            exact[largest] = 1
        PatchMapShelf().save(whole)
        return whole

    def _describe(self) -> PatchMeta:
        request = self._request
        model = self._model
        used = [pair for batch in self._batches for pair in batch]
        about = self._name, pairs_key(self._pairs), request.sample, request.at, request.exact
        return PatchMeta(
            key=digest(PATCHING_METHOD[model.dtype], vars(self._ref), model.dtype, *about),
            model=describe_model(model, request.revision),
            dtype=model.dtype,
            method=PATCHING_METHOD[model.dtype],
            pairs=self._name,
            pairs_key=pairs_key(self._pairs),
            sample=request.sample,
            at=request.at,
            all_exact=request.exact,
            left_out=len(self._pairs) - len(used),
            identical=sum(not pair.changed for pair in used),
            example=None if self._name in PUBLIC else self._pairs[0].texts,
            provenance=provenance("torch", "transformers", device=model.device),
        )

    def compute_set(self, whole: PatchMap) -> PatchedSet:
        request = self._request
        self._dtype = whole.meta.dtype
        heads = parse_heads(request.heads or "", whole.meta.model.shape)
        controls = random_controls(heads, whole.meta.model.heads, request.draws, request.seed)
        if whole.does_the_task:
            sums = self._exact_sums("Patching the chosen heads, and random ones", [heads, *controls], whole.gaps)
        else:
            controls = []
            sums = np.full((len(MOMENTS), 1), np.nan)
        made = provenance("torch", "transformers")
        meta = PatchedSetMeta(key=request.set_key(), heads=heads, controls=controls, seed=request.seed, provenance=made)
        chosen = PatchedSet(meta, sums)
        PatchedSetShelf(whole.meta.key).save(chosen)
        return chosen
