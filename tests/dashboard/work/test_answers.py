"""Jobs' answers, and what pages make of saved work, with no browser."""

from functools import partial

import pytest

import linklens
from dashboard.work.saved import STORY, act, editing, labelled_text, left_job, newest, saved_work, state_of, typing
from drawn_page import Page
from linklens.corpora.papers.load import read_paper
from linklens.corpora.unlabelled import read_unlabelled
from linklens.dashboard.work import draft
from linklens.dashboard.work.actions import apply
from linklens.dashboard.work.forms import MANUSCRIPT, PAIR_FILE, PAPER, TEXT, TYPED_CORPUS
from linklens.store.uploads import find_upload, reference_to, save_upload
from linklens.store.work import list_work, new_work_id, open_work
from linklens.studies.resolving.finding import MentionsRequest

LARGER = "HuggingFaceTB/SmolLM2-360M-Instruct"


@pytest.fixture
def visit(app_test, monkeypatch):
    monkeypatch.setenv("LINKLENS_ALLOW_JOBS", "1")
    return partial(Page, app_test)


def typed(words, form=TEXT, field="typed"):
    work = open_work(new_work_id(), form.kind)
    apply(typing(work, words, field, form.name))
    return newest(work)


def find_mentions(work):
    return left_job(MentionsRequest(file=find_upload(work.state["typed"])), work)


def shown_mentions(page):
    view = page.drawn("editor")
    return [view["text"][start:end] for start, end, _ in view["mentions"]]


def test_taking_over_an_edit_says_what_it_removed_and_can_be_undone(visit):
    work = labelled_text()
    apply(editing(work, "group", (0, 3), (16, 19)))
    labelled = newest(work).state
    apply(typing(work, "Ada met Bo, and"))
    find_mentions(newest(work))
    page = visit(f"/text?work={work.id}")
    assert shown_mentions(page) == ["Ada", "Bo"] and "removed 2 of the 4 mentions" in page.app.toast[0].value
    for _ in range(2):
        apply(act(newest(work), type="undo"))
    assert newest(work).state == labelled and len(shown_mentions(visit(f"/text?work={work.id}"))) == 4


def test_an_answer_that_a_change_overtook_is_offered_and_never_taken_unasked(visit):
    work = typed(STORY)
    find_mentions(work)
    apply(typing(work, f"{STORY} Then they left."))
    assert "was not applied" in visit(f"/text?work={work.id}").text
    apply(act(newest(work), type="undo"))
    page = visit(f"/text?work={work.id}")
    assert "draft" not in newest(work).state
    next(one for one in page.app.button if one.label == "Use its result").click().run()
    assert state_of(newest(work).state).labelled == STORY and "was not applied" not in page.text


def test_a_text_keeps_its_model(visit):
    work = labelled_text()
    visit(f"/text?work={work.id}&with={LARGER}&by=3.4")
    app = visit("/text").app
    assert (app.selectbox(key="address-with").value, app.selectbox(key="address-by").value) == (LARGER, "3.4")
    assert len(newest(work).versions) == 1


def test_a_text_over_the_limit_is_saved_and_the_limit_named(visit):
    work = typed(words := "Ada left. " * 3001)
    page = visit(f"/text?work={work.id}")
    assert page.boxes == [words] and "30,010 characters" in page.alerts[0]


LOOK_LIKE_FILES = [
    "Ada agrees [Toole 1998|p. 4], and she says so.",
    '{"text": "Ada left", "clusters": []}',
    "#begin document (a); part 000\nAda left.",
    "Ada wrote +AGE- and ~{<:Ky2;S{#,NpJ)l6HK!#~} to Bo.",
    '<TEI xmlns="http://www.tei-c.org/ns/1.0"> is how Ada opens a file.',
    "Ada knows that %PDF-1.4 opens a file.",
]


@pytest.mark.parametrize("words", LOOK_LIKE_FILES)
def test_pasted_words_are_never_read_as_a_file(words):
    (passage,) = read_unlabelled(str(find_upload(typed(words).state["typed"])))
    assert (passage.text, passage.mentions) == (words, ())
    paper = read_paper(find_upload(typed(words, PAPER, "pasted").state["pasted"]))
    assert " ".join(paper.texts).split() == words.split()


def test_a_pasted_byte_order_mark_shifts_no_mention(visit):
    work = typed("\ufeffAda met Bo.\r\n\ufeffThen she left.")
    find_mentions(work)
    assert {"Ada", "Bo", "she"} <= set(shown_mentions(visit(f"/text?work={work.id}")))


def test_a_released_address_opens_the_newest_version_and_keeps_its_own_state(visit):
    work = labelled_text()
    earlier = draft.save(STORY, [(0, 3, 0)])
    for _ in range(2):
        page = visit(f"/text?work={work.id}&draft={earlier}")
        assert len(shown_mentions(page)) == 4 and "earlier state" in page.app.toast[0].value
    assert [version.state["draft"] for version in newest(work).versions] == [work.state["draft"], earlier]
    for _ in range(2):
        assert shown_mentions(visit(f"/text?draft={earlier}")) == ["Ada"]
    assert len(list_work()) == 2


def test_saved_work_opens_in_its_own_view_whichever_was_showing(visit):
    paper = typed("A citance.", PAPER, "citing")
    manuscript = saved_work(MANUSCRIPT, lambda _: {"manuscript": reference_to(save_upload("draft.txt", b"Words"))})
    page = visit("/locate?view=locate")
    assert page.select("Your papers").value == paper.id
    page.select("Your papers").set_value(manuscript.id).run()
    assert "draft.txt" in page.text
    assert visit(f"/locate?view=check&work={paper.id}").boxes == ["", "A citance."]


def test_two_files_of_one_name_keep_their_own_results_whatever_the_model(visit, tiny, stories, cache, monkeypatch):
    works = []
    for word in ("Jar", "Pot"):
        upload = save_upload("pairs.csv", f"prompt,answer,other_prompt,other_answer\n{word} 1, a,{word} 2, b".encode())
        works.append(saved_work(PAIR_FILE, lambda _, upload=upload: {"file": reference_to(upload)}))
        linklens.patch(tiny(), upload)
    linklens.scan_heads(tiny(), stories)
    monkeypatch.setenv("LINKLENS_CACHE", str(cache.rename(cache.with_name("moved"))))
    page = visit(f"/evidence?model={tiny()}")
    assert len(set(options := page.select("Pairs of prompts").options)) == len(options)
    for work, word in zip(works, ("Jar", "Pot"), strict=True):
        page.select("Pairs of prompts").set_value(work.id).run()
        assert f"“{word} 1”" in page.text
    page.app.selectbox(key="chosen-model").set_value(LARGER).run()
    assert page.select("Pairs of prompts").value == works[1].id and "has not been patched" in page.text
    assert [link.proto.label for link in page.app.get("page_link")] == ["See the result of llama"]


def test_runs_are_listed_under_their_corpus_name(visit, tiny):
    work = typed("[Ada|a] met [Bo|b], and [she|a] thanked [him|b].", TYPED_CORPUS)
    linklens.scan_heads(tiny(), find_upload(work.state["typed"]))
    apply(typing(work, "Notes", "name", TYPED_CORPUS.name))
    apply(typing(work, "[Cy|a] met [Bo|b], and [she|a] thanked [him|b].", "typed", TYPED_CORPUS.name))
    linklens.scan_heads(tiny(), find_upload(newest(work).state["typed"]))
    options = visit(f"/?model={tiny()}").app.selectbox(key="address-corpus").options
    assert sorted(options) == ["Notes", "Notes (another version)"] and "Notes (another version)" in visit("/runs").text
