"""The choices that the page's views share. Their options explain themselves, so that they need no labels above them."""

from collections.abc import Mapping, Sequence
from typing import Any

from linklens.citations.catalogue import full_name
from linklens.citations.xts import WIDTHS
from linklens.dashboard import address
from linklens.reports.citations import set_labels
from linklens.studies.citations.experiment import Results

OF_ONE_SET = ("citance", "topic")
SET_WIDTH = 164  # with the choice of width, it fills one row of a phone


def among(label: str, name: str, labels: Mapping[str, str], **settings: Any) -> str:
    """The label is for screen readers."""
    return address.choice(label, name, list(labels), format_func=labels.get, label_visibility="collapsed", **settings)


def whole(results: Results) -> str:
    """The set that is shown unless another is chosen."""
    return next(iter(set_labels(results)))


def set_name(results: Results) -> str:
    return among("Set", "set", set_labels(results), resets=OF_ONE_SET, width=SET_WIDTH)


def width() -> int:
    labels = {str(one): f"XTS ±{one}: " + (f"within {one}" if one else "exact") for one in WIDTHS}
    return int(among("XTS width", "width", labels, width=172))


def ranker(label: str, name: str, options: Sequence[str], default: str, *, before: str = "") -> str:
    """An option that is empty stands for no ranker."""
    labels = {one: f"{before}{full_name(one) or 'no other ranker'}" for one in options}
    return among(label, name, labels, default=default, width="stretch" if before else 310)


def listed(known: Sequence[str]) -> list[str] | None:
    """The rankers that the address names one by one, if it does."""
    given = address.get("rankers")
    return None if given is None else [name for name in dict.fromkeys(given.split(",")) if name in known]
