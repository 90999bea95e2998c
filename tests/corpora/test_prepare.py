from hypothesis import given
from hypothesis import strategies as st

from linklens.corpora.load import load_corpus
from linklens.corpora.prepare import cut_to_fit, select


def test_the_filter_names_its_way_out(cli, tmp_path):
    (tmp_path / "one.txt").write_text("[Ada|a] [she|a] [her|a] [Bo|b]")
    assert "--no-filter" in cli("baselines", "--corpus", tmp_path / "one.txt", fails=True)
    assert cli("baselines", "--corpus", tmp_path / "one.txt", "--no-filter")["anaphors"] == 2


def test_a_long_document_is_cut_at_sentence_ends_and_loses_nothing(tmp_path):
    (tmp_path / "book.txt").write_text("[Ada|a] told [Mr. Bo|b] that [the cat|c] was here again. " * 500)
    corpus = load_corpus(tmp_path / "book.txt")
    pieces = select(corpus).passages
    assert len(pieces) == 4 and all(piece.text.startswith("Ada") for piece in pieces)
    assert "".join(piece.text for piece in pieces) == corpus.passages[0].text
    assert [string for piece in pieces for string in piece.strings] == corpus.passages[0].strings


@given(st.integers(12, 90))
def test_cutting_to_fit_never_truncates(room):
    import numpy as np

    passage = load_corpus("samples").passages[0].cut(0, 900, "p")
    pieces = cut_to_fit(passage, lambda text: np.arange(0, len(text), 3), room)
    assert "".join(piece.text for piece in pieces) == passage.text
    assert max(len(piece.text) for piece in pieces) <= 3 * room
