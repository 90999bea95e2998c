"""What sets one sort of saved work apart from another. Everything else about them is shared."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from linklens.jobs import Job
from linklens.store import history
from linklens.store.schema import Work, WorkKind
from linklens.store.uploads import DRAFT_FILE, find_upload, reference_to, save_upload

State = Mapping[str, str]
NAME = "name"  # the field that every form has
_NAME_CHARACTERS = 120


def changed(state: State, /, **changes: str | None) -> dict[str, str]:
    return {field: value for field, value in {**state, **changes}.items() if value is not None}


def cleaned(words: str) -> str:
    """Without what a paste brings along unseen."""
    return re.sub("[\0\ufeff]", "", re.sub(r"\r\n?", "\n", words))


def save_text(file_name: str, text: str) -> str:
    return reference_to(save_upload(file_name, text.encode()))


def read_text(reference: str | None) -> str | None:
    path = find_upload(reference)
    return path.read_bytes().decode(errors="replace") if path else None


@dataclass(frozen=True)
class Step:
    name: str
    state: State
    note: str = ""  # what the user should be told of it


class Form:
    name: ClassVar[str]
    kind: ClassVar[WorkKind]  # forms of one kind share a list
    noun: ClassVar[str]
    # The fields of its state. Released addresses held them under these names.
    inputs: ClassVar[tuple[str, ...]]
    results: ClassVar[tuple[str, ...]] = ()  # these go when an input changes
    box_files: ClassVar[Mapping[str, str]] = {}  # for each box whose words are an upload, the file's name
    defaults: ClassVar[Mapping[str, str]] = {}  # what a box holds at first

    def title(self, state: State) -> str:
        """Until the user gives it a name."""
        files = (find_upload(state.get(field)) for field in self.inputs)
        return next((file.name for file in files if file), "")

    def words(self, state: State, field: str) -> str:
        own = read_text(state.get(field)) if field in self.box_files else state.get(field)
        return self.defaults.get(field, "") if own is None else cleaned(own)

    def with_words(self, state: State, field: str, words: str) -> State:
        if field == NAME:
            return changed(state, name=" ".join(words.split())[:_NAME_CHARACTERS] or None)
        value = save_text(self.box_files[field], words) if field in self.box_files else words
        return self.with_inputs(state, **{field: value})

    def step_name(self, field: str, words: str) -> str:
        return "Rename" if field == NAME else "Typing"

    def with_inputs(self, state: State, /, **changes: str | None) -> State:
        return changed(state, **dict.fromkeys(self.results), **changes)

    def is_other_work(self, state: State, field: str, words: str) -> bool:
        """Whether these words, typed over those of the box, are no edit of them."""
        return False

    def ready(self, state: State) -> State:
        """With every file that a job needs, as this release writes it."""
        typed = [field for field in self.box_files if field in state]
        return changed(state, **{field: save_text(self.box_files[field], self.words(state, field)) for field in typed})

    def from_address(self, state: State) -> State:
        """Of a released one, which left out what was still at its default."""
        return state

    def with_answer(self, state: State, job: Job) -> Step | None:
        """None for a job whose answer is not kept with the work."""
        return None

    def completes_a_step(self, job: Job) -> bool:
        """Whether its answer belongs to the change that called for it, and so is no step of its own."""
        return False

    def inputs_of(self, state: State) -> dict[str, str]:
        return {field: state[field] for field in self.inputs if field in state}

    def uploads(self, state: State) -> set[str]:
        # A draft is named by its folder alone.
        named = (one for value in state.values() for one in (value, f"{value}/{DRAFT_FILE}"))
        return set(filter(find_upload, named))

    def holds(self, work: Work) -> bool:
        return any(map(self.inputs_of, (version.state for version in work.versions)))

    def begun(self, work: Work) -> Work:
        """With its empty form as the first version, so that even the first change can be undone."""
        return work if work.versions else self.after(work, Step("Start", {}))

    def after(self, work: Work, step: Step) -> Work:
        title = step.state.get(NAME) or self.title(step.state) or f"An empty {self.noun}"
        return history.with_version(work, step.name, title, step.state, self.uploads(step.state))
