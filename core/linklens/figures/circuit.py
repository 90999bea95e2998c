"""The circuit as one picture: the prompt's words across, layers upwards, heads as nodes and paths as curves."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from linklens.coreference.paths import THROUGH
from linklens.figures.charts import BLUE, GREY, RED, SERIES, axis, figure, line, translucent
from linklens.figures.head_grid import RING
from linklens.figures.word_axis import Needs, WordAxis, label, text_width
from linklens.head import Head
from linklens.reports.patching.circuit import CircuitView, Edge, Node
from linklens.reports.plain import percent

_THROUGH_COLOURS = dict(zip(THROUGH, SERIES[1:], strict=False))
_LEAST_WIDTH = 900  # for its words not to overprint
_LARGEST_NODE = 22
_NAME_GAP = 16
_DASH = "6px,3px"
_CURVE = np.linspace(0, 1, 25)
_ATTENTION_FROM = 0.03
_FLOOR = -2.4  # the rows of nodes start at 0, and the bars of attention stand beneath them
_TALLEST_BAR = 1.1
_UNSEEN: dict[str, Any] = {"mode": "markers", "marker": {"color": translucent(GREY, 0)}, "showlegend": False}


class _Point(NamedTuple):
    x: float
    y: float


def _name(node: Node) -> str:
    return f"{node.head.label}: {percent(node.effect.value)}"


class _Layout:
    """Each head has a row. Paths keep between the first word that has heads and the last, and names outside."""

    def __init__(self, view: CircuitView) -> None:
        nodes = sorted(view.nodes.values(), key=lambda node: (node.head.layer, node.word, node.head.head))
        acting = sorted({node.word for node in nodes})
        self.leftwards = {node.head for node in nodes if node.word == acting[0] and len(acting) > 1}
        self.widths = {node.head: _NAME_GAP + text_width(f"{_name(node)}  {node.kind}") for node in nodes}
        needs = Needs(
            acting,
            before=max((self.widths[head] for head in self.leftwards), default=0),
            after=max(width for head, width in self.widths.items() if head not in self.leftwards),
        )
        self.words = WordAxis.of(view.words, needs, view.interest)
        self.points = {node.head: _Point(self.words.places[node.word], row) for row, node in enumerate(nodes)}
        self.right = self.words.places[acting[-1]]
        self.left = self.words.places[acting[0]] if self.leftwards else self.words.start

    def anchor(self, head: Head) -> _Point:
        """Where its name is set out from."""
        return _Point(self.left if head in self.leftwards else self.right, self.points[head].y)

    def middle(self, start: _Point, end: _Point, shift: float) -> float:
        """Where a path turns. It keeps clear of the heads that it passes, and within one word is a bow."""
        reach = 22 + 20 * (end.y - start.y) ** 0.85 + shift
        if start.x == end.x and self.right - end.x > end.x - self.left:
            return min(end.x + reach, self.right)
        halfway = (start.x + end.x) / 2 + shift
        return max(self.left, min(halfway, end.x - reach)) if start.x <= end.x else halfway


def _curve(start: _Point, end: _Point, middle: float) -> dict[str, list[float]]:
    """Level at both ends."""
    weights = np.stack([(1 - _CURVE) ** 3, 3 * _CURVE * (1 - _CURVE) ** 2, 3 * _CURVE**2 * (1 - _CURVE), _CURVE**3]).T
    x, y = (weights @ np.array([start, (middle, start.y), (middle, end.y), end])).T.round(3).tolist()
    return {"x": x, "y": y}


def _edge(edge: Edge, layout: _Layout, selected: Head | None) -> dict[str, Any]:
    sender, receiver, through = edge.path
    start, end = layout.points[sender], layout.points[receiver]
    shift = 8.0 * (THROUGH.index(through) - 1)  # two heads can be joined through several inputs
    size = abs(float(edge.effect.value))
    style = {
        "width": round(1 + 3.5 * min(size / 0.2, 1) ** 0.7, 1),
        "dash": "solid" if edge.effect.value > 0 else _DASH,
    }
    return line(
        through,
        **_curve(start, end, layout.middle(start, end, shift)),
        colour=_THROUGH_COLOURS[through],
        mode="lines",
        line=style,
        opacity=0.9 if selected in (None, sender, receiver) else 0.55,
        showlegend=False,
        hoverinfo="skip",
    )


def _edge_readings(edges: Sequence[Edge], curves: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Unseen points halfway along, so that a curve's ends do not take the clicks that are meant for a head."""
    x, y = ([curve[name][len(_CURVE) // 2] for curve in curves] for name in "xy")
    text = [f"{edge.path.label}<br>{edge.effect.in_words('.1%')}" for edge in edges]
    return line("paths", x, y, GREY, text=text, hoverinfo="text", **_UNSEEN)


def _legend(edges: Sequence[Edge]) -> list[dict[str, Any]]:
    entries = {
        f"path to a {through}": {"color": colour}
        for through, colour in _THROUGH_COLOURS.items()
        if any(edge.path.through == through for edge in edges)
    }
    if any(edge.effect.value < 0 for edge in edges):
        entries["pulls the other way"] = {"color": GREY, "dash": _DASH}
    return [
        line(name, [None], [None], GREY, mode="lines", line=style | {"width": 3}) for name, style in entries.items()
    ]


def _attended_words(node: Node, layout: _Layout) -> list[int]:
    return [word for word in layout.words.places if node.attention[word] >= _ATTENTION_FROM]


def _attention(node: Node, layout: _Layout) -> list[dict[str, Any]]:
    """Bars that stand on the words."""
    words = _attended_words(node, layout)
    shares = node.attention[words]
    bars = {
        "type": "bar",
        "name": f"where {node.head.label} attends",
        "x": [layout.words.places[word] for word in words],
        "y": (shares / max(shares.max(initial=0), 0.3) * _TALLEST_BAR).round(3).tolist(),
        "base": _FLOOR,
        "width": 20,
        "marker": {"color": translucent(BLUE, 0.45)},
        "text": list(map(percent, shares)),
        "textposition": "outside",
        "textfont": {"size": 11},
        "constraintext": "none",
        "hoverinfo": "skip",
        "unselected": {"marker": {"opacity": 1}},
        "showlegend": True,
    }
    return [bars] if words else []


def _nodes(view: CircuitView, layout: _Layout, together: Sequence[Head]) -> list[dict[str, Any]]:
    nodes = list(view.nodes.values())
    sizes = np.abs([node.effect.value for node in nodes])
    widths = dict(
        zip(view.nodes, (8 + (_LARGEST_NODE - 8) * np.sqrt(sizes / sizes.max())).round().tolist(), strict=True)
    )

    def markers(name: str, heads: Sequence[Head], marker: dict[str, Any], **options: Any) -> dict[str, Any]:
        x, y = ([layout.points[head][n] for head in heads] for n in range(2))
        steady = {"unselected": {"marker": {"opacity": 1}, "textfont": {}}, "cliponaxis": False}
        return line(name, x, y, GREY, **{"mode": "markers", "marker": marker} | steady | options)

    ringed = [head for head in view.nodes if head in together]
    rings = RING | {"size": [widths[head] + 7 for head in ringed]}
    discs = {
        "size": list(widths.values()),
        "color": [BLUE if node.effect.value > 0 else RED for node in nodes],
        "opacity": 1,
        "line": {"width": 0},
    }
    readings = [f"<b>{one.head.label}</b>: {one.kind}<br>{one.effect.in_words('.1%')}" for one in nodes]
    named = {"customdata": list(map(str, view.nodes)), "text": readings, "hoverinfo": "text", "showlegend": False}
    return [
        *([markers("in the set", ringed, rings, hoverinfo="skip")] if ringed else []),
        markers("heads", list(view.nodes), discs, **named),
    ]


def _targets_on_names(layout: _Layout) -> dict[str, Any]:
    """Unseen points, so that a click on a head's name is a click on the head."""
    along = [
        (layout.anchor(head).x + (-step if head in layout.leftwards else step), point.y, str(head))
        for head, point in layout.points.items()
        for step in range(2 * _NAME_GAP, int(layout.widths[head]), _NAME_GAP)
    ]
    x, y, heads = map(list, zip(*along, strict=True))
    return line("names", x, y, GREY, customdata=heads, hoverinfo="none", **_UNSEEN)


def _names(view: CircuitView, layout: _Layout, selected: Head | None) -> list[dict[str, Any]]:
    found = []
    for head, node in view.nodes.items():
        is_left = head in layout.leftwards
        parts = [f"<b>{_name(node)}</b>", node.kind]
        found.append(
            {
                **layout.anchor(head)._asdict(),
                "text": " \u2002".join(reversed(parts) if is_left else parts),
                "xanchor": "right" if is_left else "left",
                "xshift": -_NAME_GAP if is_left else _NAME_GAP,
                "showarrow": False,
                "font": {"size": 12},
                **({"bgcolor": translucent(BLUE, 0.2)} if head == selected else {}),
            }
        )
    return found


def _layers(layout: _Layout) -> dict[int, list[float]]:
    """The rows of each."""
    return {
        layer: [layout.points[head].y for head in heads] for layer, heads in groupby(layout.points, lambda h: h.layer)
    }


def _backdrop(layout: _Layout, selected: Node | None) -> list[dict[str, Any]]:
    """A band for every other layer, a line up from each word at which a head acts, and one across to a distant name."""
    under = {"layer": "below", "line": {"width": 0}}
    bands = [
        {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "y0": min(rows) - 0.5, "y1": max(rows) + 0.5, **under}
        | {"fillcolor": translucent(GREY, 0.08)}
        for rows in list(_layers(layout).values())[::2]
    ]
    tops = {point.x: point.y for point in layout.points.values()}
    stroke = {"layer": "below", "line": {"width": 1, "color": translucent(GREY, 0.5)}}
    barred = [layout.words.places[word] for word in _attended_words(selected, layout)] if selected else []
    feet = {x: -0.5 if x in barred else _FLOOR for x in tops}
    uprights = [{"type": "line", "x0": x, "x1": x, "y0": feet[x], "y1": y, **stroke} for x, y in tops.items()]
    leaders = [
        {"type": "line", "x0": x, "x1": layout.right + _NAME_GAP - 4, "y0": y, "y1": y, "layer": "below"}
        | {"line": {"width": 1, "color": GREY, "dash": "1px,3px"}}
        for head, (x, y) in layout.points.items()
        if layout.anchor(head).x != x
    ]
    return [*bands, *uprights, *leaders]


def circuit_picture(
    view: CircuitView, *, together: Sequence[Head] = (), selected: Head | None = None, height: int = 440
) -> go.Figure:
    """The `selected` head, if it is one of the circuit's, shows what it attends to."""
    layout = _Layout(view)
    selected = selected if selected in view.nodes else None
    curves = [_edge(edge, layout, selected) for edge in view.edges]
    traces = [
        *(_attention(view.nodes[selected], layout) if selected else []),
        *curves,
        *_legend(view.edges),
        *([_edge_readings(view.edges, curves)] if curves else []),
        _targets_on_names(layout),
        *_nodes(view, layout, together),
    ]
    layers = _layers(layout)
    answer, other_answer = map(label, view.circuit.meta.answers)
    bare = {"showgrid": False, "zeroline": False}
    return figure(
        traces,
        view.caption,
        height=height,
        least_width=_LEAST_WIDTH,
        xaxis={**layout.words.ticks(f"→ {answer}<br>→ <i>{other_answer}</i>"), **bare, "fixedrange": True},
        yaxis=axis(
            "Layer",
            range=[_FLOOR, len(layout.points) - 0.4],
            tickvals=[float(np.mean(rows)) for rows in layers.values()],
            ticktext=list(map(str, layers)),
            **bare,
        ),
        annotations=_names(view, layout, selected),
        shapes=_backdrop(layout, view.nodes[selected] if selected else None),
        margin={"l": 10, "r": 10, "t": 24, "b": 38},
        plot_bgcolor=translucent(GREY, 0),
        hovermode="closest",
        dragmode=False,
        showlegend=True,
    )
