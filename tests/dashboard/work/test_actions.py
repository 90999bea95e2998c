import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from dashboard.work.saved import STORY, act, editing, labelled_text, newest, saved_work, state_of, typing
from linklens.dashboard.work.actions import apply
from linklens.dashboard.work.forms import FORMS, PAPER
from linklens.errors import LinklensError
from linklens.store.deleting import delete_work
from linklens.store.work import WorkShelf, list_work, new_work_id, open_work

ADA, BO, SHE, HIM = (0, 3), (8, 10), (16, 19), (28, 31)
OTHER_STORY = "The ferry left at dawn with nobody aboard."


def groups(work):
    return sorted(sorted(group) for group in state_of(newest(work).state).groups if len(group) > 1)


def test_a_moved_mention_leaves_its_group_behind_until_it_is_undone():
    work = labelled_text()
    apply(editing(work, "group", ADA, SHE))
    apply(editing(work, "group", ADA, HIM))
    apply(editing(work, "move", HIM, BO))
    assert groups(work) == [[ADA, SHE], [BO, HIM]]
    apply(act(work, type="undo"))
    assert groups(work) == [[ADA, SHE, HIM]]


def test_edits_from_two_tabs_that_saw_the_same_version_are_both_kept():
    work = labelled_text()
    apply(editing(work, "group", ADA, SHE))
    apply(editing(work, "group", BO, HIM, tab="two"))
    assert groups(work) == [[ADA, SHE], [BO, HIM]]


def test_actions_at_the_same_moment_take_turns():
    work = labelled_text("x" * 40, [])
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(apply, [editing(work, "add", (n, n + 1), tab=f"t{n}") for n in range(24)]))
    assert len(state_of(newest(work).state).spans) == 24


def test_an_action_that_is_sent_again_is_not_applied_again():
    work = labelled_text()
    sent = [editing(work, "group", ADA, SHE), editing(work, "group", BO, HIM), act(work, type="undo")]
    sent.append(typing(work, OTHER_STORY))
    assert list(map(apply, sent))[-1].work == list(map(apply, sent))[-1].work != work.id
    assert groups(work) == [[ADA, SHE]] and len(list_work()) == 2


def test_a_version_that_redo_no_longer_leads_to_can_be_restored():
    work = labelled_text()
    for action in (editing(work, "group", ADA, SHE), act(work, type="undo"), editing(work, "remove", HIM)):
        apply(action)
    assert "nothing to redo" in apply(act(work, type="redo")).note
    apply(act(work, type="restore", version=1))
    assert groups(work) == [[ADA, SHE]] and HIM in state_of(newest(work).state).spans
    apply(act(work, type="undo"))
    assert groups(work) == [] and HIM not in state_of(newest(work).state).spans


@pytest.mark.parametrize(
    ("meanwhile", "late", "reason"),
    [
        (
            lambda work: editing(work, "remove", SHE),
            lambda work: editing(work, "group", ADA, SHE, tab="two"),
            "removed",
        ),
        (lambda work: editing(work, "remove", SHE), lambda work: act(work, type="undo", tab="two"), "had not shown"),
        (lambda work: editing(work, "remove", SHE), lambda work: editing(work, "add", (0, 99)), "outside its text"),
        (
            lambda work: editing(work, "remove", SHE),
            lambda work: editing(work, "remove", BO) | {"text": "x"},
            "changed",
        ),
    ],
)
def test_what_no_longer_fits_is_refused_with_its_reason(meanwhile, late, reason):
    work = labelled_text()
    apply(meanwhile(work))
    before = newest(work)
    outcome = apply(late(work))
    assert outcome.is_warning and reason in outcome.note and newest(work) == before


BOXES = [
    ("locate", "citing"),
    ("locate", "pasted"),
    ("typed-pair", "prompt"),
    ("typed-corpus", "typed"),
    ("text", "typed"),
]


@pytest.mark.parametrize(("form", "field"), BOXES)
def test_words_typed_over_newer_ones_go_to_a_copy(form, field):
    work = open_work(new_work_id(), FORMS[form].kind)
    apply(typing(work, STORY, field, form))
    work = newest(work)
    apply(typing(work, f"{STORY} Newer.", field, form))
    outcome = apply(typing(work, f"{STORY} Stale.", field, form, tab="two"))
    copy = open_work(outcome.work, work.kind)
    assert [FORMS[form].words(one.state, field) for one in (newest(work), copy)] == [
        f"{STORY} Newer.",
        f"{STORY} Stale.",
    ]
    assert outcome.is_warning and copy.title.endswith("(copy)")


@pytest.mark.parametrize("form", FORMS)
def test_every_sort_of_work_can_be_renamed_and_that_undone(form):
    work = open_work(new_work_id(), FORMS[form].kind)
    for name in ("First", " Second\n try "):
        apply(typing(newest(work), name, "name", form))
    assert newest(work).title == "Second try"
    apply(act(newest(work), form, type="undo"))
    assert newest(work).title == "First"
    apply(act(newest(work), form, type="undo"))
    assert newest(work).state == {}


def test_another_story_begins_another_text_even_by_way_of_an_empty_box():
    work = labelled_text()
    apply(typing(work, ""))
    other = open_work(apply(typing(newest(work), OTHER_STORY)).work, "text")
    assert newest(work).state == work.state
    assert (state_of(other.state).words, state_of(other.state).spans) == (OTHER_STORY, [])


def test_a_result_goes_with_its_inputs_and_comes_back_with_them():
    work = saved_work(PAPER, lambda _: PAPER.with_words({}, "citing", "One.") | {"found": "a result"})
    apply(typing(work, "Moths", "name", "locate"))
    assert "found" in newest(work).state
    apply(typing(work, "Two.", "citing", "locate"))
    assert "found" not in newest(work).state
    apply(act(work, "locate", type="undo"))
    assert "found" in newest(work).state


def test_a_damaged_record_is_not_written_over_and_typed_words_are_still_kept():
    work = labelled_text()
    path = WorkShelf().own_path(work.id)
    path.write_bytes(damaged := path.read_bytes()[:50])
    assert "cannot be read" in apply(editing(work, "remove", BO)).note
    kept = open_work(apply(typing(work, f"{STORY} More.")).work, "text")
    assert state_of(kept.state).words == f"{STORY} More." and path.read_bytes() == damaged


def test_an_action_that_cannot_be_written_is_not_answered(monkeypatch):
    work = labelled_text()
    action = editing(work, "group", ADA, SHE)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda _: (_ for _ in ()).throw(OSError(28, "No space left on device")))
        with pytest.raises(LinklensError, match="No space"):
            apply(action)
    apply(action)
    assert groups(work) == [[ADA, SHE]]


def test_words_typed_into_a_deleted_text_are_kept_and_that_is_said():
    work = labelled_text()
    late = [editing(work, "remove", BO), typing(work, "Mine", "name"), typing(work, f"{STORY} More.")]
    delete_work(work)
    assert all(outcome.is_warning and "deleted" in outcome.note for outcome in map(apply, late))
    assert [state_of(one.state).words for one in list_work()] == [f"{STORY} More."] and not newest(work).versions
