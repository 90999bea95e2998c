"""A claim is checked wherever its source puts it: in a note, a block quotation, a list or an abstract."""

import docx
import pytest

import linklens
from manuscripts import BIBTEX, MOTHS, draft, write_files

INVENTED = "Moths will all be gone"
CHICAGO = [
    "Ek, Jo. 2018. “Rafts of the North.” Boat Review.",
    "Lee, Ann, and Bo Kim. 2020. “Counting Moths by Lamplight.” Night Studies.",
    "Roy, Cy. 2019. “A Ledger of River Ferries.” Boat Review.",
]


@pytest.fixture
def missing(cli, tmp_path):
    """The numbers and quotations that are flagged."""

    def check(name, content, paper=MOTHS):
        write_files(tmp_path, {"refs.bib": BIBTEX, "papers/moths.txt": paper} | ({name: content} if content else {}))
        rows = cli("check", tmp_path / name, "--papers", tmp_path / "papers", "--ranker", "bm25")
        assert any(row["citance"] for row in rows)
        return [one for row in rows for one in (*row["numbers_not_found"], *row["quotes_not_found"])]

    return check


@pytest.mark.parametrize(
    ("body", "flagged"),
    [
        (r"Moths are rare.\footnote{Counts fell by 91\% in \citet{lee}.}", ["91"]),
        (r"We saw 13 moths.\footnote{See \citet{lee}, who saw 99.}", ["99"]),
        (r"Counts fell by 91\%.\footnote{See also \citet{lee}, pp.~33--35.}", ["91"]),
        (rf"It is bad. \blockcquote{{lee}}{{{INVENTED}.}}", [INVENTED]),
        (rf"Some say \textcquote[4]{{lee}}{{{INVENTED}}}.", [INVENTED]),
        (rf"Some say \textquote[\cite{{lee}}]{{{INVENTED}}}.", [INVENTED]),
        (rf"\begin{{displaycquote}}{{lee}}{INVENTED}.\end{{displaycquote}}", [INVENTED]),
        (
            r"\citet{lee} found that:\begin{itemize}\item counts fell by 93\%; \item 94 lamps broke.\end{itemize}",
            ["93", "94"],
        ),
        (r"\citet{lee} found that:\begin{itemize}\item rain matters.\end{itemize} We used 77 lamps.", []),
        (
            rf"Some say ``{INVENTED}. Rain lowered the nightly count'' \citep{{lee}}.",
            [f"{INVENTED}. Rain lowered the nightly count"],
        ),
        (rf"\begin{{quote}}{INVENTED}. \citep{{lee}}\end{{quote}}", [INVENTED]),
        (r"Counts fell by 47\% \citep{lee}, whereas we saw 91\%.", []),
        (r"Our sample of 77 lamps is larger than the 55 of \citet{lee}.", ["55"]),
        (r"The fall was clear ($p = 0.40$) \citep{lee}.", ["0.40"]),
    ],
)
def test_latex(missing, body, flagged):
    assert (
        missing("m.tex", rf"\documentclass{{article}}\begin{{document}}{body}\bibliography{{refs}}\end{{document}}")
        == flagged
    )


def test_markdowns_abstract_and_block_quotation(missing):
    header = "---\ntitle: Night Work\nabstract: |\n  Counts fell by 80% [@lee].\n---\n"
    found = missing("m.md", f"{header}\n@lee wrote:\n\n> Rain is bad. {INVENTED}.\n\nSome 55 boats sank.\n")
    assert sorted(found) == ["80", f"Rain is bad. {INVENTED}"]


@pytest.mark.parametrize(
    ("body", "flagged"),
    [
        (f'@lee wrote: "We visited forty meadows. {INVENTED}."', [f"We visited forty meadows. {INVENTED}"]),
        (f"> {INVENTED}. [@lee]", [INVENTED]),
        ("> We built a lamp that counts moths with a camera [see @lee, p. 3].", []),
        ('Lamps of 5" shone. Some 91 broke. The 7" lamp counts moths [@lee].', ["7"]),
        ("::: {.callout-note}\n$91\\%$ fewer came [@lee].\n:::", ["91"]),
        ("```{r child='part.Rmd'}\n```", ["93"]),
    ],
)
def test_markdown(missing, tmp_path, body, flagged):
    write_files(tmp_path, {"part.Rmd": "Counts fell by 93% [@lee]."})
    assert missing("m.md", f"# Night Work\n\n{body}\n") == flagged


def test_a_citation_with_no_entry_is_named_and_a_date_is_not(cli, tmp_path, caplog):
    body = (
        "Moths fell (Lee and Kim, 2020; Smith & Ng, 2019). Roy (2017) and Ek Jr. (2018) agree. "
        "It rained (March, 2021), as at ACL (2020). Ferries sank in Oslo, 2011 (Harbour 2015)."
    )
    entries = [*CHICAGO, "Harbour Board of Oslo. 2015. “Wrecks of the Fjord.” Boat Review."]
    write_files(tmp_path, {"m.txt": f"Night Work\n\n{body}\n\nReferences\n\n" + "\n\n".join(entries)})
    assert linklens.references(tmp_path / "m.txt", output=tmp_path / "m.html").citances.tolist() == [1, 1, 0, 1]
    assert "No entry was found for Smith & Ng 2019; Roy 2017." in caplog.text
    assert "No entry was found for Smith &amp; Ng 2019; Roy 2017." in (tmp_path / "m.html").read_text()


def test_a_gap_in_the_lists_numbers_is_named(tmp_path, caplog):
    write_files(tmp_path, {"m.txt": draft("Moths fell [1].").replace("\n3. ", "\n4. ")})
    assert linklens.references(tmp_path / "m.txt").label.tolist() == ["1", "2", "4"]
    assert "could be read for number 3." in caplog.text


@pytest.mark.parametrize(("title", "warns"), [("Counting Moths by Lamplight", False), ("Bats", True)])
def test_two_works_with_one_key_get_a_warning(tmp_path, caplog, title, warns):
    write_files(tmp_path, {"m.md": "Moths fell [@lee].", "refs.bib": f"{BIBTEX}@book{{lee, title = {{{title}}}}}"})
    assert "Lamplight" in linklens.references(tmp_path / "m.md").text[0]
    assert ("two works with the key lee" in caplog.text) == warns


def test_words_quotation_and_a_list_of_full_names_with_no_heading(missing, tmp_path):
    document = docx.Document()
    document.add_heading("Night Work", 0)
    document.add_paragraph("Lee and Kim (2020) wrote:")
    document.add_paragraph(INVENTED, "Quote")
    document.add_paragraph("Roy listed the ferries long ago (2019).")
    for entry in CHICAGO:
        document.add_paragraph(entry)
    document.save(tmp_path / "m.docx")
    assert missing("m.docx", None) == [INVENTED]
    assert linklens.references(tmp_path / "m.docx").citances.tolist() == [0, 1, 1]


def test_a_number_goes_with_the_author_in_square_brackets_after_it(missing):
    body = "Counts fell by 47% [Lee and Kim, 2020], and 71 ferries sank [Roy, 2019]."
    assert missing("m.txt", f"Night Work\n\n{body}\n\nReferences\n\n" + "\n\n".join(CHICAGO)) == []


def test_a_title_that_says_the_opposite_is_no_match(tmp_path):
    papers = {"yes.txt": "Lamps increase predation on moths", "no.txt": "Lamps do not increase predation on moths"}
    write_files(tmp_path, {name: f"{title}\nAmy Ng\n\nAbstract\nSpiders spin." for name, title in papers.items()})
    write_files(tmp_path, {"m.txt": draft("Spiders eat [1].", [f"Ng A. {papers['yes.txt']}. Webs. 2020;1:2."])})
    found = [linklens.references(tmp_path / "m.txt", [tmp_path / name]).state[0] for name in papers]
    assert found == ["checked", "no paper given"]
