"""Finding the reference list in plain lines, and taking its entries apart."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linklens.corpora.papers.load import read_paper
from linklens.corpora.papers.references.printed import parse
from manuscripts import NUMBERED, citing, draft

BODY = "Rain lowers the count of moths [1]. Ferries cross at dawn [2]. Rafts do not [3]."
EACH_ONCE = [["Rain"], ["Ferries"], ["Rafts"]]
BY_AUTHOR = [
    "Lee, A., & Kim, B. (2020). Counting moths by lamplight. Night Studies, 3, 1-9.",
    "Roy, C. (2019). A ledger of river ferries. Boat Review, 7, 11-19.",
    "Wu, A., Ek, J., & Ng, D. (2018). Rafts of the north. Boat Review, 6, 1-4.",
]
NAMING = (
    "Rain lowers the count (Lee & Kim, 2020). Ferries, says Roy (2019), are early. Rafts are not (Wu et al., 2018)."
)


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "draft.txt").write_text(text, encoding="utf-8")
        return tmp_path / "draft.txt"

    return save


@pytest.mark.parametrize(
    ("text", "surnames", "year", "title"),
    [
        (NUMBERED[0], ("Lee", "Kim"), "2020", "Counting moths by lamplight"),
        (BY_AUTHOR[2], ("Wu", "Ek", "Ng"), "2018", "Rafts of the north"),
        ("A. Lee and B. van Kim, J. Night Stud. 3, 1733 (2020).", ("Lee", "van Kim"), "2020", ""),
        ("A. Lee, J. Chem. Phys. 12, 33 (2019).", ("Lee",), "2019", ""),
        ("Lee, A.; Kim, B. Org. Lett. 2020, 22, 1901-1905.", ("Lee", "Kim"), "2020", ""),
        ("A. Lee et al., arXiv:1911.02782 (2020).", ("Lee", ""), "2020", ""),
        ("A. Lee. Moths at night. Night Stud., 12(3):1733-41, 2019.", ("Lee",), "2019", "Moths at night"),
        ("A. Lee. Moths at night. arXiv:1810.04805, 2018.", ("Lee",), "2018", "Moths at night"),
        ("A. Lee. The floods of 1953. Boat Review, 2019.", ("Lee",), "2019", "The floods of 1953"),
        ("A. Lee, “Moths, at night,” in Proc. Lamps, 2019, pp. 1901–1905.", ("Lee",), "2019", "Moths, at night"),
        ("Ann B. Lee and Bo Kim. 2020a. Moths at night. In Lamps.", ("Lee", "Kim"), "2020a", "Moths at night"),
        ("Andi Wu. 2003. Moths at night. In Lamps 2002.", ("Wu",), "2003", "Moths at night"),
    ],
)
def test_an_entry_is_taken_apart(text, surnames, year, title):
    entry = parse(text)
    assert (entry.surnames, entry.year, entry.title) == (surnames, year, title)


@pytest.mark.parametrize("label", ["[{}] ", "{}. ", "({}) ", "{} ", "{}.\t"])
@pytest.mark.parametrize("heading", ["", "REFERENCES AND NOTES\n", "7 Literature Cited\n"])
def test_a_numbered_list_needs_no_heading(saved, label, heading):
    entries = "\n".join(label.format(n) + entry for n, entry in enumerate(NUMBERED, start=1))
    path = saved(
        f"Night Work\n\n1. Introduction\n{BODY}\n\nAcknowledgments\nWe thank the farmers.\n\n{heading}{entries}"
    )
    assert citing(path) == EACH_ONCE
    assert read_paper(path).texts[-1] == "We thank the farmers."


@pytest.mark.parametrize("heading", ["", "References\n"])
@pytest.mark.parametrize("between", ["\n", "\n\n"])
def test_a_list_by_author_and_year(saved, heading, between):
    assert citing(saved(f"Night Work\n\nIntroduction\n{NAMING}\n\n{heading}{between.join(BY_AUTHOR)}")) == EACH_ONCE


@pytest.mark.parametrize("column", ["Reference", "References"])
@pytest.mark.parametrize("row", ["Lee 2020 14", "Lee and Kim (2020) 14 meadows in Kent", "Wu et al. (2018) 9"])
@pytest.mark.parametrize("is_numbered", [True, False])
def test_a_tables_column_hides_nothing(saved, column, row, is_numbered):
    table = f"Earlier surveys are these.\n\nTable 1 Surveys\n{column}\nYear Sites\n{row}\n\n"
    by_author = f"Night Work\n\nIntroduction\n{table}{NAMING}\n\nReferences\n" + "\n".join(BY_AUTHOR)
    paper = read_paper(saved(draft(table + BODY) if is_numbered else by_author))
    assert len(paper.references) == 3 and row in " ".join(paper.texts) and paper.texts[-1].startswith("Rafts")


@pytest.mark.parametrize(
    "heading", ["A. Details of the lamps", "Appendix B: Lamps", "Supplementary Material", "Figure legends", ""]
)
@pytest.mark.parametrize("entries", [[f"{n}. {one}" for n, one in enumerate(NUMBERED, start=1)], BY_AUTHOR])
def test_what_follows_the_list_is_kept(saved, heading, entries):
    after = "Each lamp drew forty watts in the year 2019. Roy (2019) used larger ones, as we explain here."
    paper = read_paper(saved("\n".join(["Night Work\n\nIntroduction", BODY, "\nReferences", *entries, heading, after])))
    assert [entry.text for entry in paper.references] == [re.sub(r"^\d\. ", "", one) for one in entries]
    assert " ".join(paper.texts[-2:]) == after


def test_numbered_steps_are_no_references(saved):
    steps = "We did this:\n1. Light the lamp in 2019.\n2. Count the moths until 2020.\n3. Go home."
    paper = read_paper(saved(f"Night Work\n\nMethod\n{steps}"))
    assert not paper.references and "Go home." in paper.texts[-1]


def test_a_second_list_that_starts_again_is_named(saved, caplog):
    supplement = (
        "\nSupplementary Material\nClocks are late [1].\n\nReferences\n1. Ng D. Why clocks run late. Tick. 2017;1:2."
    )
    paper = read_paper(saved(draft(BODY) + supplement))
    assert len(paper.references) == 3 and "another reference list, of 1 entries" in caplog.text


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(
        st.sampled_from(
            [
                *BY_AUTHOR,
                *draft(BODY).split("\n"),
                NAMING,
                "Reference",
                "A. Lamps",
                "Abstract",
                "2 Results",
                "[1] A",
                "",
            ]
        ),
        max_size=25,
    )
)
def test_every_word_is_in_a_sentence_or_is_left_out_by_name(tmp_path_factory, lines):
    path = tmp_path_factory.mktemp("paper") / "paper.txt"
    path.write_text(text := "\n".join(["Moths fly at night in the warm months.", *lines]), encoding="utf-8")
    paper = read_paper(path)
    kept = " ".join([*paper.texts, *(one.text for one in paper.left_out)])
    assert sorted(re.findall("[A-Za-z]+", kept)) == sorted(re.findall("[A-Za-z]+", text))
