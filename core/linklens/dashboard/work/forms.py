"""Every sort of saved work."""

import json
from dataclasses import dataclass
from typing import ClassVar

from pydantic import TypeAdapter

from linklens.corpora.decoding import PASTED
from linklens.corpora.prompt_pairs import FIELDS
from linklens.dashboard.work.form import Form, State, Step, changed, save_text
from linklens.dashboard.work.manuscript_form import ManuscriptForm
from linklens.dashboard.work.text_form import TextForm
from linklens.jobs import Job
from linklens.reports.passages import opening_words
from linklens.store.uploads import TYPED_CORPUS_FILE, TYPED_PAIR_FILE, find_upload
from linklens.studies.citations.locating import Located, LocateRequest

PAPER_FILE = f"paper{PASTED}"
_STORY = "Rosa keeps bees. Victor keeps goats. Everyone knows that"


@dataclass(frozen=True)
class Found:
    located: Located
    warnings: list[str]


FOUND = TypeAdapter(Found)


class PaperForm(Form):
    name = "locate"
    kind = "paper"
    noun = "paper"
    inputs = ("file", "pasted", "citing")
    results = ("found",)
    box_files: ClassVar = {"pasted": PAPER_FILE, "citing": "citing.txt"}

    def title(self, state: State) -> str:
        file = find_upload(state.get("file"))
        return file.name if file else opening_words(self.words(state, "pasted").strip() or self.words(state, "citing"))

    def with_answer(self, state: State, job: Job) -> Step | None:
        if not isinstance(job.request, LocateRequest):
            return None
        found = FOUND.dump_json(Found(job.answer(job.request), job.warnings))
        return Step("Locate", changed(state, found=save_text("found.json", found.decode())))


class TypedPairForm(Form):
    name = "typed-pair"
    kind = "pairs"
    noun = "pair"
    inputs = FIELDS
    results = ("made",)  # the file that a job reads
    defaults: ClassVar = dict(zip(FIELDS, (f"{_STORY} she keeps", "bees", f"{_STORY} he keeps", "goats"), strict=True))

    def title(self, state: State) -> str:
        return opening_words(self.words(state, "prompt"))

    def with_inputs(self, state: State, /, **changes: str | None) -> State:
        state = {**self.defaults, **super().with_inputs(state, **changes)}
        row = {field: self.words(state, field).strip() for field in FIELDS}
        spaced = {field: f" {text}" if field.endswith("answer") else text for field, text in row.items()}
        return changed(state, made=save_text(TYPED_PAIR_FILE, json.dumps(spaced)) if all(row.values()) else None)

    def ready(self, state: State) -> State:
        return self.with_inputs(state)

    from_address = ready


class PairFileForm(Form):
    name = "pair-file"
    kind = "pairs"
    noun = "file of pairs"
    inputs = ("file",)


class TypedCorpusForm(Form):
    name = "typed-corpus"
    kind = "corpus"
    noun = "corpus"
    inputs = ("typed",)
    box_files: ClassVar = {"typed": TYPED_CORPUS_FILE}

    def title(self, state: State) -> str:
        return opening_words(self.words(state, "typed"))


class CorpusFileForm(Form):
    name = "corpus-file"
    kind = "corpus"
    noun = "corpus"
    inputs = ("file",)


class SetForm(Form):
    """Its labels and results lie under tasks/. Its one input is a run file that waits to be scored."""

    name = noun = "set"
    kind = "set"
    inputs = ("scores",)

    def title(self, state: State) -> str:
        return ""


TEXT = TextForm()
PAPER = PaperForm()
MANUSCRIPT = ManuscriptForm()
TYPED_PAIR = TypedPairForm()
PAIR_FILE = PairFileForm()
TYPED_CORPUS = TypedCorpusForm()
CORPUS_FILE = CorpusFileForm()
SET = SetForm()
FORMS = {form.name: form for form in (TEXT, PAPER, MANUSCRIPT, TYPED_PAIR, PAIR_FILE, TYPED_CORPUS, CORPUS_FILE, SET)}
