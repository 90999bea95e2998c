"""An ablation as a sentence, a table and JSON."""

from typing import Any

from linklens.coreference.effects import OUTCOMES, Change
from linklens.reports.table import Table
from linklens.store.attachments import Ablation
from linklens.store.runs import Run

MIN_PASSAGES_TO_JUDGE = 5
_PHRASES = {
    "loss_at": "the loss at anaphors",
    "loss_after": "the loss just after them",
    "link_f1_best_later": "the best later heads' link F1",
}


def ablation_title(ablation: Ablation) -> str:
    meta = ablation.meta
    heads = ", ".join(map(str, meta.heads)) or "no heads"
    cut = f" of up to {meta.max_tokens} tokens" if meta.max_tokens else ""
    return f"{heads} by {meta.mode}, {len(meta.passages)} passages{cut}, {len(meta.controls)} random draws"


def _verdict(excess: Change) -> str:
    return "raises" if excess.low > 0 else "lowers" if excess.high < 0 else "does not clearly change"


def ablation_finding(ablation: Ablation) -> str:
    passages, tokens = len(ablation.meta.passages), ablation.meta.max_tokens
    if passages < MIN_PASSAGES_TO_JUDGE:
        return f"{passages} passages are too few to tell these heads from random ones; the changes are below."
    verdicts = [
        f"{_verdict(effect.excess)} {_PHRASES[effect.outcome]} ({effect.excess.change:+.3f})"
        for effect in ablation.effects()
        if effect.outcome in _PHRASES
    ]
    text = f"{passages} passages" + (f" cut to {tokens} tokens" if tokens else "")
    return f"Against random heads of the same layers, on {text}, switching these off {'; '.join(verdicts)}."


def ablation_table(run: Run, ablation: Ablation) -> Table:
    rows = [
        {
            "outcome": OUTCOMES[effect.outcome],
            "count": effect.n,
            "intact": effect.intact,
            "chosen_change": effect.chosen.change,
            "random_change": effect.random.change,
            "excess": effect.excess.change,
            "low": effect.excess.low,
            "high": effect.excess.high,
        }
        for effect in ablation.effects()
    ]
    return Table(rows, f"{ablation_title(ablation)}; {run.caption}")


def ablation_report(run: Run, ablation: Ablation) -> dict[str, Any]:
    effects = [
        {name: value._asdict() if isinstance(value, Change) else value for name, value in effect._asdict().items()}
        for effect in ablation.effects()
    ]
    findings = {"finding": ablation_finding(ablation), "effects": effects, "source": run.caption}
    return ablation.meta.model_dump(mode="json") | findings
