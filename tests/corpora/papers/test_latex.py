import gzip
import io
import tarfile

import pytest

from linklens import LinklensError
from linklens.corpora.papers.load import read_paper
from linklens.corpora.papers.sources import project
from linklens.corpora.papers.sources.project import packed
from manuscripts import BIBTEX, citing, write_files


def document(body, preamble="", ending=r"\bibliography{refs}"):
    return f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n{ending}\n\\end{{document}}\n"


PROJECT = {
    "main.tex": document(
        "\\maketitle\\section{Start}\n\\input{parts/rain}\nFerries cross.~\\cite{roy:19}", r"\title{Night}"
    ),
    "parts/rain.tex": "% Clocks \\cite{unused}\nRain lowers\nthe count \\citep[see][p.~3]{lee}.\n",
    "refs.bib": BIBTEX,
}


def tarred(files, links=()):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
        for name, target in links:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, str(target)
            tar.addfile(member)
    return buffer.getvalue()


@pytest.fixture
def read(tmp_path):
    def paper(body, preamble="", ending=r"\bibliography{refs}", **others):
        files = {"main.tex": document(body, preamble, ending), "refs.bib": BIBTEX}
        return read_paper(write_files(tmp_path, files | others) / "main.tex")

    return paper


@pytest.mark.parametrize("given", ["source/main.tex", "source", "overleaf.zip", "nested.zip", "2001.00001"])
def test_a_project_reads_the_same_however_it_comes(tmp_path, given):
    write_files(tmp_path / "source", PROJECT)
    zipped = {name: text.encode() for name, text in PROJECT.items()}
    nested = {f"paper/{name}": data for name, data in zipped.items()} | {"__MACOSX/paper/._main.tex": b"\0"}
    write_files(tmp_path, {"overleaf.zip": packed(zipped), "nested.zip": packed(nested), "2001.00001": tarred(PROJECT)})
    paper = read_paper(tmp_path / given)
    assert paper.texts == ["Night", "Rain lowers the count (Lee and Kim, 2020).", "Ferries cross. (Røy et al., 2019)"]
    places = [(cite.file.removeprefix("paper/"), cite.line) for origin in paper.origins for cite in origin.cites]
    assert places == [("parts/rain.tex", 3), ("main.tex", 6)]
    assert [entry.label for entry in paper.references] == ["lee", "Roy:19"] and "Boat Review" in paper.references[
        1
    ].text
    assert citing(tmp_path / given) == [["Rain"], ["Ferries"]] and not paper.warnings


def test_a_lone_file_as_arxiv_packs_it(tmp_path):
    source = document(r"Rain \cite{a}.", ending=r"\begin{thebibliography}{9}\bibitem{a} A. Lee, Nature 3, 1 (2020).")
    (tmp_path / "2001.00001.gz").write_bytes(
        gzip.compress(source.replace("(2020).", r"(2020).\end{thebibliography}").encode())
    )
    assert citing(tmp_path / "2001.00001.gz") == [["Rain"]]


@pytest.mark.parametrize(
    ("preamble", "body", "sentence"),
    [
        ("", r"\citet{lee} say so.", "Lee and Kim (2020) say so."),
        ("", r"So \parencites[3]{lee}[4]{Roy:19}.", "So (Lee and Kim, 2020; Røy et al., 2019)."),
        ("", "So \\cite{lee,% a note\n Roy:19}.", "So (Lee and Kim, 2020; Røy et al., 2019)."),
        ("", r"So.\footnote{See \cite{lee}.}", "So. (Lee and Kim, 2020)"),
        (r"\newcommand{\ct}[2][]{\citep{#2}}", r"So \ct[x]{lee}.", "So (Lee and Kim, 2020)."),
        (r"\let\ct\citep \def\name{Moth\xspace}", r"\name is so \ct{lee}.", "Moth is so (Lee and Kim, 2020)."),
        (r"\newcommand{\mine}[1]{}", r"So\mine{\cite{lee}}\todo{or not}.", "So."),
        ("", r"So \iffalse not \cite{lee} \ifx a\fi\else it is\fi.", "So it is."),
        (r"\def\be{\begin{equation}}\def\ee{\end{equation}}", r"So \be x = 9 \ee holds.", "So holds."),
        ("", r"Up by 4.5\% to $10^{3}$ or \SI{7}{\percent}.", "Up by 4.5% to 10³ or 7 %."),
        ("", r"``Caf\'e'' at \url{http://a.org/%20$} \emph{now}.", "“Café” at http://a.org/%20$ now."),
        (r"\lstset{moredelim=[il]{$$}}", "\\begin{lstlisting}\n$ \\cite{lee}\n\\end{lstlisting}\nSo.", "So."),
        (r"\def\again{\again}", r"So\again.", "So."),
    ],
)
def test_what_a_source_says(read, preamble, body, sentence):
    paper = read(body, preamble)
    assert paper.texts == [sentence] and not paper.warnings


def test_a_table_is_left_out_but_for_the_rows_that_cite(read):
    paper = read(
        r"So.\begin{table}\begin{tabular}{>{$}l<{$}l} Kent & 14 \\ Moths \cite{lee} & 9 \end{tabular}\end{table}"
    )
    assert paper.texts == ["So.", "Moths (Lee and Kim, 2020) 9"]
    assert [one.text for one in paper.left_out if one.kind == "table row"] == ["Kent 14"]


def test_what_is_not_understood_is_named(read):
    paper = read("So \\cite{lee}.\n\n\\multicolumn{we counted all of the moths in the field}{c}{Here}.")
    assert "not understood at main.tex, line 6" in paper.warnings[0]
    assert any("all of the moths" in one.text for one in paper.left_out)


def test_only_what_would_be_printed_is_listed_and_an_unknown_key_is_named(read):
    paper = read(r"So \cite{lee,typo}.")
    assert [entry.label for entry in paper.references] == ["lee", "typo"] and "record for typo" in paper.warnings[0]
    assert any(one.text.startswith("2 of the bibliography's") for one in paper.left_out)
    assert [entry.label for entry in read(r"So \cite{lee}.\nocite{*}").references] == ["lee", "Roy:19", "unused"]


REVTEX = r"""\begin{thebibliography}{2}\makeatletter\providecommand \bibinfo [0]{\@secondoftwo}%
\providecommand \href@noop [0]{\@secondoftwo}
\bibitem [{\citenamefont {Lee}\ and\ \citenamefont {Kim}(2020)}]{lee}%
  \BibitemOpen \bibfield {author} {\bibinfo {author} {\bibfnamefont {A.}~\bibnamefont {Lee}}\ and\ \bibinfo {author}
  {\bibfnamefont {B.}~\bibnamefont {Kim}},\ }\href@noop {} {\bibfield {journal} {\bibinfo {journal} {Night Stud.}\ }%
  \textbf {\bibinfo {volume} {3}},\ \bibinfo {pages} {1} (\bibinfo {year} {2020})}\BibitemShut {NoStop}%
\end{thebibliography}"""
BIBLATEX = r"""\refsection{0}\entry{lee}{article}{}
  \name{author}{2}{}{{{hash=1}{family={Lee},familyi={L\bibinitperiod},given={Ann}}}{{hash=2}{family={Kim},given={Bo}}}}
  \field{journaltitle}{Night Stud.}\field{title}{Counting {M}oths}\field{year}{2020}
  \verb{doi}
  \verb 10.1000/a_b
  \endverb
\endentry\endrefsection"""


@pytest.mark.parametrize(
    ("bbl", "text"),
    [
        (REVTEX, "A. Lee and B. Kim, Night Stud. 3, 1 (2020)"),
        (BIBLATEX, "Lee, Kim. 2020. Counting Moths. Night Stud. doi:10.1000/a_b."),
    ],
)
def test_a_bbl_stands_in_for_a_missing_bib(read, bbl, text):
    paper = read(r"So \cite{lee}.", ending=r"\bibliography{gone}", **{"main.bbl": bbl})
    assert [(entry.text, entry.surnames) for entry in paper.references] == [
        (text, ("Lee", "Kim"))
    ] and not paper.warnings


def test_a_pasted_bib_may_have_spaces_that_do_not_break(read):
    paper = read(r"So \cite{lee}.", **{"refs.bib": BIBTEX.replace(" and ", "\xa0and\xa0")})
    assert paper.references[0].surnames == ("Lee", "Kim")


def test_a_missing_bibliography_is_named(cli, tmp_path):
    write_files(tmp_path, {"main.tex": document(r"So \cite{lee}.")})
    assert "“refs”, which line 5 of main.tex names, is missing" in cli("references", tmp_path / "main.tex", fails=True)


@pytest.mark.parametrize("include", ["../secret", "{outside}/secret.tex", "link", "parts/../../secret", "main"])
@pytest.mark.parametrize("given", ["source/main.tex", "source", "source.tgz"])
def test_nothing_outside_the_folder_is_read(tmp_path, include, given):
    files = {
        "main.tex": document(rf"So \cite{{lee}}. \input{{{include.format(outside=tmp_path)}}}"),
        "refs.bib": BIBTEX,
    }
    archive = tarred(files | {"../secret.tex": "Zebra."}, [("link.tex", tmp_path / "secret.tex")])
    write_files(tmp_path, {"secret.tex": "Zebra.", "source.tgz": archive})
    (write_files(tmp_path / "source", files) / "link.tex").symlink_to(tmp_path / "secret.tex")
    paper = read_paper(tmp_path / given)
    assert paper.texts == ["So (Lee and Kim, 2020)."] and len(paper.warnings) == 1


def test_what_unpacks_or_expands_past_the_limit_is_refused(read, tmp_path, monkeypatch):
    monkeypatch.setattr("linklens.corpora.papers.sources.latex_text.MAX_CHARACTERS", 50_000)
    with pytest.raises(LinklensError, match="over the limit of 50,000"):
        read(r"\again", r"\def\again{\again\again\again}")
    monkeypatch.setattr(project, "MAX_UNPACKED_BYTES", 1_000_000)
    large = {"main.tex": " " * 2_000_000}
    write_files(tmp_path, {"a.zip": packed({"main.tex": large["main.tex"].encode()}), "a.tgz": tarred(large)})
    for name in ("a.zip", "a.tgz"):
        with pytest.raises(LinklensError, match="over the limit of 1 MB"):
            read_paper(tmp_path / name)


def test_of_two_documents_the_paper_is_taken_and_the_other_is_named(tmp_path):
    paper = read_paper(write_files(tmp_path, PROJECT | {"letter.tex": document("Dear editor. " * 99, ending="")}))
    assert paper.title == "Night" and "and not letter.tex" in paper.warnings[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (packed({"a.pdf": b"%PDF-"}), "holds no LaTeX"),
        (packed({"main.tex": b"x" * 999})[:60], "archive is damaged"),
        (tarred(PROJECT)[:-40], "archive is damaged"),
        (packed({"mimetype": b"application/vnd.oasis.opendocument.text"}), "OpenDocument"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old Word document"),
        (document("{" * 5000).encode(), "nested too deeply"),
    ],
    ids=range(6),
)
def test_what_cannot_be_read_is_refused_by_its_cause(tmp_path, content, cause):
    with pytest.raises(LinklensError, match=cause):
        read_paper(write_files(tmp_path, {"paper": content}) / "paper")
