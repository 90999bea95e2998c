import re

import numpy as np
import pytest

from linklens.studies.heads.combination import CombineRequest
from linklens.studies.heads.scanning import ScanRequest


def test_a_books_labels_have_no_say_in_its_own_heads_and_weights(tiny, stories):
    def learn():
        return CombineRequest(scan=ScanRequest(model=tiny(), corpus=str(stories)), top=3).perform()[1][0]

    before = learn()
    stories.write_text(stories.read_text().replace("[He|ben]", "[He|kite]").replace("[him|ben]", "[him|ada]"))
    after, fold = learn(), before.fold_of[0]
    assert after.meta.fold_heads[fold] == before.meta.fold_heads[fold]
    np.testing.assert_array_equal(after.coefficients[fold], before.coefficients[fold])
    assert not np.allclose(after.coefficients[fold - 1], before.coefficients[fold - 1])


def test_one_named_head_combines_into_itself(cli, tiny, stories):
    scanning = ["--model", tiny(), "--corpus", stories]
    head = cli("heads", *scanning)["heads"][6]
    for method in ("max", "oracle"):
        combined = cli("combine", *scanning, "--method", method, "--heads", "1.2")
        assert (combined["heads"], combined["conll_f1"]) == (["1.2"], pytest.approx(head["conll_f1"]))
    assert "two passages" in cli("combine", *scanning, "--limit", 1, "--method", "learned", fails=True)


def test_a_single_book_is_held_out_by_passage_and_says_so(cli, tiny, stories):
    stories.write_text(re.sub(r"doc: (\w+)", lambda name: f"doc: tale_split1500_S{name.start()}", stories.read_text()))
    combined = cli("combine", "--model", tiny(), "--corpus", stories, "--method", "learned")
    assert len(combined["folds"]) == 4 and combined["chosen_on"] == "other passages of the same book"
    assert "has one book" in cli.stderr
