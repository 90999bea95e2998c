"""The body of a site's page, written from top to bottom. Any text given to it stays text."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from urllib.parse import urlencode

import plotly.graph_objects as go
from markupsafe import Markup

from linklens.figures import markup, preview, tables
from linklens.figures.blocks import Block, Chart, Finding, Listing, Note
from linklens.head import Head, parse_head
from linklens.reports.methods.paragraph import Methods
from linklens.reports.runs import run_facts
from linklens.reports.table import Table
from linklens.store.runs import Run

_HEAD_IN_A_CELL = re.compile(r"(?<=>)L\d{1,3} H\d{1,3}(?=</td>)")


def menu(label: str, options: Mapping[str, str], chosen: str) -> Markup:
    """Links to pages, by file. Unlike a list box, it does not leave the page as a key moves through it."""
    if len(options) < 2:
        return Markup()
    links = Markup().join(link(text, file, is_current=file == chosen) for file, text in options.items())
    # Firefox would stop at a list that scrolls.
    form = '<details class="menu"><summary><small>{}</small> {}</summary><div tabindex="-1">{}</div></details>'
    return Markup(form).format(label, options[chosen], links)


def link(text: str, address: str, *, is_current: bool = False, look: str = "") -> Markup:
    more = Markup(' aria-current="page"') * is_current + Markup(' class="{}"').format(look) * bool(look)
    return Markup('<a href="{}"{}>{}</a>').format(address, more, text)


class Sheet:
    def __init__(self, arrows: str = "", slice_name: str = "all") -> None:
        """`arrows` is the page that a head leads to."""
        self._parts: list[Markup] = []
        self._explained: set[str] = set()
        self._arrows = arrows
        self._slice = {} if slice_name == "all" else {"slice": slice_name}

    @property
    def html(self) -> Markup:
        return Markup("\n").join(self._parts)

    def add(self, html: Markup) -> None:
        self._parts.append(html)

    def answer(self, text: str) -> None:
        self.add(Markup(markup.answer(text, self._explained)))

    def finding(self, text: str) -> None:
        self.add(Markup(markup.finding(text, self._explained)))

    def note(self, text: str) -> None:
        self.add(Markup(markup.note(text, self._explained)))

    def table(self, table: Table) -> None:
        def linked(cell: re.Match[str]) -> str:
            return link(cell[0], self._address(parse_head(cell[0]))) if self._arrows else cell[0]

        self.add(Markup(_HEAD_IN_A_CELL.sub(linked, tables.as_html(table))))

    def facts(self, run: Run) -> None:
        self.add(Markup("<div>{}</div>").format(Markup(markup.facts(*run_facts(run)))))

    def _address(self, system: Head | str) -> str:
        return f"{self._arrows}?{urlencode(self._slice | {'head': system})}"

    def arrow_links(self, labels: Mapping[Head | str, str], *, primary: bool = False) -> None:
        with self.part("row"):
            for system, label in labels.items():
                self.add(link(label, self._address(system), look="button" + " primary" * primary))

    @contextmanager
    def part(self, look: str) -> Iterator[None]:
        self.add(Markup('<div class="{}">').format(look))
        yield
        self.add(Markup("</div>"))

    @contextmanager
    def fold(self, title: str) -> Iterator[None]:
        self.add(Markup('<details class="fold"><summary>{}</summary>').format(title))
        with self.part("stack"):
            yield
        self.add(Markup("</details>"))

    def blocks(self, parts: Iterable[Block]) -> None:
        for part in parts:
            match part:
                case Finding(text):
                    self.finding(text)
                case Note(text):
                    self.note(text)
                case Listing(shown):
                    self.table(shown)
                case Chart(figure, name):
                    self.chart(figure, name)
                case Methods():
                    self.methods(part)

    def methods(self, paragraph: Methods) -> None:
        self.add(Markup('<h2>Methods</h2><p class="ll-note">{}</p>').format(paragraph.text))
        if paragraph.bibtex:
            self.add(Markup('<pre tabindex="0">{}</pre>').format(paragraph.bibtex))

    def chart(self, figure: go.Figure, name: str, *, has_heads: bool = False, over: Markup | None = None) -> None:
        """A click on a chart that `has_heads` leads to that head's arrows."""
        drawn = json.loads(figure.to_json(validate=False))
        drawn["layout"].pop("template", None)
        leads = Markup(' data-leads="{}"').format(self._address("")) * has_heads
        is_wide = name == "circuit"  # the others can be drawn at any width
        form = (
            '<figure class="chart{wide}" data-name="{name}"{leads}><script type="application/json">{json}</script>'
            '<div class="frame"><div id="chart-{name}" style="height: {height}px" role="img" aria-label="{source}">'
            "<div></div></div>{over}</div></figure>"
        )
        self.add(
            Markup(form).format(
                wide=" wide" * is_wide,
                name=name,
                leads=leads,
                # With no "<" left in the data, no text can end its script element.
                json=Markup(json.dumps(drawn, separators=(",", ":")).replace("<", "\\u003c")),
                height=figure.layout.height,
                source=figure.layout.meta["source"],
                over=over or "",
            )
        )

    def heatmap(self, figure: go.Figure, name: str, run: Run, first: Head) -> None:
        """Of a `head_grid`. A link lies over each cell, and the keyboard enters them at `first`."""
        layers, per_layer = run.shape
        values = figure.data[0].z
        form = '<a data-head="{}" href="{}" aria-label="{}: {}" tabindex="{}"></a>'
        cells = [
            Markup(form).format(
                str(head), self._address(head), head.label, _value(values[head.head][head.layer]), -(head != first)
            )
            for head in sorted(run.heads, key=lambda head: (head.layer, -head.head))
        ]
        edge = figure.layout.margin
        place = f"inset: {edge.t}px {edge.r}px {edge.b}px {edge.l}px; --layers: {layers}; --heads: {per_layer}"
        over = Markup('<style>{}</style><div class="grid" role="group" aria-label="{}" style="{}">{}</div>').format(
            Markup(preview.style(figure, f"#chart-{name}")),
            "Heads: layers run across and heads up. Arrow keys move, and Enter opens a head's links.",
            place,
            Markup().join(cells),
        )
        self.chart(figure, name, over=over)


def _value(cell: float | None) -> str:
    return "none" if cell is None else f"{cell:.3f}"
