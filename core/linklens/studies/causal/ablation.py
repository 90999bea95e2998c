"""What switching off some heads does, beside what switching off random heads of the same layers does."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated

import numpy as np

from linklens.arrays import Arrays, Bools, Floats, Ints
from linklens.coreference.ablation import OUTCOMES
from linklens.coreference.anaphors import is_anaphor, is_right
from linklens.coreference.links import PassageLinks
from linklens.coreference.measures import USUAL_MEASURE, check_ranking
from linklens.corpora.passage import Passage
from linklens.corpora.prepare import cut_to_fit, evenly_spaced
from linklens.errors import LinklensError, require_at_least
from linklens.head import Head, parse_heads
from linklens.keys import digest
from linklens.progress import track
from linklens.store.attachments import Ablation, AblationShelf
from linklens.store.runs import Run
from linklens.store.schema import AblationMeta, provenance
from linklens.store.steps import Steps
from linklens.studies.causal.controls import random_controls
from linklens.studies.heads.run_request import Heads, RankBy, RunRequest
from linklens.studies.models import open_run_model
from linklens.studies.requests import Flag
from linklens.studies.texts import passages_of

if TYPE_CHECKING:
    from linklens.attention.model import Model

# By precision. Raise one when the same request would give other numbers.
ABLATION_METHOD = {"float32": 1, "bfloat16": 2, "float16": 2}
MODES = ("mean", "zero")
TOKENS_AFTER = 3
BEST_LATER_HEADS = 10
USUAL_HEADS = 5


@dataclass(frozen=True, kw_only=True)
class AblateRequest(RunRequest[Ablation]):
    heads: Heads = None
    rank_by: RankBy = USUAL_MEASURE
    mode: Annotated[str, Flag("Replace a head's output by its mean, or by zero.")] = "mean"
    draws: Annotated[int, Flag("Sets of random heads to compare with.")] = 5
    sample: Annotated[int | None, Flag("Only N passages, evenly spaced.")] = None
    max_tokens: Annotated[int | None, Flag("Only the opening of each passage.")] = None
    seed: Annotated[int, Flag("For drawing the random heads.")] = 0

    def _check(self) -> None:
        parse_heads(self.heads or "")
        check_ranking(self.rank_by)
        if self.mode not in MODES:
            raise LinklensError(f"--mode must be mean or zero, not {self.mode!r}.")
        require_at_least(self, draws=2, sample=1, max_tokens=32, seed=0)

    def _heads(self, run: Run) -> list[Head]:
        return run.ranked_by(self.rank_by)[:USUAL_HEADS] if self.heads is None else parse_heads(self.heads, run.shape)

    def key(self, run: Run) -> str:
        """Of its result."""
        options = self.mode, self.draws, self.sample, self.max_tokens, self.seed
        return digest(ABLATION_METHOD[run.options.dtype], sorted(self._heads(run)), *options)

    def _on(self, run: Run) -> Ablation:
        if run.model.is_altered:  # a hook may have changed where the links do not show it
            return _ablate(self, run, self._heads(run), digest(self.key(run), run.model.for_new_work().revision))
        stored = None if self.scan.force else AblationShelf(run).find(self.key(run))
        return stored or _ablate(self, run, self._heads(run), self.key(run))


def _ablate(request: AblateRequest, run: Run, heads: list[Head], key: str) -> Ablation:
    controls = random_controls(heads, run.shape[1], request.draws, request.seed)
    model = open_run_model(run, device=request.scan.device, with_logits=True)
    passages = _choose_passages(passages_of(run, download=True), model, request.sample, request.max_tokens)
    lowest = min((head.layer for head in heads), default=0)
    later = [head for head in run.ranked_heads if head.layer > lowest and head not in heads]
    steps = Steps(f"{run.key}-{key}", force=request.scan.force)
    sums, sizes = _measure(model, passages, [heads, *controls], later, request.mode, steps)
    meta = AblationMeta(
        key=key,
        heads=heads,
        controls=controls,
        best_later_heads=later[:BEST_LATER_HEADS],
        mode=request.mode,
        seed=request.seed,
        max_tokens=request.max_tokens,
        passages=[passage.id for passage in passages],
        provenance=provenance("torch", "transformers", device=model.device),
    )
    ablation = Ablation(meta, sums, sizes)
    AblationShelf(run).save(ablation)
    return ablation


def _choose_passages(
    passages: list[Passage], model: "Model", sample: int | None, max_tokens: int | None
) -> list[Passage]:
    passages = evenly_spaced(passages, sample)
    if max_tokens:
        passages = [cut_to_fit(passage, model.aligner.token_starts, max_tokens)[0] for passage in passages]
    passages = [passage for passage in passages if is_anaphor(passage).any()]
    if not passages:
        raise LinklensError("These passages have no anaphor to measure at. Raise --max-tokens or --sample.")
    return passages


def _measure(
    model: "Model",
    passages: list[Passage],
    head_sets: list[list[Head]],
    later: list[Head],
    mode: str,
    steps: Steps,
) -> tuple[Floats, Floats]:
    from linklens.attention.ablation import OutputSums, ablated_passes, forward

    def intact(passage: Passage) -> Arrays:
        outputs = OutputSums()
        sums, sizes = _outcomes(passage, *forward(model, passage, outputs), later)
        return {"sums": sums, "sizes": sizes, "outputs": np.stack(outputs.layers)}

    def ablated(passage: Passage) -> Arrays:
        passes = ablated_passes(model, passage, head_sets, means)
        return {"sums": np.array([_outcomes(passage, *result, later)[0] for result in passes])}

    def each(work: Callable[[Passage], Arrays], task: str) -> list[Arrays]:
        return [
            steps.find_or_compute(f"{work.__name__}-{passage.key}", partial(work, passage))
            for passage in track(passages, task, len(passages))
        ]

    before = each(intact, "Running the intact model")
    sizes = np.array([part["sizes"] for part in before])
    tokens = sizes[:, [outcome.startswith("loss") for outcome in OUTCOMES]].sum()
    means = np.sum([part["outputs"] for part in before], axis=0) / tokens if mode == "mean" else None
    after = each(ablated, "Switching heads off")
    return np.stack([np.vstack([a["sums"], b["sums"]]) for a, b in zip(before, after, strict=True)], axis=1), sizes


def token_regions(anaphor_tokens: Ints, length: int) -> Bools:
    """(3, tokens): in an anaphor, among the next few tokens, or elsewhere. The start token is in none."""
    at, after = np.zeros((2, length), dtype=bool)
    for first, end in anaphor_tokens:
        at[first:end] = True
        after[end : end + TOKENS_AFTER] = True
    return np.stack([at, after & ~at, ~at & ~after & (np.arange(length) > 0)])


def _outcomes(passage: Passage, losses: Floats, links: PassageLinks, later: list[Head]) -> tuple[Floats, Floats]:
    anaphors = is_anaphor(passage)
    regions = token_regions(links.tokens[anaphors], len(losses))
    right = is_right(passage, links.candidates[links.rows(later) or [], :, 0])[:, anaphors]
    best = right[:BEST_LATER_HEADS]
    at, after, elsewhere = ((region @ losses.astype(np.float64), region.sum()) for region in regions)
    measured = {
        "loss_at": at,
        "loss_after": after,
        "loss_elsewhere": elsewhere,
        "link_f1_best_later": (best.sum(), best.size),
        "link_f1_all_later": (right.sum(), right.size),
    }
    sums, sizes = np.array([measured[outcome] for outcome in OUTCOMES], dtype=np.float64).T
    return sums, sizes
