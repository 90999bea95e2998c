"""Choosing heads and a measure."""

from typing import Any

from linklens.coreference.measures import is_correlation
from linklens.dashboard import address, widgets
from linklens.figures.head_grid import clicked_head
from linklens.figures.heads import heatmap
from linklens.head import Head, parse_heads
from linklens.reports.head_view import head_view
from linklens.reports.table import title_of
from linklens.store.runs import Run

TOP = 5


def measure(run: Run) -> str:
    offered = [name for name in run.measures if not is_correlation(name)]
    return address.choice("Measure", "measure", offered, format_func=title_of)


def heads(run: Run, shown: str, ranking: str) -> list[Head]:
    """Heads chosen in a list or by clicking the heatmap of the measure `shown`. None chosen means the top ones."""
    labels = {str(head): head.label for head in run.ranked_by(ranking)}
    picked = address.choices(
        "Heads",
        "picked",
        list(labels),
        format_func=labels.get,
        placeholder="The top five. Choose others here, or click the heatmap",
    )

    def toggle(point: dict[str, Any]) -> None:
        head = str(clicked_head(point))
        address.put(picked=",".join([one for one in picked if one != head] if head in picked else [*picked, head]))

    chosen = parse_heads(picked)
    widgets.chart(
        heatmap(head_view(run, shown), chosen or run.ranked_by(ranking)[:TOP], height=400),
        "pick-heads",
        on_click=toggle,
    )
    return chosen
