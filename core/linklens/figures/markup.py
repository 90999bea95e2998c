"""A page's sentences as HTML, for the dashboard and a published site. Any text given to these stays text.

`explained` holds the terms that the page has explained so far.
"""

import html
from collections.abc import Sequence

from linklens.figures import terms


def answer(text: str, explained: set[str]) -> str:
    """Coming first on the page, it explains every term."""
    own: set[str] = set()
    marked = terms.marked(text, own)
    explained.update(own)
    return f'<p class="ll-answer" data-answer>{marked}</p>'


def finding(text: str, explained: set[str]) -> str:
    return f'<p class="ll-finding">{terms.marked(text, explained)}</p>'


def note(text: str, explained: set[str]) -> str:
    return f'<p class="ll-note">{terms.marked(text, explained)}</p>'


def facts(texts: Sequence[str], caution: str = "") -> str:
    spans = [f'<span class="ll-fact">{html.escape(text)}</span>' for text in texts]
    return "".join(spans) + (f'<span class="ll-fact caution">{html.escape(caution)}</span>' if caution else "")
