"""A site's page, and the name of its file, which is its address and does not depend on what else is published."""

import re
from dataclasses import dataclass, field

from markupsafe import Markup

from linklens.corpora.public.credits import Credit
from linklens.keys import digest
from linklens.reports.questions import Question
from linklens.store.runs import Run

_DIGITS = 8


@dataclass(frozen=True)
class Page:
    file: str
    question: Question  # of several pages with the same one, the first is linked to from the others
    body: Markup
    run: Run | None
    credits: list[Credit] = field(default_factory=list)  # beside that of the run's corpus


def short_key(run: Run) -> str:
    return run.key[:_DIGITS]


def file_of(kind: str, run: Run | None, *variant: str) -> str:
    """A user's words are not put in a file's name."""
    safe = (one if re.fullmatch(r"[a-z0-9_-]{1,24}", one) else digest(one)[:_DIGITS] for one in variant if one)
    return "-".join([kind, *([short_key(run)] if run else []), *safe]) + ".html"
