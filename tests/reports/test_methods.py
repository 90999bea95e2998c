"""A methods paragraph says what was done, and its LaTeX and BibTeX compile."""

import subprocess

import bibtexparser
import pytest

import linklens
from helpers import ROOT
from linklens import settings
from linklens.corpora.load import PUBLIC
from linklens.corpora.public.credits import CREDITS
from linklens.corpora.public.download import pinned_files
from linklens.reports.methods.paragraph import Methods
from sites import hostile_corpus

NOVELS = ("--corpus", "bookcoref-predicted")
WINOBIAS = ("--model", "gpt2", "--corpus", "winobias")


@pytest.fixture
def said(cli, tmp_path):
    def paragraph(*command):
        cli(*command, "--methods", tmp_path / "methods.txt")
        return (tmp_path / "methods.txt").read_text()

    return paragraph


@pytest.mark.parametrize(
    ("command", "present", "absent"),
    [
        (
            ("heads", *NOVELS),
            [
                "SmolLM2-1.7B-Instruct (revision 31b70e2e869a; 24 layers of 32 heads; float32)",
                "model-labelled and not gold",
                "over 60% of the mentions",
                "that removed 23",
                "129 passages from 3 books, with 19,314 anaphors",
                "CoNLL F1",
                "leaving out one book at a time",
                "2,000 paired bootstrap draws of the passages",
                "@inproceedings{martinelli-etal-2025-bookcoref,",
            ],
            ["made by people"],
        ),
        (
            ("heads", "--model", "gpt2", "--corpus", "litbank", "--slice", "pronoun", "--baseline", "nearest"),
            [
                "made by people",
                "was link F1",
                "“Pronouns”",
                "baseline was the nearest mention.",
                "in 5 folds",
                "cut into",
                "may be too narrow",
            ],
            ["CoNLL"],
        ),
        (
            ("heads", "--corpus", "samples"),
            ["no intervals or tests", "labels are not gold"],
            ["bootstrap", "max-t", "@"],
        ),
        (("heads", *NOVELS, "--measure", "spearman"), ["Spearman's", "Nothing was held out"], ["percentile"]),
        (("heads", *WINOBIAS), ["draws of the pairs", "No passage was dropped"], ["60%"]),
        (("heads", *WINOBIAS, "--by", "stereotype", "--where", "type=1"), ["type=1", "permutations"], ["best head"]),
        (("combine", *NOVELS, "--method", "oracle"), ["sees the answer", "that it was scored on"], ["other books"]),
        (("combine", *NOVELS, "--method", "resolver"), ["mentions alone", "flatters it"], ["which of them have"]),
        (("combine", *NOVELS, "--baseline", "best-head"), ["from the best head alone", "was designed on"], ["rules"]),
        (("combine", *NOVELS, "--method", "max"), ["other books", "Differences are from rules"], ["flatters"]),
        (("heads", "--run", "06ab6f"), ["In the whole corpus, 100 documents", "start token"], ["independent"]),
        (
            ("ablate", *NOVELS, "--sample", 20),
            ["used 20 of them", "5 random sets", "its mean", "higher by CoNLL F1"],
            ["tokens."],
        ),
        (("kinds", *NOVELS), ["random tokens", "up to 50", "No corpus was used"], ["@"]),
        (("compare", *NOVELS, "--with", settings.SMALL_MODEL), ["31b70e2e869a", "12fd25f77366"], ["two corpora"]),
        (("compare", *NOVELS, "--with-corpus", "litbank"), ["two corpora", "@inproceedings{bamman"], ["bootstrap"]),
        (
            ("patch", "--cut", "--circuit"),
            ["48 pairs", "delta method", "cut their link", "No pairs were held", "@inproceedings{mart"],
            [],
        ),
        (("patch", "--model", "gpt2", "--pairs", "winobias"), ["@inproceedings{zhao"], ["circuit", "as one set"]),
        (("paths", "--model", "gpt2", "--pairs", "indirect-object", "--head", "9.9"), ["L9 H9", "396 paths"], []),
        (
            ("citations", "--rankers", "bm25,nn0"),
            ["704 citances of 30", "nn0 are means over 3", "nn0 on the other nine"],
            ["encoder", "further"],
        ),
        (
            ("citations", "--rankers", "fusion", "--sets", "tac2014"),
            ["10 cited", "MiniLM", "other 29 of all three sets and ten"],
            ["dsa2016"],
        ),
        (("citation-heads",), ["3,000 tokens", "SmolLM2-360M", "no intervals", "@inproceedings{jaidka"], ["bootstrap"]),
    ],
    ids=lambda one: " ".join(map(str, one)) if isinstance(one, tuple) else "",
)
def test_a_shipped_studys_paragraph(said, command, present, absent):
    text = said(*command)
    assert [one for one in present if one not in text] == [], text
    assert [one for one in absent if one in text] == [], text


def test_ones_own_study_has_its_options_and_no_folder(said, scan, tmp_path, tiny):
    text = said(*scan, "--no-filter", "--limit", 1)
    for one in (
        "llama (a local copy, hash ",
        "stories.txt, in English, with the labels as given",
        "the first 1 passage",
    ):
        assert one in text
    assert "No passage was dropped" in text and "Nothing was held out" in text
    assert str(tmp_path) not in text and tiny() not in text
    assert "which we picked ourselves" in said("combine", *scan[1:], "--method", "max", "--heads", "0.1,1.0")


def test_documents_that_are_grouped_are_held_out_by_book(tiny):
    text = "Ada met Tom. She waved at him"
    clusters = [[[0, 3], [13, 16]], [[8, 11], [26, 29]]]
    rows = [{"doc_key": f"d{n}", "book": "ab"[n % 2], "text": text + "." * n, "clusters": clusters} for n in range(4)]
    said = linklens.scan_heads(tiny(), rows).methods().text
    assert "4 passages from 2 books" in said and "leaving out one book at a time" in said


def test_a_file_of_ones_own_is_kept_and_a_bibliography_gathers_every_studys_entry(cli, said, tmp_path):
    command = ["heads", "--corpus", "samples", "--methods"]
    for name in ("mine.tex", "mine.bib", "mine.txt"):
        (tmp_path / name).write_text("We used Linklens.")
        assert "not a methods paragraph that Linklens wrote" in cli(*command, tmp_path / name, fails=True)
        assert (tmp_path / name).read_text() == "We used Linklens."
    cli(*command, shared := tmp_path / "new.bib")
    assert "no public corpus" in cli.stderr
    shared.write_text(shared.read_text() + "@misc{mine, title = {Mine}}\n")
    for study in (NOVELS, WINOBIAS, NOVELS):
        cli("heads", *study, "--methods", shared)
    keys = [entry.key for entry in bibtexparser.parse_string(shared.read_text()).entries]
    assert keys == ["mine", "martinelli-etal-2025-bookcoref", "zhao-etal-2018-gender"]
    assert shared.read_text().count("@") == 3
    assert said("heads", *NOVELS) != said("heads", "--corpus", "samples")


def test_every_public_corpus_is_credited_as_in_the_readme_and_at_its_own_source():
    assert CREDITS.keys() == {*PUBLIC, "scisumm"}
    rows = (ROOT / "README.md").read_text().splitlines()
    for name, credit in CREDITS.items():
        (row,) = (row for row in rows if row.startswith(f"| {credit.title}"))
        assert row.endswith(f"| {credit.licence} |")
        assert credit.home.removeprefix("https://github.com") in pinned_files(name)[-1].url
        (entry,) = bibtexparser.parse_string(credit.bibtex).entries
        assert entry.key == credit.key and {"title", "author", "year"} <= entry.fields_dict.keys()


@pytest.mark.parametrize(("package", "style"), [("", "plain"), (r"\usepackage{natbib}", "plainnat")])
def test_a_paper_with_every_credit_and_awkward_names_compiles(pdflatex, tiny, tmp_path, package, style):
    corpus = hostile_corpus(tmp_path).rename(tmp_path / "50%_of #1 {a}~\\猫.jsonl")
    linklens.scan_heads(tiny(), corpus).methods(measure="b3_f1").save(tmp_path / "own.tex")
    linklens.evaluate_citations(rankers="bm25").methods().save(tmp_path / "citations.tex")
    every = Methods(*(("See it", credit, ".") for credit in CREDITS.values()))
    for name in ("every.tex", "every.bib"):
        every.save(tmp_path / name)
    body = rf"\input{{own}} \input{{citations}} \input{{every}} \bibliographystyle{{{style}}}\bibliography{{every}}"
    (tmp_path / "paper.tex").write_text(rf"\documentclass{{article}}{package}\begin{{document}}{body}\end{{document}}")
    latex = [pdflatex, "-halt-on-error", "paper"]
    for command in (latex, ["bibtex", "paper"], latex, latex):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, input=b"")
        assert done.returncode == 0, done.stdout[-600:]
    assert b"undefined" not in done.stdout
    assert (tmp_path / "paper.bbl").read_text().count(r"\bibitem") == len(every.credits) == 7
