import json

import pytest

from linklens.errors import LinklensError, log
from linklens.warning import once_each, warning_once_each


def test_one_cause_in_many_places_is_one_line():
    warnings = [f"books/{n}.conll, line {n * 7}: 'e{n}' has 2 copies of a mention." for n in range(6)]
    assert once_each([warnings[0], "a.txt is empty.", *warnings[1:]]) == [
        f"{warnings[0]} The same holds in 5 more places, such as 1.conll, 2.conll, 3.conll.",
        "a.txt is empty.",
    ]
    assert once_each(warnings[:2]) == [f"{warnings[0]} The same holds in 1 more place: 1.conll."]


def test_different_causes_stay_apart():
    warnings = [
        "a.txt is not Unicode, and was read as Windows-1252.",
        "b.txt is not Unicode, and was read as Windows-1251.",
        "a.txt, line 3: a bracket is never closed.",
        "a.txt, line 4: a bracket is never opened.",
    ]
    assert once_each([*warnings, warnings[0]]) == warnings


def test_what_a_loop_logs_is_said_once_even_if_it_fails(caplog):
    with pytest.raises(LinklensError), warning_once_each():
        for name in "abc":
            with warning_once_each():
                log.warning(f"{name}.txt: it has no mentions.")
        raise LinklensError("Stopped.")
    log.warning("Later.")
    assert caplog.messages == ["a.txt: it has no mentions. The same holds in 2 more places: b.txt, c.txt.", "Later."]


def test_a_scan_that_cuts_every_document_says_so_once(cli, tiny, tmp_path):
    story = " ".join(["[Ada|a] met [Bo|b] by the mill, and [she|a] thanked [him|b]."] * 8)
    (tmp_path / "books").mkdir()
    for number in range(5):
        (tmp_path / "books" / f"{number}.txt").write_text(f"Book {number}. {story}")
    cli("heads", "--model", tiny("short"), "--corpus", tmp_path / "books")
    (warning,) = (line for line in cli.stderr.splitlines() if line.startswith("warning:"))
    assert "5 passages were cut into 25" in warning


def test_a_harmless_repeat_is_not_counted_among_conflicts(cli, tmp_path):
    conflict, repeat = [[[0, 0], [1, 1]], [[1, 1]]], [[[0, 0], [1, 1], [1, 1]]]
    given = {"Ada": conflict, "Eve": repeat, "Ida": conflict}
    documents = [{"sentences": [[name, "she"]], "clusters": clusters} for name, clusters in given.items()]
    (tmp_path / "c.jsonl").write_text("\n".join(map(json.dumps, documents)))
    assert len(cli("inspect", tmp_path / "c.jsonl")["warnings"]) == 3
    conflicts, repeats = cli.stderr.splitlines()
    assert "'she', at characters 4 to 7, is given to two entities" in conflicts and "1 more place" in conflicts
    assert repeats.endswith("twice in one entity, and is kept once.")


def test_a_guessed_encoding_is_said_once_with_words_to_judge_it_by(cli, tmp_path):
    story = "[Søren|a] købte æbler på torvet i går, og [han|a] spiste dem på vejen hjem til sin søster. "
    (tmp_path / "books").mkdir()
    for name, opening in (("a", ""), ("b", "Så ")):
        (tmp_path / "books" / f"{name}.txt").write_bytes((opening + story * 3).encode("cp1252"))
    cli("inspect", tmp_path / "books")
    (warning,) = cli.stderr.splitlines()
    assert "If '[Søren|a] købte æbler' looks wrong" in warning and warning.endswith("1 more place: b.txt.")
