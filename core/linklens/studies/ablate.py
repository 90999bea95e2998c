"""What switching off some heads does, beside what switching off random heads of the same layers does."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from linklens import settings
from linklens.arrays import Arrays, Bools, Floats, Ints
from linklens.bootstrap import DRAWS, interval, resample_weights
from linklens.coreference.anaphors import is_anaphor, is_right
from linklens.coreference.links import Head, PassageLinks, parse_heads
from linklens.coreference.metrics import ratio
from linklens.corpora.passage import Passage
from linklens.corpora.prepare import cut_to_fit, evenly_spaced
from linklens.errors import LinklensError, log
from linklens.files import load_or_compute, prepare_folder
from linklens.keys import digest
from linklens.progress import track
from linklens.store.runs import Run, provenance
from linklens.studies.scan import open_run_model

if TYPE_CHECKING:
    from linklens.attention.model import Model

# Raise this when the same request would give other numbers.
ABLATION_METHOD = 1
MODES = ("mean", "zero")
TOKENS_AFTER = 3
BEST_LATER_HEADS = 10
MIN_PASSAGES_TO_JUDGE = 5
OUTCOMES = {
    "loss_at": "Loss at anaphors",
    "loss_after": "Loss just after anaphors",
    "loss_elsewhere": "Loss elsewhere",
    "link_f1_best_later": "Link F1, best later heads",
    "link_f1_all_later": "Link F1, all later heads",
}


@dataclass(frozen=True)
class Ablation:
    meta: dict[str, Any]
    sums: Floats  # (conditions, passages, OUTCOMES); the conditions are intact, chosen, then each random draw
    sizes: Floats  # (passages, OUTCOMES): tokens for a loss, links for an F1

    @property
    def title(self) -> str:
        heads = ", ".join(self.meta["heads"]) or "no heads"
        cut = f" of up to {self.meta['max_tokens']} tokens" if self.meta["max_tokens"] else ""
        draws = len(self.meta["controls"])
        return f"{heads} by {self.meta['mode']}, {len(self.sizes)} passages{cut}, {draws} random draws"

    def effects(self) -> list[dict[str, Any]]:
        """Changes from the intact model. Intervals resample the passages and, for the controls, the draws too."""
        level = ratio(self.sums.sum(axis=1), self.sizes.sum(axis=0))  # (conditions, OUTCOMES)
        change = level[1:] - level[0]
        weights = resample_weights(len(self.sizes))
        resampled = ratio(weights @ (self.sums[1:] - self.sums[0]), weights @ self.sizes)  # (sets, DRAWS, OUTCOMES)
        controls = len(change) - 1
        random = (resampled[1:] * resample_weights(controls, seed=1).T.reshape(controls, DRAWS, 1)).mean(axis=0)
        estimates = {
            "chosen": (change[0], *interval(resampled[0])),
            "random": (change[1:].mean(axis=0), *interval(random)),
            "excess": (change[0] - change[1:].mean(axis=0), *interval(resampled[0] - random)),
        }
        return [
            {
                "outcome": outcome,
                "n": int(self.sizes[:, index].sum()),
                "intact": float(level[0, index]),
                **{
                    name: dict(zip(("change", "low", "high"), (float(x[index]) for x in values), strict=True))
                    for name, values in estimates.items()
                },
                "draws": change[1:, index].tolist(),
            }
            for index, outcome in enumerate(OUTCOMES)
            if self.sizes[:, index].any()
        ]

    def finding(self) -> str:
        if len(self.sizes) < MIN_PASSAGES_TO_JUDGE:
            return (
                f"{len(self.sizes)} passages are too few to tell these heads from random ones; the changes are below."
            )
        phrases = {
            "loss_at": "the loss at anaphors",
            "loss_after": "the loss just after them",
            "link_f1_best_later": "the best later heads' link F1",
        }
        verdicts = []
        for effect in self.effects():
            if effect["outcome"] in phrases:
                change, low, high = effect["excess"].values()
                verdict = "raises" if low > 0 else "lowers" if high < 0 else "does not clearly change"
                verdicts.append(f"{verdict} {phrases[effect['outcome']]} ({change:+.3f})")
        tokens = self.meta["max_tokens"]
        text = f"{len(self.sizes)} passages" + (f" cut to {tokens} tokens" if tokens else "")
        return f"Against random heads of the same layers, on {text}, switching these off {'; '.join(verdicts)}."

    def report(self) -> dict[str, Any]:
        described = {name: value for name, value in self.meta.items() if name != "format"}
        return described | {"finding": self.finding(), "effects": self.effects()}


def stored_ablations(run: Run, key: str = "*") -> list[Ablation]:
    return [Ablation(meta, **arrays) for meta, arrays in run.attachments(f"ablation-{key}")]


def random_controls(heads: Sequence[Head], heads_per_layer: int, draws: int, seed: int) -> list[list[Head]]:
    """In each draw, as many heads from each layer as were chosen there, and none of the chosen if possible."""
    generator = np.random.default_rng(seed)
    controls: list[list[Head]] = [[] for _ in range(draws)]
    for layer, count in sorted(Counter(head.layer for head in heads).items()):
        others = [head for head in range(heads_per_layer) if Head(layer, head) not in heads]
        if len(others) < count:
            log.warning(
                f"{count} of layer {layer}'s {heads_per_layer} heads are chosen, so its random controls include "
                "chosen heads, which hides part of any effect."
            )
            others = list(range(heads_per_layer))
        for control in controls:
            control += [Head(layer, int(head)) for head in sorted(generator.choice(others, count, replace=False))]
    return controls


def ablate(
    run: Run,
    heads: Sequence[Head],
    *,
    mode: str = "mean",
    draws: int = 5,
    sample: int | None = None,
    max_tokens: int | None = None,
    seed: int = 0,
    force: bool = False,
    device: str | None = None,
) -> Ablation:
    """`sample` takes that many passages, evenly spaced; `max_tokens` takes only the opening of each."""
    if mode not in MODES:
        raise LinklensError(f"--mode must be mean or zero, not {mode!r}.")
    for flag, value, least in (
        ("draws", draws, 2),
        ("sample", sample, 1),
        ("max-tokens", max_tokens, 32),
        ("seed", seed, 0),
    ):
        if value is not None and value < least:
            raise LinklensError(f"--{flag} must be at least {least}, not {value}.")
    heads = parse_heads(heads, run.shape)
    controls = random_controls(heads, run.shape[1], draws, seed)
    key = digest(ABLATION_METHOD, sorted(heads), mode, draws, sample, max_tokens, seed)
    if not force and (stored := stored_ablations(run, key)):
        return stored[0]

    model = open_run_model(run, device=device, with_logits=True)
    passages = _choose_passages(run.passages(download=True), model, sample, max_tokens)
    lowest = min((head.layer for head in heads), default=0)
    later = [head for head in run.ranked_heads if head.layer > lowest and head not in heads]
    parts = settings.cache_dir() / "parts" / f"{run.key}-{key}"
    sums, sizes = _measure(model, passages, [heads, *controls], later, mode, parts, force)
    meta = {
        "key": key,
        "heads": [str(head) for head in heads],
        "controls": [[str(head) for head in control] for control in controls],
        "best_later_heads": [str(head) for head in later[:BEST_LATER_HEADS]],
        "mode": mode,
        "seed": seed,
        "max_tokens": max_tokens,
        "passages": [passage.id for passage in passages],
        "provenance": provenance("torch", "transformers") | {"device": model.device},
    }
    run.attach(f"ablation-{key}", meta, {"sums": sums, "sizes": sizes})
    return Ablation(meta, sums, sizes)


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
    parts: Path,
    force: bool,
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
            load_or_compute(parts / f"{work.__name__}-{passage.key}.npz", partial(work, passage), force=force)
            for passage in track(passages, task, len(passages))
        ]

    prepare_folder(parts)
    before = each(intact, "Running the intact model")
    sizes = np.array([part["sizes"] for part in before])
    means = np.sum([part["outputs"] for part in before], axis=0) / sizes[:, :3].sum() if mode == "mean" else None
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
    sums = [*(regions @ losses.astype(np.float64)), best.sum(), right.sum()]
    return np.array(sums), np.array([*regions.sum(axis=1), best.size, right.size], dtype=np.float64)
