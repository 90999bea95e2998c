import csv

import pytest

import linklens
from helpers import HOSTILE
from linklens.citations.bibliography import read_entries
from linklens.citations.markers import cited_entries

PAPERS = {
    "moths.txt": "Counting Moths by Lamplight\n\nAnn Lee and Bo Kim\n\nAbstract\n\nWe built a lamp that counts moths "
    "with a camera. Rain lowered the nightly count of moths by half. The lamp runs on one battery.",
    "ferries.txt": "A Ledger of River Ferries\n\nCy Roy\n\nAbstract\n\nWe list every ferry. Most cross at dawn.",
    "clocks.txt": "Why Tower Clocks Run Late\n\nDi Ng\n\nAbstract\n\nCold oil slows the wheels. Pigeons sit on them.",
}
REFERENCES = [
    "Ann Lee and Bo Kim. 2020. Counting moths by lamplight. Night Studies, 3:1-9.",
    "Ann Lee. 2020. Beetles at dusk. Night Studies, 4:1-9.",
    "Cy Roy, Al Wu, and Jo Ek. 2019a. A ledger of river ferries. In Proceedings of Boats.",
    "Cy Roy, Al Wu, and Jo Ek. 2019b. Rafts of the north. In Proceedings of Boats.",
]


def cited(sentence, references):
    entries = read_entries(references)
    assert len(entries) == 4
    return sorted(entries.index(entry) + 1 for entry in cited_entries([sentence], entries)[0])


@pytest.mark.parametrize(
    ("sentence", "numbers"),
    [
        ("As Lee and Kim (2020) say.", [1]),
        ("It is so (Lee & Kim, 2020; Roy et al., 2019b).", [1, 4]),
        ("Recently, Lee (2020) said so.", [2]),
        ("See Roy et al. (2019a,b).", [3, 4]),
        ("Kim (2020) and Lee (2018) wrote of the 2020 floods.", []),
    ],
)
def test_citations_by_author_and_year(sentence, numbers):
    assert cited(sentence, REFERENCES) == numbers


@pytest.mark.parametrize(
    ("sentence", "numbers"),
    [
        ("So [2].", [2]),
        ("So [1, 3].", [1, 3]),
        ("So [2–4].", [2, 3, 4]),
        ("So [1]-[3].", [1, 2, 3]),
        ("In [0, 1].", []),
    ],
)
def test_citations_by_number(sentence, numbers):
    assert cited(sentence, [f"[{n}] {text}" for n, text in enumerate(REFERENCES, start=1)]) == numbers


@pytest.fixture
def checking(tmp_path):
    (tmp_path / "papers").mkdir()
    for name, text in PAPERS.items():
        (tmp_path / "papers" / name).write_text(text)
    body = (
        "Rain lowers the nightly count of moths (Lee and Kim, 2020). Beetles differ (Lee, 2020). "
        f"Bananas {HOSTILE} ripen faster in a bag (Lee and Kim, 2020)."
    )
    (tmp_path / "draft.txt").write_text("\n\n".join(["Night Work", "1 Introduction", body, "References", *REFERENCES]))
    return ["check", tmp_path / "draft.txt", "--papers", tmp_path / "papers", "--ranker", "bm25"]


def test_the_weakest_come_first_and_uncited_papers_are_named(cli, checking, tmp_path, browser):
    weak, good, *uncited = cli(*checking, "--output", tmp_path / "out.csv", "--output", tmp_path / "out.html")
    assert weak["citance"].startswith("Bananas") and weak["match"] < good["match"] and weak["paper"] == "moths.txt"
    assert good["passages"][0]["text"] == "Rain lowered the nightly count of moths by half."
    assert {one["paper"]: (one["citance"], "not found in the reference" in one["note"]) for one in uncited} == {
        "ferries.txt": (None, False),
        "clocks.txt": (None, True),
    }
    with (tmp_path / "out.csv").open() as file:
        assert len(list(csv.DictReader(file))) == 8
    with browser.new_page() as page:
        page.goto((tmp_path / "out.html").as_uri())
        assert HOSTILE in page.locator("article.weak blockquote").inner_text()
        assert page.locator("img, script, link").count() == 0
    frame = linklens.check(checking[1].read_text(), PAPERS, ranker="bm25", top=1)
    assert frame.match[:2].tolist() == pytest.approx([weak["match"], good["match"]])


def test_a_manuscript_needs_its_reference_list(cli, checking):
    checking[1].write_text("Rain lowers the count (Lee and Kim, 2020).")
    assert "no reference list was found" in cli(*checking, fails=True)
