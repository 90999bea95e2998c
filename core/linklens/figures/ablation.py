"""The figure of an ablation."""

import numpy as np
import plotly.graph_objects as go

from linklens.coreference.ablation import OUTCOMES, Effect
from linklens.figures.charts import BLUE, GREY, RED, axis, error_bars, figure, line
from linklens.reports.ablation import ablation_caption, shown_effects
from linklens.store.attachments import Ablation
from linklens.store.runs import Run


def _shares_of_intact(effects: list[Effect], changes: list[float]) -> list[str]:
    """As the page's answer gives them. The axis stays in nats, since the kinds of word differ in their intact loss."""
    return [f"{change / effect.intact:+.1%}" for effect, change in zip(effects, changes, strict=True)]


def ablation_effects(run: Run, ablation: Ablation, kind: str = "loss") -> go.Figure:
    """`kind` is loss or link_f1."""
    effects = [effect for effect in shown_effects(ablation) if effect.outcome.startswith(kind)]
    is_loss = kind == "loss"
    places = np.arange(len(effects))
    traces = []
    for group, name, colour, shift in (
        ("chosen", "chosen heads", RED, -0.16),
        ("random", "random heads, mean", BLUE, 0.24),
    ):
        change, low, high = np.array([getattr(one, group) for one in effects]).reshape(-1, 3).T.tolist()
        traces.append(
            line(
                name,
                (places + shift).tolist(),
                change,
                colour,
                mode="markers+text" if is_loss else "markers",
                marker={"size": 10},
                text=_shares_of_intact(effects, change) if is_loss else None,
                textposition="middle left",
                textfont={"size": 11, "color": colour},
                cliponaxis=False,
                error_y=error_bars(change, low, high),
            )
        )
    draws = [(place + 0.36, change) for place, effect in enumerate(effects) for change in effect.draws]
    traces.append(
        line("one draw", [x for x, _ in draws], [y for _, y in draws], GREY, mode="markers", marker={"size": 5})
    )
    labels = [OUTCOMES[effect.outcome].removeprefix("Loss ").removeprefix("Link F1, ") for effect in effects]
    shares = ", also as a share of its loss" * is_loss
    whiskers = "; whiskers are intervals" * any(effect.chosen.has_interval for effect in effects)
    return figure(
        traces,
        f"Change from the intact model{shares}{whiskers}. {ablation_caption(run, ablation)}",
        height=420,
        xaxis=axis("", tickvals=places.tolist(), ticktext=labels, range=[-0.5, len(effects) - 0.5], zeroline=False),
        yaxis=axis("Change in loss (nats a token)" if is_loss else "Change in link F1", rangemode="tozero"),
    )
