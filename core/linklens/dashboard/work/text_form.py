"""A text of the user's own, from its typed words to its groups."""

from dataclasses import replace
from typing import ClassVar

from linklens.corpora.alignment import is_edit, moved_spans
from linklens.corpora.decoding import PASTED
from linklens.corpora.editing import carry_mentions
from linklens.corpora.prepare import count_anaphors
from linklens.corpora.proposals import MAX_TEXT_CHARACTERS
from linklens.dashboard.work import draft
from linklens.dashboard.work.form import Form, State, Step, changed, save_text
from linklens.jobs import Job
from linklens.reports.passages import opening_words
from linklens.reports.resolving import as_corpus
from linklens.studies.heads.redrawing import RedrawRequest
from linklens.studies.resolving.finding import MentionsRequest, Proposal
from linklens.studies.resolving.text import Resolved, ResolveRequest

EXAMPLE = (
    "Hannah handed the violin to Marcus because he had the steadier hands. He tuned it while she searched the attic "
    "for the bow. When their grandmother heard the first note, she put down her book and listened."
)
TEXT_FILE = f"text{PASTED}"
_CUTS_KEPT = 5


def cut_from(state: State) -> list[str]:
    """The last labelled texts that an edit took mentions from, the latest first. Earlier versions hold their files."""
    return state.get("cut_from", "").split()


def _with_warnings(step: Step, job: Job) -> Step:
    return replace(step, note=" ".join([*job.warnings, step.note]).strip())


class TextForm(Form):
    name = noun = "text"
    kind = "text"
    # The labelled text; the last one before it whose links were drawn; words that have no mentions yet; and what
    # the resolver made of it.
    inputs = ("draft", "before", "typed", "resolved")
    box_files: ClassVar = {"typed": TEXT_FILE}
    defaults: ClassVar = {"typed": EXAMPLE}

    def title(self, state: State) -> str:
        return opening_words(self.words(state, "typed")) or opening_words(self._labelled(state) or "")

    def _labelled(self, state: State) -> str | None:
        passage = draft.load(state.get("draft"))
        return passage.text if passage else None

    def words(self, state: State, field: str) -> str:
        labelled = self._labelled(state) if field == "typed" and field not in state else None
        return super().words(state, field) if labelled is None else labelled

    def with_words(self, state: State, field: str, words: str) -> State:
        if field == "typed" and words == self._labelled(state):
            return changed(state, typed=None)
        return super().with_words(state, field, words)

    def is_other_work(self, state: State, field: str, words: str) -> bool:
        if field != "typed" or not words.strip() or not self.inputs_of(state):
            return False
        earlier = [text for text in (self.words(state, field), self._labelled(state)) if text and text.strip()]
        # Past the limit, comparing them would take long.
        is_too_long = max(map(len, [words, *earlier])) > MAX_TEXT_CHARACTERS
        return bool(earlier) and not is_too_long and not any(is_edit(text, words) for text in earlier)

    def ready(self, state: State) -> State:
        return super().ready(state) if self.inputs_of(state) else self.with_words(state, "typed", EXAMPLE)

    def with_answer(self, state: State, job: Job) -> Step | None:
        if isinstance(job.request, MentionsRequest):
            return _with_warnings(self._with_mentions(state, job.answer(job.request)), job)
        if isinstance(job.request, RedrawRequest) and job.request.edited:
            return self._with_mentions(state, job.answer(job.request))
        if isinstance(job.request, ResolveRequest):
            return _with_warnings(self._resolved(state, job.answer(job.request)), job)
        return None

    def completes_a_step(self, job: Job) -> bool:
        return isinstance(job.request, RedrawRequest)

    def _with_mentions(self, state: State, proposals: list[Proposal]) -> Step:
        text = self.words(state, "typed")
        spans = [(one.start, one.end) for one in proposals]
        old = draft.load(state.get("draft"))
        if old is None:
            found = draft.save(text, carry_mentions("", (), text, spans))
            return Step("Find mentions", changed(state, draft=found, typed=None))
        earlier = list(filter(None, map(draft.load, cut_from(state))))
        labelled = draft.save(text, carry_mentions(old.text, old.mentions, text, spans, earlier))
        last_drawn = state.get("draft" if draft.was_linked(old) else "before")
        gone = moved_spans(old.text, text, [one[:2] for one in old.mentions]).count(None)
        note = (
            f"The edit removed {gone:,} of the {len(old.mentions):,} mentions. Undo brings them back." if gone else ""
        )
        if gone:
            state = changed(state, cut_from=" ".join([state["draft"], *cut_from(state)][:_CUTS_KEPT]))
        return Step("Take over the edit", changed(state, draft=labelled, before=last_drawn, typed=None), note)

    def _resolved(self, state: State, resolved: Resolved) -> Step:
        passage = resolved.texts[0].passage
        old = draft.load(state.get("draft"))
        note = "Resolve replaced the groups. Undo brings them back." if old and count_anaphors([old]) else ""
        found = save_text("resolved.jsonl", as_corpus(resolved))
        labelled = draft.save(passage.text, passage.mentions)
        state = changed(state, draft=labelled, resolved=found, before=None, typed=None, cut_from=None)
        return Step("Resolve", state, note)
