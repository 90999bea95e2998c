"""The links of a user's own text, and all that an edit of it needs, in one job."""

from dataclasses import dataclass
from pathlib import Path

from linklens.corpora.decoding import read_text
from linklens.corpora.editing import carry_mentions
from linklens.corpora.load import load_corpus
from linklens.store.runs import get_run
from linklens.studies.heads.linking import ensure_links
from linklens.studies.requests import Request
from linklens.studies.resolving.finding import MentionsRequest, Proposal
from linklens.studies.texts import own_passage


@dataclass(frozen=True, kw_only=True)
class RedrawRequest(Request[list[Proposal]]):
    """The links are stored. It answers with the likely mentions of the edited words, if there are any."""

    run: str
    labelled: Path
    edited: Path | None = None
    cut_from: tuple[Path, ...] = ()  # earlier labelled texts, whose words the edit may put back
    all_mentions: bool = False

    def perform(self) -> list[Proposal]:
        run = get_run(self.run)
        passage = load_corpus(self.labelled, role="text").passages[0]
        proposals = []
        if self.edited:
            proposals = MentionsRequest(file=self.edited, all_mentions=self.all_mentions, is_unasked=True).perform()
            text = read_text(self.edited)
            spans = [(one.start, one.end) for one in proposals]
            earlier = [load_corpus(file, role="text").passages[0] for file in self.cut_from]
            passage = own_passage(text, carry_mentions(passage.text, passage.mentions, text, spans, earlier))
        if passage.mentions:
            ensure_links(run, [passage], run.heads)
        return proposals
