import subprocess

import pytest

from linklens import LinklensError
from linklens.corpora.papers.load import read_paper


@pytest.fixture
def read(tmp_path):
    def paper(content):
        (tmp_path / "paper").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_paper(tmp_path / "paper")

    return paper


def test_the_reference_list_is_left_out_and_an_appendix_is_not(read):
    paper = read(
        "On Moths\n\n1 Method\nWe built a lamp.\n\nReferences\nAnn Lee. 2020. Lamps for moths. Night Studies.\n\n"
        "Appendix A\nThe lamp is blue."
    )
    assert (
        paper.texts == ["On Moths", "We built a lamp.", "The lamp is blue."] and "Lamps for" in paper.references[0].text
    )


def test_a_draft_of_short_lines_is_not_taken_for_an_author_block(read):
    sentences, entry = ["Rain helps (Lee, 2020).", "Wind too."], "Lee, A. 2020. Moths at lamps in the rain."
    paper = read("\n\n".join([*sentences, "References", entry]))
    assert (paper.texts, paper.authors) == (sentences, "") and paper.references[0].text == entry


def test_list_items_are_text(read):
    paper = read(
        "On Moths\n\n1 Method\nWe do two things:\n1. Light the lamp\n2. Count the moths\n\n2 Results\nIt rained."
    )
    assert "Light the lamp" in " ".join(paper.texts) and "Count the moths" in " ".join(paper.texts)
    assert {one.section for one in paper.sentences} == {"", "Method", "Results"}


def test_a_hyphen_stays_only_in_a_word_that_has_it_elsewhere_and_ligatures_are_letters(read):
    paper = read("On Moths\n\nA lamp-based trap is ﬁne. Our lamp-\nbased trap counts in-\nsects.")
    assert paper.texts[1:] == ["A lamp-based trap is fine.", "Our lamp-based trap counts insects."]


def test_accents_are_composed(read):
    assert read("Le\u0301e counts moths.").texts == ["L\u00e9e counts moths."]


def test_grobids_tei(read):
    paper = read(
        '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><titleStmt><title>On Moths</title></titleStmt>'
        '</fileDesc></teiHeader><text><body><div><head n="1">Method</head><p>We built a lamp <ref type="bibr">(Lee, '
        "2020)</ref>. It is blue &amp; small.</p></div></body><back><listBibl><biblStruct><monogr><title>Lamps for "
        "moths</title></monogr></biblStruct></listBibl></back></text></TEI>"
    )
    assert [one[1:3] for one in paper.sentences[1:]] == [
        ("We built a lamp (Lee, 2020).", "Method"),
        ("It is blue & small.", "Method"),
    ]


def test_a_typeset_paper_keeps_its_sentences_with_their_pages_and_nothing_else(read, tmp_path, pdflatex):
    sentences = [f"On night {n} the efficient lamp attracted considerably more moths than before." for n in range(260)]
    (tmp_path / "a.tex").write_text(
        r"\documentclass[twocolumn]{article}\pagestyle{myheadings}\markright{Night Studies, Volume 3}"
        r"\title{Counting Moths by Lamplight}\author{Ann Lee\\University of Oslo\\ann@example.org}\date{}"
        r"\begin{document}\maketitle\section{Introduction}"
        + " ".join(sentences[:130])
        + r"\section{Results}"
        + " ".join(sentences[130:])
        + r"\begin{thebibliography}{9}\bibitem{a} Bo Kim. 2019. Beetles at dusk.\end{thebibliography}\end{document}"
    )
    subprocess.run([pdflatex, "-interaction=batchmode", "a.tex"], cwd=tmp_path, check=True, capture_output=True)
    paper = read((tmp_path / "a.pdf").read_bytes())
    assert paper.texts == ["Counting Moths by Lamplight", *sentences]
    assert [one.section for one in paper.sentences[130:132]] == ["Introduction", "Results"]
    pages = [one.page for one in paper.sentences]
    assert pages == sorted(pages) and set(pages) == set(range(1, pages[-1] + 1)) and pages[-1] > 2


def test_a_text_layer_of_glyph_names_is_refused(read, browser):
    with browser.new_page() as page:
        page.set_content("<p>" + "/G4D/G6F/G74/G68/G73 /G66/G6C/G79 " * 60)
        with pytest.raises(LinklensError, match="text layer"):
            read(page.pdf())
