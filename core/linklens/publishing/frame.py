"""What surrounds each page of a site: the way to the others, the choice of run, and the credits."""

import base64
import json
from collections.abc import Sequence
from functools import cache

from markupsafe import Markup

from linklens.corpora.load import BUILT_IN
from linklens.corpora.public.credits import CREDITS, Credit
from linklens.figures import arrows, bundling
from linklens.keys import digest
from linklens.models import short_name
from linklens.publishing.page import Page, short_key
from linklens.publishing.sheet import link, menu
from linklens.reports import questions
from linklens.reports.runs import doubts_about
from linklens.store.runs import Run
from linklens.version import __version__

_OWN_ASSETS = bundling.ASSETS.parents[1] / "publishing" / "assets"
_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{question} · {subject}</title><link rel="icon" href="data:image/svg+xml;base64,{icon}">
<link rel="stylesheet" href="{style}"><script defer src="{script}"></script></head>
<body class="standalone site"><header>{runs}<nav aria-label="Pages">{pages}</nav></header>
<main>{doubts}<h1>{question}</h1>
{body}
</main><footer>{footer}</footer></body></html>
"""


@cache
def assets() -> dict[str, str]:
    """The arrow view's class names would catch Plotly's, so its page has a style of its own."""
    shared = [bundling.ASSETS / "markup.css", _OWN_ASSETS / "site.css"]
    example_style = bundling.style(bundling.ASSETS / "examples.css")
    saving_style = bundling.style(bundling.ASSETS / "chart_export.css")
    return {
        "charts.css": bundling.style(bundling.ASSETS / "standalone.css", *shared),
        "charts.js": _classic(bundling.script(_OWN_ASSETS / "chart_page.js"), saving_style),
        "passage.css": f"{arrows.style()}\n{bundling.style(*shared)}",
        "passage.js": _classic(bundling.script(_OWN_ASSETS / "passage_page.js"), example_style),
    }


def _classic(module: str, style: str) -> str:
    """A page that is opened from disk may not load a module. The default export is called with its parts' style."""
    declared = module.replace("export default function start(", "function start(")
    return f"(() => {{\n'use strict';\n{declared}\nstart({json.dumps(style)});\n}})();\n"


def _versioned(name: str) -> str:
    """So that a browser does not keep the one of an earlier site."""
    return f"{name}?v={digest(assets()[name])[:8]}"


class Frame:
    def __init__(self, pages: Sequence[Page], credit: str | None) -> None:
        self._pages = pages
        self._credit = credit
        self._runs = list({page.run.key: page.run for page in pages if page.run}.values())

    def around(self, page: Page) -> str:
        kind = "passage" if page.question == questions.PASSAGE else "charts"
        doubts = doubts_about(page.run) if page.run else []
        return Markup(_PAGE).format(
            question=page.question.title,
            subject=self._name(page.run) if page.run else "Linklens",
            icon=base64.b64encode((bundling.ASSETS / "icon.svg").read_bytes()).decode(),
            style=_versioned(f"{kind}.css"),
            script=_versioned(f"{kind}.js"),
            runs=self._choice_of_run(page),
            pages=self._navigation(page),
            doubts=Markup().join(Markup('<p class="doubt-about">{}</p>').format(one) for one in doubts),
            body=page.body,
            footer=Markup().join(Markup("<p>{}</p>").format(one) for one in self._credits(page)),
        )

    def _name(self, run: Run) -> str:
        is_ambiguous = sum(one.title == run.title for one in self._runs) > 1
        return run.title + f" ({len(run.ids):,} passages, {run.options.dtype}, {short_key(run)})" * is_ambiguous

    def _first_pages(self, run: Run) -> dict[questions.Question, str]:
        first: dict[questions.Question, str] = {}
        for page in (page for page in self._pages if page.run is None or page.run.key == run.key):
            first.setdefault(page.question, page.file)
        return first

    def _navigation(self, page: Page) -> Markup:
        pages = self._first_pages(page.run or self._runs[0]).items()
        of_runs = {one.question for one in self._pages if one.run}
        return Markup().join(
            link(one.brief, file, is_current=one == page.question, look="of-run" * (one in of_runs))
            for one, file in pages
        )

    def _choice_of_run(self, page: Page) -> Markup:
        """Each leads to the same question, if it has a page for that."""
        if page.run is None:
            return Markup("<b>CL-SciSumm</b>")
        if len(self._runs) == 1:
            return Markup("<b>{}</b>").format(page.run.title)
        pages = {run.key: self._first_pages(run) for run in self._runs}
        files = {key: first.get(page.question, first[questions.HEADS]) for key, first in pages.items()}
        return menu("Run", {files[run.key]: self._name(run) for run in self._runs}, files[page.run.key])

    def _credits(self, page: Page) -> list[Markup | str]:
        run = page.run
        public = [CREDITS[run.corpus]] if run and run.corpus in CREDITS else []
        said: list[Markup | str] = [*map(_credit_line, {one.key: one for one in (*public, *page.credits)}.values())]
        if public:
            said.append("Its text and labels are shown here in passages, under that licence.")
        if run and run.corpus == "samples":
            said.append("The sample stories come with Linklens. A language model wrote and labelled them.")
        if run and run.corpus not in BUILT_IN:
            unnamed = "Whoever published this site supplied it, and named no makers or licence."
            said.append(f"Corpus: {short_name(run.corpus)}. {self._credit or unnamed}")
        return [*said, *([run.caption] if run else []), f"Published with Linklens {__version__}."]


def _credit_line(credit: Credit) -> Markup:
    licence = link(credit.licence, credit.licence_url)
    return Markup("Corpus: {}, by {}. Licence: {}.").format(link(credit.title, credit.home), credit.makers, licence)
