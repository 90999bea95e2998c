import csv
import logging

import pytest

import linklens
from answers import brief
from helpers import HOSTILE
from linklens import settings
from linklens.citations.match import status_of
from linklens.reports.manuscript import wording
from linklens.store import papers as kept_papers
from linklens.studies.citations.manuscript.checking import CheckRequest
from manuscripts import BIBTEX, CLOCKS, FERRIES, MOTHS, NUMBERED, draft, write_files

RAIN = "Rain lowers the nightly count of moths [1]."
NOT_A_PDF = b"%PDF-1.4 cut short"


@pytest.fixture
def given(tmp_path):
    """The arguments of a command."""

    def arguments(body, papers=None, entries=NUMBERED):
        write_files(tmp_path, {"draft.txt": draft(body, entries)})
        write_files(tmp_path / "papers", papers or {"moths.txt": MOTHS})
        return [tmp_path / "draft.txt", "--papers", tmp_path / "papers"]

    return arguments


@pytest.fixture
def check(cli, given):
    return lambda *inputs, more=(), **how: cli("check", *given(*inputs), "--ranker", "bm25", *more, **how)


@pytest.fixture
def checked(given):
    def perform(*inputs):
        manuscript, _, papers = given(*inputs)
        return CheckRequest(manuscript=manuscript, papers=(papers,), ranker="bm25").perform()

    return perform


def test_every_reference_has_a_state_and_a_stray_file_is_named_by_its_title(cli, given, check):
    entries = [*NUMBERED, "Aho E. Eels of the east. Fish. 2001;1:2."]
    papers = {"moths.txt": MOTHS, "Roy2019.pdf": NOT_A_PDF, "x.txt": CLOCKS}
    inputs = (f"{RAIN} Moths like lamps [1]. Ferries cross [2]. Rafts sink [3].", papers, entries)
    rows = cli("references", *given(*inputs))
    assert [[row[key] for key in ("label", "citances", "paper", "state")] for row in rows] == [
        ["1", 2, "moths.txt", "checked"],
        ["2", 1, "Roy2019.pdf", "unreadable"],
        ["3", 1, None, "no paper given"],
        ["4", 0, None, "never cited"],
    ]
    assert (rows[0]["title"], rows[0]["authors"]) == ("Counting Moths by Lamplight", "Ann Lee and Bo Kim")
    assert [row["text"] for row in rows] == entries
    printed = check(*inputs, as_json=False)
    assert printed.startswith("Checked 1 of 4 references.") and "Why Tower Clocks Run Late" in printed
    assert all(entry in printed for entry in entries) and "1.00" not in printed
    unchecked = {row["paper"]: row for row in check(*inputs) if row["citance"] is None}
    assert {row["status"] for row in unchecked.values()} == {"not checked"}
    assert "cannot be read" in unchecked["Roy2019.pdf"]["note"] and "Tower Clocks" in unchecked["x.txt"]["note"]


def test_references_need_no_papers_but_a_manuscript_needs_its_list(cli, given):
    manuscript = given(RAIN)[0]
    assert linklens.references(manuscript).state.tolist() == ["no paper given", "never cited", "never cited"]
    manuscript.write_text(RAIN)
    assert "no reference list was found" in cli("references", manuscript, fails=True)


def test_one_paper_under_two_names_or_in_two_versions_is_counted_once(cli, check):
    rows = check(RAIN, {"moths.txt": MOTHS, "moths (1).txt": MOTHS, "preprint.txt": f"{MOTHS}It is a draft."})
    assert [row["paper"] for row in rows] == ["moths.txt"] and "counted once" in cli.stderr


def test_a_like_title_by_others_is_no_match_until_it_is_assigned(check, cli, tmp_path):
    papers = {"other.txt": MOTHS.replace("Ann Lee and Bo Kim", "Di Ng")}
    [row] = check(RAIN, papers)
    assert row["citance"] is None and "resembles reference 1, but has other authors" in row["note"]
    [row] = check(RAIN, papers, more=["--assign", "1=other.txt"])
    assert (row["citance"], row["reference"]) == (RAIN, NUMBERED[0])
    write_files(tmp_path, {"elsewhere.txt": MOTHS})
    assert check(RAIN, papers, more=["--assign", f"[1]={tmp_path / 'elsewhere.txt'}"])[0]["paper"] == "elsewhere.txt"
    for wrong, cause in (("9=other.txt", "no reference has"), ("1=gone.txt", "no such file"), ("1", "as in 3=")):
        assert cause in check(RAIN, papers, more=["--assign", wrong], fails=True)
    frame = linklens.references(draft(RAIN), {"a": MOTHS, "b": CLOCKS}, assign={1: None, 2: "b"})
    assert frame.paper.fillna("").tolist() == ["", "b.txt", ""] and frame.matched_by[1] == "you"


def test_entries_with_no_title_and_the_same_authors_are_left_to_the_user(check):
    entries = [f"A. Lee and B. Kim, Night Stud. {volume}, 1 (2020)." for volume in (3, 4)]
    [row] = check("Rain lowers the count [1]. Wind too [2].", None, entries)
    assert row["citance"] is None and "reference 1 or 2" in row["note"]


@pytest.mark.parametrize(
    ("match", "status"), [(0.19, "matches nothing"), (0.21, "doubtful"), (0.49, "doubtful"), (0.5, "on topic")]
)
def test_the_statuses(match, status):
    assert status_of(match) == status


@pytest.mark.parametrize(
    ("body", "numbers", "quotes"),
    [
        ("Rain lowers the count of moths by 47% in 40 meadows [1].", [], []),
        ("Rain lowers the count of moths by 74% [1].", ["74"], []),
        ("Lee and Kim (2020, p. 77) counted 9,000 moths.", ["9,000"], []),
        (f"{RAIN} They counted about 1,200 moths. Their lamp drew 55 watts.", ["55"], []),
        (f"{RAIN} In that study, 55 lamps burned.", ["55"], []),
        (f"{RAIN} We counted 55 moths. They were 66 in all.", [], []),
        (f"{RAIN}\n\nThey counted 55 moths.", [], []),
        (f"{RAIN} They rowed 55 rafts [3].", [], []),
        ("Rain lowers the count of moths by 74% [1], and 55 rafts sank [3].", ["74"], []),
        ("Wu and Ek (2018) saw 55 rafts, while Lee and Kim (2020) counted 66 moths.", ["66"], []),
        ("Moths were counted in 40 meadows and on 19 ferries [1, 2].", [], []),
        ("The lamp for moths is “a Patient watch-man” [1].", [], []),
        ('Their lamp "counts moths … a camera" and is "a tireless watchman" [1].', [], ["a tireless watchman"]),
        ("It's the moths' lamp [1], which we call “Argus”.", [], []),
    ],
)
def test_numbers_and_quotations_that_the_paper_lacks(check, body, numbers, quotes):
    [row] = [one for one in check(body, {"moths.txt": MOTHS, "ferries.txt": FERRIES}) if one["paper"] == "moths.txt"]
    assert (row["numbers_not_found"], row["quotes_not_found"]) == (numbers, quotes)


def test_flagged_citations_come_first_in_every_file(check, tmp_path, browser):
    body = f"{RAIN} Rain lowered the nightly count of moths by 74% [1]. Bananas {HOSTILE} ripen in a paper bag [1]."
    rows = check(body, more=["--output", tmp_path / "out.csv", "--output", tmp_path / "out.html"])
    assert [(row["citance"][:10], row["status"] == "on topic", row["line"]) for row in rows] == [
        ("Bananas =1", False, 4),
        ("Rain lower", True, 4),
        ("Rain lower", True, 4),
    ]
    with (tmp_path / "out.csv").open(encoding="utf-8") as file:
        saved = [row for row in csv.DictReader(file) if row["rank"] == "1"]
    assert [row["numbers_not_found"] for row in saved[1:]] == ["74", ""]
    assert [row["status"] for row in saved] == [row["status"] for row in rows]
    with browser.new_page() as page:
        page.goto((tmp_path / "out.html").as_uri())
        assert HOSTILE in page.locator("article.flagged blockquote").first.inner_text()
        assert page.locator("img, script, link").count() == 0
        false = page.locator("article").nth(1)
        assert false.locator("mark.missing").all_inner_texts() == ["74"]
        assert false.locator(".passage").first.locator("mark").all_inner_texts() == [
            "Rain",
            "lowered",
            "nightly",
            "count",
            "moths",
        ]
        assert page.locator(".references .tag").all_inner_texts() == ["checked", "never cited", "never cited"]


def test_no_answer_is_an_all_clear(checked):
    assert brief(wording.answer(checked(f"{RAIN} Moths like a lamp [1]. Ferries cross [2]."))) == (
        "Checked 1 of 3 references; the others have no paper or are never cited. "
        "Of the 2 citations checked, none is flagged, but any may still be wrong."
    )
    assert brief(wording.answer(checked("Ferries cross [2, 3].", None, NUMBERED[1:]))).startswith("Checked 0 of 2")


@pytest.mark.parametrize(
    ("others", "said"),
    [("Zorn (1997) agrees.", "One citation seems"), ("Zorn (1997) and Pike (1998) agree.", "Some citations seem")],
)
def test_the_answer_tells_one_citation_with_no_entry_from_several(checked, others, said):
    assert f"{said} to have no entry." in wording.answer(checked(f"{RAIN} {others}"))


def test_a_citation_keeps_its_id_while_its_sentence_and_its_reference_do(checked):
    def ids(body, entries=NUMBERED):
        return {one.citance.split()[0]: one.id for one in checked(body, None, entries).cited}

    before = ids(f"{RAIN} Lamps drew 40 moths [1].")
    after = ids("New words. Rain lowers the nightly\ncount of moths.³ Lamps drew 41 moths.³", NUMBERED[::-1])
    assert after["Rain"] == before["Rain"] and after["Lamps"] != before["Lamps"]
    assert len({one.id for one in checked(f"{RAIN} {RAIN}").cited}) == 2


def test_a_new_draft_reads_no_paper_again_but_a_changed_paper_is_read(check, monkeypatch, caplog):
    read = []
    original = kept_papers.read_quietly
    monkeypatch.setattr(kept_papers, "read_quietly", lambda path: read.append(path.name) or original(path))
    first = check(RAIN, {"moths.txt": MOTHS, "ferries.txt": FERRIES})
    assert check(f"{RAIN} So it is.") == first and read == ["ferries.txt", "moths.txt"]
    check(RAIN, {"moths.txt": f"{MOTHS}More."})
    assert read[2:] == ["moths.txt"]
    for path in settings.cache_dir().glob("papers/*"):
        path.write_bytes(b"damaged")
    with caplog.at_level(logging.WARNING):
        assert check(RAIN, {"moths.txt": MOTHS}) == first and "read again" in caplog.text


def test_a_manuscripts_own_files_are_neither_papers_nor_outputs(cli, tmp_path):
    main = "\\documentclass{article}\\begin{document}\n\\input{rain}\\bibliography{refs}\\end{document}"
    part = "\nRain lowers the count of moths \\cite{lee}."
    write_files(tmp_path / "all", {"main.tex": main, "rain.tex": part, "refs.bib": BIBTEX, "moths.txt": MOTHS})
    command = ["check", tmp_path / "all/main.tex", "--ranker", "bm25", "--papers"]
    assert [(row["label"], row["place"]) for row in cli(*command, tmp_path / "all")] == [("lee", "rain.tex, line 2")]
    cli(*command, tmp_path / "all/moths.txt", "--output", tmp_path / "all/rain.tex", fails=True)
    assert (tmp_path / "all/rain.tex").read_text() == part


def test_what_is_left_out_is_counted_and_can_be_seen(cli, given):
    manuscript = given(RAIN)[0]
    assert "Left out of them: 3 references and 2 headings." in cli("read", manuscript, as_json=False)
    found = cli("read", manuscript)
    assert [one["text"] for one in found["sentences"]] == ["Night Work", RAIN]
    assert found["left_out"][0] == {"kind": "reference", "page": None, "text": f"[1] {NUMBERED[0]}"}


def test_flags_are_counted_on_a_labelled_set(cli, monkeypatch, given):
    from types import SimpleNamespace

    from linklens.corpora.papers.load import read_paper

    queries = ["Lee (2020) saw 47% fewer.", "Lee (2020) saw 74% fewer.", "A “tireless” lamp [77]."]
    topic = SimpleNamespace(paper=read_paper(given(RAIN)[2] / "moths.txt"), queries=queries, set="tac2014")
    monkeypatch.setattr("linklens.cli.checking.load_topics", lambda: ([topic], []))
    assert list(cli("measure-flags").values()) == [3, 2, 2, 1, 1, 1, 1, 1]
