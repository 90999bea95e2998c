"""An ablation as a sentence, a table and JSON."""

from typing import Any

from linklens.coreference.ablation import OUTCOMES, Effect
from linklens.head import list_heads
from linklens.intervals import Estimate
from linklens.reports import plain
from linklens.reports.table import Table
from linklens.store.attachments import Ablation
from linklens.store.runs import Run

WHAT_IS_AN_ABLATION = (
    "The model reads passages with some heads switched off, which is called ablation. If it needs them, its loss "
    "rises by more than it does without random heads of the same layers."
)
MIN_PASSAGES_TO_JUDGE = 5
_SMALL_RISE = 0.1  # of the intact loss
_CHANGES = ("chosen", "random", "excess")
_WHERE = {"loss_at": "at anaphors", "loss_after": "just after anaphors"}
_PHRASES = {
    "loss_at": "the loss at anaphors",
    "loss_after": "the loss just after them",
    "link_f1_best_later": "the best later heads' link F1",
}


def ablation_title(ablation: Ablation) -> str:
    meta = ablation.meta
    cut = f" of up to {meta.max_tokens} tokens" if meta.max_tokens else ""
    draws = f"{len(meta.controls)} random draws" + (f" with seed {meta.seed}" if meta.seed else "")
    return f"{list_heads(meta.heads) or 'No heads'} by {meta.mode}, {len(meta.passages)} passages{cut}, {draws}"


def _is_judged(ablation: Ablation) -> bool:
    return len(ablation.meta.passages) >= MIN_PASSAGES_TO_JUDGE


def shown_effects(ablation: Ablation) -> list[Effect]:
    """On too few passages an interval would be far too narrow, so there is none."""
    return [effect if _is_judged(ablation) else _without_intervals(effect) for effect in ablation.effects()]


def _without_intervals(effect: Effect) -> Effect:
    return effect._replace(
        chosen=Estimate.without_interval(effect.chosen.value),
        random=Estimate.without_interval(effect.random.value),
        excess=Estimate.without_interval(effect.excess.value),
    )


def ablation_caption(run: Run, ablation: Ablation) -> str:
    interval = (
        "95% intervals resample passages and random draws."
        if _is_judged(ablation)
        else f"There is no interval with fewer than {MIN_PASSAGES_TO_JUDGE} passages."
    )
    return f"Switching off {ablation_title(ablation)}. {interval} {run.caption}"


def _in_words(effect: Effect) -> str:
    verdict = effect.excess.verdict(above="raises", below="lowers", unclear="does not clearly change")
    return f"{verdict} {_PHRASES[effect.outcome]} ({effect.excess.value:+.3f})"


def ablation_finding(ablation: Ablation) -> str:
    passages = len(ablation.meta.passages)
    tokens = ablation.meta.max_tokens
    heads = list_heads(ablation.meta.heads) or "no heads"
    if not _is_judged(ablation):
        are = "1 passage is" if passages == 1 else f"{passages} passages are"
        return f"{are} too few to tell {heads} from random heads, so the changes below have no intervals."
    verdicts = [_in_words(effect) for effect in ablation.effects() if effect.outcome in _PHRASES]
    text = f"{passages} passages" + (f" cut to {tokens} tokens" if tokens else "")
    return f"Against random heads of the same layers, on {text}, switching off {heads} {'; '.join(verdicts)}."


def ablation_answer(run: Run, ablation: Ablation) -> str:
    """Whether the model needs these heads, by its loss at anaphors or, failing that, just after them."""
    meta = ablation.meta
    effects = {effect.outcome: effect for effect in shown_effects(ablation)}
    losses = [effects[name] for name in _WHERE if name in effects]
    if not meta.heads or not losses:
        return "There is nothing to judge by: no head was switched off, or no anaphor was scored."
    loss = next((one for one in losses if one.excess.low > 0), losses[0])
    heads = plain.heads(meta.heads, run.ranked_heads)
    chosen, random = (
        f"{'falls' if one.value < 0 else 'rises'} by {abs(one.value) / loss.intact:.1%}"
        for one in (loss.chosen, loss.random)
    )
    measured = (
        f"With {heads} switched off, the model's loss {_WHERE[loss.outcome]} {chosen}. "
        f"With random heads off, it {random}."
    )
    if not _is_judged(ablation):
        return f"Too few passages to tell. {measured}"
    if not (loss.excess.low > 0 and loss.chosen.value > 0):
        return f"Not clearly. {measured}"
    verdict = "Yes, a little." if loss.chosen.value < _SMALL_RISE * loss.intact else "Yes."
    elsewhere = effects.get("loss_elsewhere")
    is_general = elsewhere is not None and elsewhere.excess.value > loss.excess.value / 2
    return f"{verdict} {measured}" + " Other words suffer too." * bool(is_general)


def ablation_table(run: Run, ablation: Ablation) -> Table:
    rows = [
        {
            "outcome": OUTCOMES[effect.outcome],
            "count": effect.n,
            "intact": effect.intact,
            "chosen_change": float(effect.chosen.value),
            "random_change": float(effect.random.value),
            **effect.excess.columns("excess"),
        }
        for effect in shown_effects(ablation)
    ]
    return Table(rows, ablation_caption(run, ablation))


def ablation_report(run: Run, ablation: Ablation) -> dict[str, Any]:
    effects = [
        effect._asdict() | {name: getattr(effect, name).columns("change") for name in _CHANGES}
        for effect in shown_effects(ablation)
    ]
    findings = {"finding": ablation_finding(ablation), "effects": effects, "source": run.caption}
    return ablation.meta.model_dump(mode="json") | findings
