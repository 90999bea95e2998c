"""The table beside the curves. Its rows have the curves' colours, and can be clicked as they can."""

from collections.abc import Mapping, Sequence
from html import escape

import streamlit as st

from linklens.citations.catalogue import full_name
from linklens.dashboard import widgets
from linklens.reports import citations as reports
from linklens.store.citations import Ranking
from linklens.studies.citations.experiment import Results


def of_one_set(found: Mapping[str, Ranking], width: int, colours: Mapping[str, str], chosen: str | None) -> None:
    rows = reports.width_table(found, width).rows
    has_intervals = rows[0]["low"] is not None
    cells = {
        row["ranker"]: [f"{row['mrr']:.3f}"]
        + ([f"<small>{row['low']:.3f}–{row['high']:.3f}</small>"] if has_intervals else [])
        for row in rows
    }
    _show([f"At XTS ±{width}", "MRR", *["95%"] * has_intervals], cells, colours, chosen)


def of_every_set(results: Results, by: str, width: int, colours: Mapping[str, str], chosen: str | None) -> None:
    """In the order of the set `by`."""
    in_order = [row["ranker"] for row in reports.width_table(results[by], width).rows]
    cells = {
        name: [f"{found[name].mean()[width]:.3f}" if name in found else "–" for found in results.values()]
        for name in (*in_order, *reports.rankers_in(results))
    }
    _show([f"MRR at XTS ±{width}", *results], cells, colours, chosen)


def _show(
    titles: Sequence[str], cells: Mapping[str, Sequence[str]], colours: Mapping[str, str], chosen: str | None
) -> None:
    head = "".join(f"<th>{escape(title)}</th>" for title in titles)
    rows = [
        f'<tr data-ranker="{escape(name)}" aria-current="{str(name == chosen).lower()}" '
        f'style="--colour: {colours[name]}"><td>{_name(name)}</td>{"".join(f"<td>{one}</td>" for one in own)}</tr>'
        for name, own in cells.items()
    ]
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table>"
    st.html(f'<div class="ll-table ll-standings">{table}</div>')


def _name(ranker: str) -> str:
    name, space, model = full_name(ranker).partition(" ")
    return escape(name) + (f"{space}<small>{escape(model)}</small>" if model else "")


def save_buttons(found: Mapping[str, Ranking], width: int) -> None:
    whole = reports.width_table(found, width)
    widgets.save_csv("↓ CSV", lambda: reports.with_name_column(whole), "rankers")
    widgets.save_button("↓ LaTeX", reports.with_full_names(whole).to_latex, "rankers.tex")
