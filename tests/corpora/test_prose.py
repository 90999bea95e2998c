import pytest
from hypothesis import given
from hypothesis import strategies as st

from linklens.corpora.language import not_english
from linklens.corpora.overlapping import offset_of, overlapping_passages
from linklens.corpora.passage import make_passage
from linklens.corpora.prepare import word_starts
from linklens.corpora.prose import only_prose, unwrapped, without_marks
from linklens.corpora.spans import not_crossing

BOOK = """The Project Gutenberg eBook of The Ferry

Author: Ann Other

*** START OF THE PROJECT GUTENBERG EBOOK THE
FERRY ***

Produced by A. Volunteer and the
proofreading team

THE FERRY

Contents

 Chapter I. Across the Water
 Chapter II. Home

[Illustration: Ida on the quay]

CHAPTER I.
Across the Water

Ida rowed, and
Mr. Penn
steered.

“NO!”

Chapter Two was what he read. Part of him slept.

*** END OF THE PROJECT GUTENBERG EBOOK THE FERRY ***

You may copy it."""


def test_only_the_story_is_left_of_a_book_and_each_word_keeps_its_place():
    prose = only_prose(BOOK)
    assert (
        " ".join(prose.split())
        == "Ida rowed, and Mr. Penn steered. “NO!” Chapter Two was what he read. Part of him slept."
    )
    assert len(prose) == len(BOOK) and all(kept in (" ", was) for kept, was in zip(prose, BOOK, strict=True))


@pytest.mark.parametrize(
    "text",
    ["Ada Lovelace", "Ada met Bo\n\nShe left", "Dear Jane,\n\nI left.", "Ada left.\n\nBo!", "ADA MET BO. SHE LEFT."],
)
def test_a_short_text_is_no_heading(text):
    assert only_prose(text) == text


def test_a_line_break_is_a_space_only_where_blank_lines_part_the_paragraphs():
    assert unwrapped("a\nb\n\nc\nd") == "a b\n\nc d" and unwrapped("a\nb\n") == "a\nb\n"


@pytest.mark.parametrize(
    ("span", "kept"),
    [
        ("_She_", "She"),
        ("Miss Penn!--", "Miss Penn"),
        ("my_ father", "father"),
        ("the man who--at last--came", "the man who"),
        ("Quay\n\nIda", "Ida"),
        ("Mr.\nPenn", "Mr.\nPenn"),
        ("a well-read man", "a well-read man"),
    ],
)
def test_marks_stay_out_of_a_mention(span, kept):
    text = f"So {span} went."
    assert text[slice(*without_marks(text, 3, 3 + len(span)))] == kept


def test_a_span_that_crosses_a_likelier_one_goes():
    assert not_crossing([(0, 5), (3, 8), (0, 2), (6, 9), (0, 9)]) == [(0, 5), (0, 2), (6, 9), (0, 9)]


@given(st.integers(1, 150), st.integers(20, 200))
def test_passages_overlap_cover_the_text_and_keep_near_their_length(sentences, most):
    document = make_passage("a", "Ida rowed on. " * sentences, {}, where="a", warnings=[])
    pieces = overlapping_passages(document, most)
    starts = [offset_of(piece) for piece in pieces]
    ends = [start + len(piece.text) for start, piece in zip(starts, pieces, strict=True)]
    assert (starts[0], ends[-1]) == (0, len(document.text))
    assert all(earlier < start < end for earlier, start, end in zip(starts, starts[1:], ends, strict=False))
    assert all(len(word_starts(piece)) <= most + 4 for piece in pieces)


@pytest.mark.parametrize("text", ["Marie a vu Paul. Elle lui a souri.", "太郎は花子に会った。", "Анна увидела Петра."])
def test_another_language_is_said_to_be_one(text):
    assert "not English" in not_english(text)


@pytest.mark.parametrize("text", ["Ada met Bo.", "Jean Valjean met Cosette.", "...", BOOK])
def test_a_few_words_and_names_pass_for_english(text):
    assert not_english(text) == ""
