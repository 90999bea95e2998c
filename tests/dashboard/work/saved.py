"""Putting work into the store, and reading it back."""

import os
import time
import zipfile
from itertools import count

from dashboard.work.plain_model import State, groups_of
from linklens import jobs, progress
from linklens.dashboard.work import draft
from linklens.dashboard.work.form import Step
from linklens.dashboard.work.forms import FORMS, TEXT
from linklens.keys import digest
from linklens.store.jobs import jobs_dir
from linklens.store.work import new_work_id, open_work, save_change
from linklens.studies.catalogue import StoredRequest, adapter

STORY = "Ada met Bo, and she thanked him."
MENTIONS = [(0, 3, 0), (8, 10, 1), (16, 19, 2), (28, 31, 3)]
_numbers = count()


def saved_work(form, change):
    work = open_work(new_work_id(), form.kind)
    save_change(form.after(work, Step("Made", change({}))))
    return open_work(work.id, form.kind)


def labelled_text(text=STORY, mentions=MENTIONS):
    return saved_work(TEXT, lambda _: {"draft": draft.save(text, mentions)})


def state_of(fields):
    passage = draft.load(fields.get("draft"))
    labels = (passage.text, groups_of(passage.mentions)) if passage else (None, frozenset())
    return State(TEXT.words(fields, "typed"), *labels, fields.get("name", ""))


def act(work, form="text", tab="one", seen=None, **action):
    """As a browser would send it, from a page that showed `work`."""
    seen = len(work.actions) if seen is None else seen
    return {"id": f"{tab}:{next(_numbers)}", "work": work.id, "form": form, "seen": seen, **action}


def typing(work, words, field="typed", form="text", **more):
    over = FORMS[form].words(work.state, field)
    return act(work, form, type="words", field=field, over=over, words=words, **more)


def editing(work, edit, *spans, **more):
    text = digest(draft.load(work.state["draft"]).text)
    return act(work, type="mentions", edit=edit, spans=list(spans), text=text, **more)


def newest(work):
    return open_work(work.id, work.kind)


def left_job(request, work=None, page="text", ended="done", title="A job"):
    """As it is once its process has ended."""
    job = jobs.Job(jobs_dir() / digest(StoredRequest.of(request).model_dump()))
    job.write("label", vars(jobs.Label(title, page=page, address={"work": work.id} if work else {})))
    job.write("request", StoredRequest.of(request).model_dump())
    job.write("inputs", work.state if work else None)
    job.write("job", {"pid": os.getpid(), "started": time.time()})
    job.write("progress", vars(progress.Step("Working", 1, 2, 0)))
    if ended == "done":
        job.write("answer", adapter(request.answer_type()).dump_python(request.answer(), mode="json"))
    job.write("ended", ended)
    return job


def holding(cache, words):
    """The files that have these words, packed or not."""

    def contents(path):
        if not zipfile.is_zipfile(path):
            return path.read_bytes()
        with zipfile.ZipFile(path) as archive:
            return b"".join(map(archive.read, archive.namelist()))

    return [path for path in cache.rglob("*") if path.is_file() and words.encode() in contents(path)]
