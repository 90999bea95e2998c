"""Which of LitBank's books the shipped finder and resolvers are trained on, and which are kept to score them."""

import re
from collections.abc import Iterable
from dataclasses import replace

from linklens.corpora.load import load_corpus
from linklens.corpora.passage import Passage, plain_sentence_starts

CORPUS = "litbank"
_HELD_OUT_EVERY = 5


def _as_if_plain(book: Passage) -> Passage:
    """A user's text does not say where its sentences start."""
    return replace(book, sentence_starts=tuple(plain_sentence_starts(book.text)), origin=None)


def split_books() -> tuple[list[Passage], list[Passage]]:
    """Those to train on, and every fifth."""
    books = [_as_if_plain(book) for book in load_corpus(CORPUS, download=True).passages]
    held_out = books[_HELD_OUT_EVERY - 1 :: _HELD_OUT_EVERY]
    return [book for number, book in enumerate(books, start=1) if number % _HELD_OUT_EVERY], held_out


def is_among(book: str, others: Iterable[str]) -> bool:
    """LitBank and BookCoref both name a book with its number at Project Gutenberg, in different places."""

    def number(name: str) -> str:
        found = re.match(r"\d+(?=_)", name) or re.search(r"(?<=_)\d+$", name)
        return found[0] if found else name

    return number(book) in map(number, others)
