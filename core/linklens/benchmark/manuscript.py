"""Checking a manuscript against the PDFs of its 60 references, and then its next draft."""

import json
import tempfile
from collections.abc import Iterator
from html import escape
from itertools import cycle, islice
from pathlib import Path

from linklens.benchmark.browser import chromium
from linklens.benchmark.setup import Comparison, Setup, run_python
from linklens.citations.wording import without_markers
from linklens.corpora.public.scisumm import Topic, load_topics
from linklens.errors import LinklensError
from linklens.files import Stamp, stamp

_REFERENCES = 60
_CITANCES_EACH = 3
_GOAL_SECONDS = 60


def _title(number: int, topic: Topic) -> str:
    """A topic may serve twice, and is then to be another paper."""
    return f"Report {number} on {' '.join(topic.paper.texts[0].split()[:10]).strip('.')}"


def _print_papers(topics: list[Topic], folder: Path) -> None:
    with chromium() as browser, browser.new_page() as page:
        for number, topic in enumerate(topics, start=1):
            front = f"<h2>{escape(_title(number, topic))}</h2><p>Ann Lee<h3>Abstract</h3>"
            page.set_content(
                f"{front}<div style='columns: 2; font-size: 10pt'>{escape(' '.join(topic.paper.texts[1:]))}"
            )
            page.pdf(path=folder / f"{number}.pdf", margin=dict.fromkeys(("top", "left", "bottom", "right"), "2cm"))


def _draft(topics: list[Topic], opening: str) -> str:
    numbered = list(enumerate(topics, start=1))
    claims = (
        f"{without_markers(citance).strip(' .').capitalize()} [{number}]."
        for number, topic in numbered
        for citance in topic.queries[:_CITANCES_EACH]
    )
    entries = (f"[{number}] A. Lee. 2020. {_title(number, topic)}. Proceedings." for number, topic in numbered)
    return "\n\n".join(["A Survey", "Introduction", opening, *claims, "References", *entries])


def _kept_papers(cache: Path) -> set[Stamp]:
    """A paper is written there each time that it is read."""
    return set(map(stamp, cache.glob("papers/*")))


def drafts(_setup: Setup) -> Iterator[Comparison]:
    topics = list(islice(cycle(topic for topic in load_topics()[0] if topic.citances), _REFERENCES))
    with tempfile.TemporaryDirectory() as folder:
        papers, cache, manuscript = (Path(folder, name) for name in ("papers", "cache", "draft.txt"))
        _print_papers(topics, papers)
        command = [
            "-m",
            "linklens",
            "check",
            str(manuscript),
            f"--papers={papers}",
            "--ranker=fusion-lexical",
            "--json",
        ]
        manuscript.write_text(_draft(topics, "This is the first draft."), encoding="utf-8")
        first = run_python(command, cache)
        read_first = _kept_papers(cache)
        manuscript.write_text(_draft(topics, "The second draft cites a corpus for its size [1]."), encoding="utf-8")
        second = run_python(command, cache)
        read_again = _kept_papers(cache) - read_first
    rows = json.loads(next(line for line in first.output.splitlines() if line.startswith("[")))
    if (checked := len({row["paper"] for row in rows if row["citance"]})) < _REFERENCES:
        raise LinklensError(f"The benchmark's manuscript had only {checked} of its {_REFERENCES} references checked.")
    name = f"`check` with fusion-lexical, {_REFERENCES} PDFs, {len(rows)} citations"
    yield Comparison(name, "the goal", "s", first.seconds, _GOAL_SECONDS)
    yield Comparison("The next draft", "the first", "s", second.seconds, first.seconds)
    yield Comparison("The next draft", "the first", "papers read", len(read_again), len(read_first))
