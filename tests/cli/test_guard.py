"""No command writes over an input, or under another format's suffix."""

import inspect
import json
import os
import re
import shutil
from functools import reduce
from pathlib import Path

import pytest
import typer.main

import linklens
from command_coverage import every_command
from helpers import own_runs
from linklens.citations.task import write_task
from linklens.cli import app
from linklens.cli.guard import outputs_of
from linklens.corpora.public.download import pinned_files
from topics import TOPICS

COMMANDS = {
    words: reduce(lambda group, word: group.commands[word], words, typer.main.get_command(app))
    for words in every_command()
}
# Every other parameter that takes a path must be marked with `Writes`.
ONLY_READ = {
    "check": {"manuscript", "papers"},
    "citation-heads": {"task"},
    "citations": {"run_files", "task"},
    "locate": {"paper", "citances"},
    "read": {"paper"},
    "references": {"manuscript", "papers"},
    "mentions": {"file"},
    "resolve": {"cast"},
    "runs fill": {"text"},
    "runs import": {"files"},
}
OUTPUTS = [
    pytest.param(words, name, writes, id=f"{' '.join(words)} {name}")
    for words, command in COMMANDS.items()
    for name, writes in outputs_of(command.callback).items()
    if writes.formats
]
NAMES_OF_RUNS = ("run", "source", "versus_run")
STORY = "[Ada|a] met [Bo|b]. [She|a] waved at [him|b]."


def arguments(words, **values):
    """With a stand-in for each required parameter that is left out."""
    found = list(words)
    for parameter in COMMANDS[words].params:
        if value := values.get(parameter.name, parameter.required and "absent.conll"):
            found += [parameter.opts[0], value] if parameter.opts[0].startswith("-") else [value]
    return found


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_every_path_is_only_read_or_is_guarded(words):
    callback = COMMANDS[words].callback
    parameters = inspect.signature(callback).parameters.values()
    paths = {one.name for one in parameters if "pathlib" in str(one) or one.name in ("output", "chart")}
    assert paths - set(outputs_of(callback)) == ONLY_READ.get(" ".join(words), set())


@pytest.mark.parametrize(("words", "output", "writes"), OUTPUTS)
def test_another_formats_suffix_is_refused_first_and_the_right_ones_are_named(cli, words, output, writes):
    error = cli(*arguments(words, **{output: "new.docx"}), fails=True)
    assert "new.docx" in error and all(suffix in error for suffix in writes.formats.suffixes)
    assert not list(Path().iterdir())


@pytest.mark.parametrize(("words", "output", "writes"), OUTPUTS)
def test_no_output_replaces_a_file_that_any_other_parameter_names(cli, monkeypatch, words, output, writes):
    mine = Path(f"mine{writes.formats.suffixes[0]}")
    mine.write_text(STORY)
    monkeypatch.setattr("linklens.studies.inputs.get_run", lambda _: type("Run", (), {"corpus": str(mine)}))
    for other in inspect.signature(COMMANDS[words].callback).parameters.values():
        if re.search(r"Annotated\[(list\[)?(str|pathlib)|: str", str(other)) and other.name not in (output, "task"):
            value = "some-run" if other.name in NAMES_OF_RUNS else mine
            error = cli(*arguments(words, **{output: mine, other.name: value}), fails=True)
            is_output = other.name in outputs_of(COMMANDS[words].callback)
            assert ("written twice" if is_output else "would overwrite the input") in error, other.name
    assert mine.read_text() == STORY


@pytest.mark.parametrize(
    ("pairs", "output"),
    [
        ("x.csv", "./x.csv"),
        ("~/x.csv", "x.csv"),
        ("x.csv", "~/x.csv"),
        ("x.csv", "new/../x.csv"),
        ("x.csv", "here/x.csv"),
        ("x.csv", "soft.csv"),
        ("soft.csv", "x.csv"),
        ("x.csv", "hard.csv"),
    ],
)
def test_a_file_is_known_by_any_name(cli, tmp_path, pairs, output):
    Path("x.csv").write_text("pairs")
    Path("soft.csv").symlink_to("x.csv")
    Path("here").symlink_to(tmp_path)
    os.link("x.csv", "hard.csv")
    assert "would overwrite the input" in cli("patch", "--pairs", pairs, "--output", output, fails=True)


def test_the_key_beside_an_export_counts_too(cli):
    Path("x.key.conll").write_text(STORY)
    assert "x.key.conll would overwrite" in cli("export", "--corpus", "x.key.conll", "--output", "x.conll", fails=True)


def test_one_name_for_two_outputs_and_a_folder_for_one_are_refused(cli):
    assert "written twice" in cli("resolve", "a.txt", "--output", "b.csv", "--output", "~/b.csv", fails=True)
    Path("folder.csv").mkdir()
    assert "is a folder" in cli("heads", "--output", "folder.csv", fails=True)


def test_a_folders_corpus_is_kept_and_a_table_saved_there_is_replaced(cli):
    Path("books/old").mkdir(parents=True)
    Path("books/old/story.tex").write_text(STORY)
    command = ["baselines", "--corpus", "books", "--output"]
    assert "would overwrite the input" in cli(*command, "books/old/story.tex", fails=True)
    Path("books/scores.csv").write_text("baseline,conll_f1\n")
    cli(*command, "~/books/scores.csv")
    assert "nearest" in Path("books/scores.csv").read_text()


def test_a_public_corpus_is_an_input(cli):
    book = pinned_files("litbank")[0].local
    book.parent.mkdir(parents=True)
    book.write_text(STORY)
    assert "would overwrite the input" in cli("export", "--corpus", "litbank", "--output", book, fails=True)


def test_a_folder_of_papers_is_an_input_to_the_command_and_the_function(cli):
    Path("papers").mkdir()
    Path("papers/lee.tex").write_text("Moths avoid rain.")
    command = ["check", "draft.txt", "--papers", "papers", "--output", "papers/lee.tex"]
    assert "would overwrite the input" in cli(*command, fails=True)
    for manuscript, papers in (("draft.txt", "papers"), ("papers/lee.tex", "other.txt")):
        with pytest.raises(linklens.LinklensError, match="would overwrite the input"):
            linklens.check(manuscript, papers, output="papers/lee.tex")


def test_a_tasks_three_files_are_inputs_and_a_table_beside_them_is_not(cli):
    write_task(TOPICS, Path("task"))
    command = ["citations", "--task", "task", "--rankers", "position", "--output"]
    assert cli(*command, "task/mrr.csv") == cli(*command, "task/mrr.csv")
    os.link("task/qrels.txt", "qrels.csv")
    assert "would overwrite the input" in cli(*command, "qrels.csv", fails=True)


def test_the_public_task_replaces_itself_and_no_other(cli, monkeypatch):
    monkeypatch.setattr("linklens.studies.citations.data.load_topics", lambda: (TOPICS, []))
    for _ in range(2):
        cli("citation-task", "task", as_json=False)
    Path("task/qrels.txt").write_text("T0:1 0 3 1\n")
    assert "qrels.txt holds another task" in cli("citation-task", "task", fails=True)
    assert Path("task/qrels.txt").read_text() == "T0:1 0 3 1\n"


@pytest.mark.parametrize("name", ["run", "SmolLM2-1.7B", "shard.3"])
def test_a_run_needs_no_suffix_and_then_replaces_only_a_run(cli, scan, name):
    run = cli(*scan)["run"]
    for _ in range(2):
        cli("runs", "export", run, name, as_json=False)
    assert cli("runs", "import", name)[0]["id"] == run
    Path(name).write_text("Notes")
    assert "is not an exported run" in cli("runs", "export", run, name, fails=True)
    assert Path(name).read_text() == "Notes"


def test_the_library_keeps_the_same_rules(cli, tiny, stories):
    corpus = stories.rename("stories.html")
    before = corpus.read_text()
    study = linklens.scan_heads(tiny(), corpus, dtype="float32")
    os.link(corpus, "stories.zip")
    Path("text.jsonl").write_text(json.dumps({"text": "Ada said she won.", "mentions": [[0, 3], [9, 12]]}))
    resolved = linklens.resolve("text.jsonl", source=study)
    for save, path, cause in (
        (study.arrows().save, "a.jpg", "must end in .html"),
        (study.arrows().save, corpus, "would overwrite the input"),
        (study.export, "notes.txt", "must end in .zip"),
        (study.export, "stories.zip", "would overwrite the input"),
        (resolved.save, "a.docx", "must end in .jsonl, .conll, .html, .csv or .tex"),
        (resolved.save, "~/text.jsonl", "would overwrite the input"),
    ):
        with pytest.raises(linklens.LinklensError, match=cause):
            save(path)
    assert "would overwrite" in cli("export", "--run", own_runs()[0].key, "--output", corpus, fails=True)
    assert corpus.read_text() == before
    for _ in range(2):
        resolved.save("resolved.jsonl")
        study.arrows().save("page")
    assert len(linklens.inspect("resolved.jsonl")) == 2 and "<title>kite" in Path("page").read_text()


def test_a_document_or_an_archive_that_shares_a_suffix_is_kept(cli, scan, tmp_path):
    run = cli(*scan)["run"]
    (paper := tmp_path / "paper.tex").write_text("% Mine\n\\documentclass{article}")
    assert "a LaTeX document" in cli(*scan, "--output", paper, fails=True) and "Mine" in paper.read_text()
    for prose in ("We study heads.", "As below.\n\\begin{tabular}{l}1\\end{tabular}"):
        (part := tmp_path / "abstract.tex").write_text(prose)
        assert "or a part of one" in cli(*scan, "--output", part, fails=True) and part.read_text() == prose
    archive = shutil.make_archive(tmp_path / "thesis", "zip", tmp_path, "paper.tex")
    assert "other files" in cli("runs", "export", run, archive, fails=True)
    for _ in range(2):
        cli(*scan, "--output", tmp_path / "table.tex")
        cli("runs", "export", run, tmp_path / "run.zip", as_json=False)
