import json
import re

import pytest

from linklens import settings
from linklens.errors import LinklensError
from linklens.store.runs import list_runs
from linklens.studies.heads.overlap import require_unseen

OTHER_STORY = "[Uma|u] sold [a lamp|l] to [Vic|v]. [He|v] lit [it|l], and [she|u] thanked [him|v] for the light."


@pytest.fixture
def combine(cli, tiny):
    def from_another(source, scored, **settings):
        model = ["--model", tiny(), "--no-filter", "--corpus"]
        run = cli("heads", *model, *source)["run"]
        return cli("combine", *model, *scored, "--method", "max", "--top", 2, "--from", run, **settings)

    return from_another


@pytest.mark.parametrize(
    ("source", "scored"),
    [
        ([], ["--passage-words", 20]),
        (["--passage-words", 20, "--limit", 1], []),
        (
            ["--passage-words", 20, "--limit", 2, "--shard", "0/2"],
            ["--passage-words", 20, "--limit", 2, "--shard", "1/2"],
        ),
    ],
)
def test_the_same_books_cut_differently_are_refused(combine, stories, source, scored):
    assert "would have seen" in combine([stories, *source], [stories, *scored], fails=True)


@pytest.mark.parametrize("cut", [[], ["--passage-words", 20, "--limit", 1]])
def test_the_same_text_under_other_names_and_spacing_is_refused(combine, stories, tmp_path, cut):
    copy = tmp_path / "copy.txt"
    copy.write_text(re.sub(r"doc: (\w+)", r"doc: new_\1", stories.read_text()).replace("] ", "]  "))
    assert "such as new_kite" in combine([stories, *cut], [copy], fails=True)
    assert "such as kite" in combine([copy], [stories, *cut], fails=True)


def test_another_part_of_a_named_book_is_refused(combine, tmp_path):
    for name, text in (("first", "Al said he won"), ("second", "Bo knew he lost")):
        row = {"id": name, "book": "saga", "text": text, "clusters": [[[0, 2], [8, 10]]]}
        (tmp_path / name).write_text(json.dumps(row))
    assert "would have seen" in combine([tmp_path / "first"], [tmp_path / "second"], fails=True)


def test_other_books_are_held_out_even_under_the_same_name(combine, stories, tmp_path):
    (tmp_path / "other.txt").write_text(f"# doc: kite\n{OTHER_STORY}")
    assert "stories.txt" in combine([stories], [tmp_path / "other.txt"])["chosen_on"]
    assert "stories.txt" in combine([stories, "--shard", "0/2"], [stories, "--shard", "1/2"])["chosen_on"]


def shipped(corpus):
    return next(run for run in list_runs() if (run.model.name, run.corpus) == (settings.SMALL_MODEL, corpus))


def test_the_one_opening_that_two_public_corpora_share_is_named(corpora, caplog, monkeypatch):
    require_unseen(shipped("litbank"), shipped("bookcoref-predicted"))
    assert "1 of this run's 99 passages, such as 1342_pride_and_prejudice" in caplog.text
    monkeypatch.setattr("linklens.studies.heads.overlap._TOLERATED_IN_PUBLIC", 0.01)
    with pytest.raises(LinklensError, match="would have seen"):
        require_unseen(shipped("litbank"), shipped("bookcoref-predicted"))


def test_stored_weights_need_no_download(caplog):
    require_unseen(shipped("samples"), shipped("litbank"))
    assert "is not checked. litbank is not downloaded" in caplog.text
