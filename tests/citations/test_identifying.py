import pytest

from linklens.citations.identifying import Identity, is_named_after
from linklens.corpora.papers.paper import Paper, Sentence
from linklens.corpora.papers.references.printed import parse

TITLE = "Overview of the Results of the LAMP-6 Moth Count in Hedges"


def likeness(entry, authors="Ann Lee and Bo Kim\nUniversity of Oslo", imprint=""):
    sentences = (Sentence(0, TITLE, ""), Sentence(1, "We follow Roy (2018).", ""))
    found = Identity(Paper("a", sentences, title=TITLE, authors=authors, imprint=imprint)).likeness(parse(entry))
    return found.basis or found.doubt


@pytest.mark.parametrize(
    ("entry", "outcome"),
    [
        (f"A. Lee and B. Kim. {TITLE.lower()}. Night Stud., 2020.", "title and authors"),
        (f"Lee, A. (2020). {TITLE.replace('the ', '')}: a first look. Night Stud.", "title and authors"),
        (f"C. Roy. {TITLE}. Night Stud., 2020.", "other authors"),
        (f"A. Lee. {TITLE.replace('6', '7')}. Night Stud., 2020.", "another title"),
        (f"A. Lee. {TITLE.replace('Hedges', 'Meadows')}. Night Stud., 2020.", "another title"),
        ("A. Lee. Overview of the results. Night Stud., 2020.", "another title"),
        ("A. Lee and B. Kim, Night Stud. 3, 1 (2020).", "authors alone"),
        ("A. Lee et al., Night Stud. 3, 1 (2020).", "authors alone"),
        ("A. Lee and C. Roy, Night Stud. 3, 1 (2020).", ""),
        ("B. Kim and A. Lee, Night Stud. 3, 1 (2020).", ""),
        ("C. Roy. Rafts of the north. Boats, 2018.", ""),
    ],
)
def test_whether_a_paper_is_an_entry(entry, outcome):
    assert likeness(entry) == outcome


def test_a_paper_with_no_authors_is_known_by_its_title():
    assert likeness(f"D. Ng. {TITLE}. Night Stud., 2020.", authors="") == "title alone"


def test_what_the_first_page_prints_decides():
    stamp = "arXiv:2001.01234v2 [hep-ph] 3 Feb 2020"
    assert likeness("MOTH Collaboration, C. Roy et al., arXiv:2001.01234.", imprint=stamp) == "arXiv id"
    assert likeness("A. Lee and B. Kim, arXiv:2001.09999.", imprint=stamp) == ""
    assert likeness("A. Lee and B. Kim, Night Stud. 3, 1 (2011).", imprint=stamp) == "another year"


@pytest.mark.parametrize(
    ("name", "fits"), [("Lee2020.pdf", True), ("7.pdf", True), ("Lee_2011.pdf", False), ("sleep.pdf", False)]
)
def test_an_unreadable_file_is_known_by_its_name(name, fits):
    assert is_named_after(name, parse("A. Lee, Night Stud. 3, 1 (2020).", "7")) == fits
