"""A manuscript with its papers, the references that they were given to, and the author's ticks and notes."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from linklens.dashboard.work.form import Form, State, Step, changed, read_text, save_text
from linklens.errors import DamagedFileError
from linklens.jobs import Job
from linklens.store.uploads import find_upload, reference_to
from linklens.studies.citations.manuscript.checked import Checked
from linklens.studies.citations.manuscript.checking import ReferencesRequest
from linklens.studies.citations.manuscript.review import Remark

# A citation's box is one of these, a colon and its id.
TICK, NOTE = "ticked", "note"


@dataclass(frozen=True)
class FoundInManuscript:
    checked: Checked
    warnings: list[str]


FOUND_IN_MANUSCRIPT = TypeAdapter(FoundInManuscript)
_REVIEW = TypeAdapter(dict[str, Remark])


class ManuscriptForm(Form):
    name = "check"
    kind = "paper"
    noun = "manuscript"
    inputs = ("manuscript", "cited", "assigned")  # the second is one upload that lists the papers
    results = ("checked",)
    carried_over = ("cited", "assigned", "review")  # to the next draft

    def papers(self, state: State) -> list[Path]:
        return list(filter(None, map(find_upload, (read_text(state.get("cited")) or "").split())))

    def with_papers(self, state: State, papers: list[Path]) -> State:
        listed = "\n".join(dict.fromkeys(map(reference_to, papers)))
        return self.with_inputs(state, cited=save_text("cited.txt", listed) if listed else None)

    def assigned(self, state: State) -> dict[str, str]:
        """By a reference's id, the name of its paper, or nothing if it is to have none."""
        names = {"", *(paper.name for paper in self.papers(state))}
        stored = json.loads(read_text(state.get("assigned")) or "{}")
        return {entry: name for entry, name in stored.items() if name in names}

    def with_assigned(self, state: State, entry: str, name: str) -> State:
        others = {other: own for other, own in self.assigned(state).items() if not (name and own == name)}
        return self.with_inputs(state, assigned=save_text("assigned.json", json.dumps(others | {entry: name})))

    def review(self, state: State) -> dict[str, Remark]:
        try:
            return _REVIEW.validate_json(read_text(state.get("review")) or "{}")
        except ValidationError as error:
            raise DamagedFileError(
                "The saved ticks and notes are damaged. History has their earlier versions."
            ) from error

    def words(self, state: State, field: str) -> str:
        kind, _, citation = field.partition(":")
        if kind not in (TICK, NOTE):
            return super().words(state, field)
        remark = self.review(state).get(citation, Remark())
        return remark.ticked if kind == TICK else remark.note

    def with_words(self, state: State, field: str, words: str) -> State:
        kind, _, citation = field.partition(":")
        if kind not in (TICK, NOTE):
            return super().with_words(state, field, words)
        review = self.review(state)
        remark = review.get(citation, Remark())
        review[citation] = replace(remark, ticked=words) if kind == TICK else _noted(state, citation, remark, words)
        kept = {key: one for key, one in review.items() if one.ticked or one.note}
        return changed(state, review=save_text("review.json", _REVIEW.dump_json(kept).decode()) if kept else None)

    def step_name(self, field: str, words: str) -> str:
        names = {TICK: "Tick off" if words else "Untick", NOTE: "Note"}
        return names.get(field.partition(":")[0]) or super().step_name(field, words)

    def title(self, state: State) -> str:
        file = find_upload(state.get("manuscript"))
        return file.name if file else ""

    def uploads(self, state: State) -> set[str]:
        return super().uploads(state) | set(map(reference_to, self.papers(state)))

    def with_answer(self, state: State, job: Job) -> Step | None:
        if not isinstance(job.request, ReferencesRequest):
            return None
        found = FOUND_IN_MANUSCRIPT.dump_json(FoundInManuscript(job.answer(job.request), job.warnings))
        return Step("Check", changed(state, checked=save_text("checked.json", found.decode())))


def _noted(state: State, citation_id: str, remark: Remark, note: str) -> Remark:
    stored = read_text(state.get("checked"))
    citations = FOUND_IN_MANUSCRIPT.validate_json(stored).checked.citations if stored else []
    if citation := next((one for one in citations if one.id == citation_id), None):
        remark = replace(remark, citance=citation.citance or "", reference_id=citation.reference_id)
    return replace(remark, note=note)
