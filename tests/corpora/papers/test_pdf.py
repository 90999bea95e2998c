"""PDFs as TeX and a browser really set them."""

import subprocess

import pypdfium2
import pytest

from linklens.corpora.papers.load import read_paper
from manuscripts import NUMBERED, citing

WORDS = ["Rain", "Ferries", "Rafts", "Clocks", "Lamps", "Bats", "Owls", "Boats", "Towers", "Hedges", "Eels", "Mills"]
NAMES = ["Aho", "Berg", "Cruz", "Dahl", "Eder", "Falk", "Gold", "Holm", "Ito", "Jung", "Kurz", r"L\"ow"]
FILLER = "The nights were long and the work went on slowly in every field that we could reach by the road. " * 3
BIBLIOGRAPHY = "\n".join(
    f"@article{{k{n}, author = {{Ann {name} and Bo Kim}}, year = {2000 + n}, journal = {{Night Studies}}, "
    f"title = {{A long study of {word} in the northern valleys, with notes on the weather}}, "
    f"volume = {n + 1}, pages = {{19{n}1--19{n}9}}}}"
    for n, (name, word) in enumerate(zip(NAMES, WORDS, strict=True))
)
CLAIMS = "\n\n".join(rf"{word} were seen beside an LED\CITE{{k{n}}}. {FILLER}" for n, word in enumerate(WORDS))
APPENDIX = "Each lamp drew forty watts and stood above the nearest hedge."


@pytest.fixture
def typeset(tmp_path, pdflatex):
    def run(preamble, style="unsrt", options="", body=CLAIMS, cite=r"~\cite"):
        (tmp_path / "refs.bib").write_text(BIBLIOGRAPHY)
        (tmp_path / "a.tex").write_text(
            rf"\documentclass[{options}]{{article}}{preamble}\title{{Night Work}}\author{{Jo Ek}}\date{{}}"
            rf"\begin{{document}}\maketitle\section{{Introduction}}{body}".replace(r"\CITE", cite)
            + rf"\bibliographystyle{{{style}}}\bibliography{{refs}}\appendix\section{{Details of the lamps}}{APPENDIX}"
            r"\end{document}"
        )
        for command in ([pdflatex, "-interaction=batchmode"], ["bibtex"], *[[pdflatex, "-interaction=batchmode"]] * 2):
            subprocess.run([*command, "a"], cwd=tmp_path, check=True, capture_output=True)
        return tmp_path / "a.pdf"

    return run


NATBIB = r"\usepackage[round]{natbib}"
LINE_NUMBERS = r"\usepackage{lineno,setspace}\linenumbers\doublespacing"


@pytest.mark.parametrize(
    "layout",
    [
        {"preamble": r"\renewcommand{\refname}{}", "options": "twocolumn"},
        {"preamble": r"\usepackage[super]{natbib}", "style": "unsrtnat", "cite": r"\cite"},
        {"preamble": r"\usepackage[super]{cite}\makeatletter\def\@biblabel#1{$^{#1}$}\def\refname{}", "cite": r"\cite"},
        {"preamble": NATBIB, "style": "apalike", "cite": r" \citep", "options": "twocolumn"},
        {"preamble": NATBIB + LINE_NUMBERS, "style": "plainnat", "cite": r" \citep"},
        {"preamble": LINE_NUMBERS},
        {"preamble": r"\usepackage[switch]{lineno}\linenumbers", "options": "twocolumn"},
        {"preamble": r"\usepackage[modulo]{lineno}\linenumbers"},
        {"preamble": "", "style": "alpha"},
    ],
    ids=["no heading", "raised", "raised labels", "by author", "review", "lines", "two margins", "fifths", "keys"],
)
def test_each_entry_is_found_cited_and_the_text_is_whole(typeset, layout):
    path = typeset(**layout)
    paper = read_paper(path)
    assert citing(path) == [[word] for word in WORDS]
    assert [entry.year for entry in paper.references] == [str(2000 + n) for n in range(12)]
    assert paper.references[-1].surnames == ("Löw", "Kim") and paper.references[-1].text.count("weather") == 1
    assert paper.texts.count(FILLER.partition(". ")[0] + ".") == 36
    assert paper.sentences[-1][1:3] == (APPENDIX, "Details of the lamps")
    assert (paper.title, paper.authors) == ("Night Work", "Jo Ek")


@pytest.mark.parametrize("degrees", [90, 180, 270])
@pytest.mark.parametrize("turns_the_text", [False, True])
def test_a_rotated_page_reads_the_same(typeset, tmp_path, degrees, turns_the_text):
    upright = typeset("", options="twocolumn")
    with pypdfium2.PdfDocument(upright) as document:
        for page in document:
            page.set_rotation(degrees)
            for shape in page.get_objects() if turns_the_text else ():
                shape.transform(
                    pypdfium2.PdfMatrix().translate(-300, -400).rotate(degrees, ccw=True).translate(400, 400)
                )
            page.set_mediabox(0, 0, 850, 850)
            page.gen_content()
        document.save(tmp_path / "turned.pdf")
    assert read_paper(tmp_path / "turned.pdf").sentences == read_paper(upright).sentences


def test_a_figure_does_not_cut_a_sentence(typeset):
    figure = r"\begin{table}[t]\centering 17 23 88\caption{Counts of moths in the three fields.}\end{table}"
    long = "Rain was seen " + "again and " * 130 + figure + "again and " * 130 + r"again\CITE{k0}."
    paper = read_paper(typeset("", options="twocolumn", body=f"{FILLER * 2} {long}"), is_manuscript=True)
    assert "Rain was seen " + "again and " * 260 + "again [1]." in paper.texts
    assert "17 23 88" in " ".join(paper.texts)


def test_raised_numbers_as_a_browser_prints_them(browser, tmp_path):
    entries = "".join(f"<li>{entry}</li>" for entry in NUMBERED)
    with browser.new_page() as page:
        page.set_content(
            "<h1>Night Work</h1><h2>Introduction</h2><p>Rain dims an LED <sup>1</sup> nearby. Plots of 10<sup>3</sup> "
            "m<sup>2</sup> held no <sup>3</sup>He at all. Ferries cross, as Roy (2019) says. <sup>2</sup> "
            f"Rafts do not<sup>1–3</sup>.</p><h2>References</h2><ol>{entries}</ol>"
        )
        page.pdf(path=tmp_path / "a.pdf")
    assert citing(tmp_path / "a.pdf") == [["Rain", "Rafts"], ["Ferries", "Rafts"], ["Rafts"]]


def test_a_figures_label_is_no_title_and_an_abstract_needs_no_heading(browser, tmp_path):
    with browser.new_page() as page:
        page.set_content(
            "<h2>Night Work in the Northern Valleys</h2>Jo Ek and Al Wu<br>jo@example.org<h1>Lamp Trap</h1>"
            "<p>We show that moths come to a lamp less often when it rains<br>(Lee and Kim, 2020; Roy, 2019).</p>"
            f"<h3>Introduction</h3><p>{FILLER}</p><h3>References</h3>"
            "<p>Lee, A., and Kim, B. (2020). Counting moths by lamplight. Night Studies, 3, 1–9.</p>"
            "<p>Roy, C. (2019). A ledger of river ferries. Boat Review, 7, 11–19.</p>"
        )
        (tmp_path / "a.pdf").write_bytes(page.pdf())
    assert read_paper(tmp_path / "a.pdf").title == "Night Work in the Northern Valleys"
    assert citing(tmp_path / "a.pdf") == [["We"], ["We"]]
