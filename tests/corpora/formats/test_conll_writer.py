import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scorch import conll, scores

from helpers import clusters, typed
from linklens.corpora.formats import conll_writer
from linklens.corpora.passage import make_passage


def word_lines(passage):
    return [line.rpartition("\t")[0] for line in conll_writer.write([passage]).splitlines() if "\t" in line]


def as_scorch_reads(passage):
    lines = conll_writer.write([passage]).splitlines()[1:-1]
    return [set(mentions) for mentions in conll.parse_document(lines).values()]


@pytest.mark.parametrize(
    ("key", "response"),
    [
        ("[Mary|m]'s dog", "[Mary's|m] dog"),
        ("[Mary|m]’ll come", "[Mary’ll|m] come"),
        ("an anti-[Mary|m] mob", "an [anti-Mary|m] mob"),
        ("_[Mary|m]_ said", "[_Mary_|m] said"),
        ("[Mary|m]land", "[Maryland|m]"),
        ("[花子|m]の犬", "[花子の|m]犬"),
    ],
)
def test_an_equal_chain_scores_1_whatever_the_mention_before_it(key, response):
    sides = [typed(f"{opening} and [Tom|t] said [he|t] left.") for opening in (key, response)]
    assert word_lines(sides[0]) == word_lines(sides[1])
    assert scores.muc(*map(as_scorch_reads, sides)) == (1, 1, 1)


@given(st.text("as'’-_ ,é猫1", min_size=1, max_size=20), st.data())
def test_the_words_are_the_whole_text_and_no_mention_moves_them(text, data):
    places = st.integers(0, len(text))
    spans = data.draw(st.lists(st.lists(places, min_size=2, max_size=2, unique=True).map(sorted), max_size=4))
    bare, labelled = (
        make_passage("d", text, {n: [tuple(span)] for n, span in enumerate(some)}, where="", warnings=[])
        for some in ([], spans)
    )
    assert word_lines(labelled) == word_lines(bare)
    assert "".join(line.split("\t")[3] for line in word_lines(bare)) == re.sub(r"\s", "", text)


def test_a_mention_before_a_clitic_or_a_hyphen_reads_back_as_it_was(caplog):
    passage = typed("[O'Brien|o]'s anti-[Mary|m] talk isn't what [she|m]'d like.")
    again = typed(conll_writer.write([passage]))
    assert (again.text, again.mentions) == (passage.text, passage.mentions) and not caplog.text


def test_a_mention_inside_a_word_takes_the_word_unless_another_has_it(caplog):
    written = conll_writer.write([typed("[Ann|a] loves [[Mary|m]land|l], says qu'[elle|a].")])
    assert clusters(typed(written)) == [["Ann", "qu'elle"], ["Maryland"]] and "\tMaryland\t(1)" in written
    assert "'Mary' is left out" in caplog.text and "'elle' is written as \"qu'elle\"" in caplog.text
