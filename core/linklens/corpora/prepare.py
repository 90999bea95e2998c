"""Which passages a run covers: long documents are cut, lopsided ones dropped, and the rest cut to fit a model."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import TypeVar

import numpy as np

from linklens.arrays import Ints
from linklens.corpora.limits import MAX_PASSAGE_MENTIONS
from linklens.corpora.passage import Corpus, Passage
from linklens.errors import LinklensError

AnyPassage = TypeVar("AnyPassage")
MAX_TOP_ENTITY_SHARE = 0.6
MIN_ENTROPY = 0.6
LONG_DOCUMENT_WORDS = 4000
PASSAGE_WORDS = 1500
MIN_PASSAGE_WORDS = 20
# Runs store why a passage was dropped in these words.
_DOMINATED = "one entity has"
_LOW_ENTROPY = "its entity entropy is"

# A word is what a tokenised corpus counts as one, so punctuation marks are words.
_WORD = re.compile(r"\w+(?:['’]\w+)*|--|\S")


@dataclass(frozen=True)
class Selection:
    passages: list[Passage]
    dropped: dict[str, str]  # passage id -> why
    notes: list[str]


def select(
    corpus: Corpus,
    *,
    limit: int | None = None,
    spread: bool = False,
    use_filter: bool = True,
    passage_words: int | None = None,
) -> Selection:
    if limit is not None and limit < 1:
        raise LinklensError(f"--limit must be 1 or more, not {limit}.")
    if spread and limit is None:
        raise LinklensError("--spread says which passages --limit takes, so it needs --limit.")
    # The filter would drop nearly every sentence about two people.
    use_filter = use_filter and not corpus.has_conditions
    kept = []
    dropped = {}
    long_documents: list[Passage] = []
    their_pieces: list[Passage] = []
    for document in corpus.passages:
        pieces = cut_long_document(document, passage_words)
        if len(pieces) > 1:
            long_documents.append(document)
            their_pieces += pieces
        for passage in pieces:
            if reason := why_dropped(passage, use_filter=use_filter):
                dropped[passage.id] = reason
            elif len(passage.mentions) > MAX_PASSAGE_MENTIONS:
                raise LinklensError(
                    f"{passage.id}: over the limit of {MAX_PASSAGE_MENTIONS:,} mentions in a passage. "
                    "Choose shorter passages with --passage-words."
                )
            else:
                kept.append(passage)
    if not any(passage.mentions for passage in corpus.passages):
        raise LinklensError(f"{corpus.name}: no passage has a mention, so there is nothing to link.")
    if not kept and not use_filter:
        raise LinklensError(f"{corpus.name}: no row can be scored; in the first, {next(iter(dropped.values()))}.")
    if not kept:
        raise LinklensError(
            f"{corpus.name}: the filter dropped every passage ({len(dropped)}; the first because "
            f"{next(iter(dropped.values()))}). Use --no-filter to keep them."
        )
    taken = spread_over_books(kept, limit) if spread and limit else kept[:limit]
    require_anaphors(corpus, taken)
    notes = _cutting_notes(long_documents, their_pieces, passage_words)
    return Selection(taken, dropped, [*notes, *_design_notes(corpus, taken), *corpus.notes])


def spread_over_books(passages: Sequence[Passage], count: int) -> list[Passage]:
    """As many from each book as it can give, evenly spaced in it. Rows that are a pair come together or not at all."""
    books: dict[str, dict[str | int, list[int]]] = {}
    unit_of_pair: dict[str | int, list[int]] = {}
    for place, passage in enumerate(passages):
        pair = passage.pair or place
        if pair not in unit_of_pair:
            unit_of_pair[pair] = books.setdefault(passage.book, {}).setdefault(pair, [])
        unit_of_pair[pair].append(place)
    wanted = max(1, count * len(unit_of_pair) // len(passages))
    shares: Counter[str] = Counter()
    open_books = list(books)
    while open_books and shares.total() < wanted:
        shares.update(evenly_spaced(open_books, wanted - shares.total()))
        open_books = [book for book in open_books if shares[book] < len(books[book])]
    units = (unit for book, share in shares.items() for unit in evenly_spaced(list(books[book].values()), share))
    return [passages[place] for place in sorted(chain.from_iterable(units))[:count]]


def _cutting_notes(
    long_documents: Sequence[Passage], pieces: Sequence[Passage], passage_words: int | None
) -> list[str]:
    over = f"over {passage_words or LONG_DOCUMENT_WORDS:,} words"
    if not long_documents:
        return [f"No document is {over}, so each is one passage. Documents are never joined."] if passage_words else []
    if len(long_documents) == 1:
        which = f"{long_documents[0].id} is {over} and was"
    else:
        which = f"{len(long_documents):,} documents are {over} and were"
    return [f"{which} cut into {len(pieces):,} passages. {describe_cut(long_documents, pieces)}"]


def _design_notes(corpus: Corpus, kept: Sequence[Passage]) -> list[str]:
    """The rows of a corpus with conditions that no head can get right, or wrong."""
    if not corpus.has_conditions:
        return []
    notes = []
    reasons = Counter(passage.unscorable for passage in corpus.passages if passage.unscorable)
    if reasons:
        listed = "; in ".join(f"{count:,} {reason}" for reason, count in reasons.items())
        notes.append(
            f"A backward link cannot score {reasons.total():,} of the {len(corpus.passages):,} rows, which are left "
            f"out: in {listed}."
        )
    if forced := sum(map(_has_one_candidate, kept)):
        notes.append(f"In {forced:,} of the {len(kept):,} rows scored there is one candidate, so every head is right.")
    return notes


def _has_one_candidate(passage: Passage) -> bool:
    return count_anaphors([passage]) == 1 and passage.entities[0] == passage.entities[1]


def require_anaphors(corpus: Corpus, passages: Sequence[Passage]) -> None:
    if not any(count_anaphors([passage]) for passage in passages):
        raise LinklensError(
            f"{corpus.name}: no entity is mentioned twice in any of the {len(passages)} passages to be scored, "
            "so there is no anaphor and nothing to score." + "".join(f" {note}" for note in corpus.notes)
        )


def why_dropped(passage: Passage, *, use_filter: bool) -> str | None:
    """The filter is the head paper's: where one entity dominates, any guess scores well."""
    if not passage.mentions:
        return "it has no mentions"
    if passage.unscorable:
        return passage.unscorable
    if not use_filter:
        return None
    shares = np.unique(passage.entities, return_counts=True)[1] / len(passage.mentions)
    entropy = float(-(shares * np.log(shares)).sum())
    if shares.max() > MAX_TOP_ENTITY_SHARE:
        return f"{_DOMINATED} {shares.max():.0%} of its mentions"
    return f"{_LOW_ENTROPY} {entropy:.2f} nats" if entropy < MIN_ENTROPY else None


def count_filtered(dropped: Mapping[str, str]) -> int:
    """The others could not have been scored."""
    return sum(reason.startswith((_DOMINATED, _LOW_ENTROPY)) for reason in dropped.values())


def describe_dropped(dropped: Mapping[str, str]) -> list[str]:
    """One sentence, or none."""
    if not dropped:
        return []
    name, reason = next(iter(dropped.items()))
    if len(dropped) == 1:
        return [f"The passage {name} is left out: {reason}."]
    return [f"{len(dropped):,} passages are left out, such as {name}: {reason}."]


def evenly_spaced(passages: list[AnyPassage], count: int | None) -> list[AnyPassage]:
    """The middle passage of each of `count` equal stretches; all of them if there are no more than that."""
    if not count or count >= len(passages):
        return passages
    return [passages[int((index + 0.5) * len(passages) / count)] for index in range(count)]


def describe_cut(whole: Sequence[Passage], pieces: Sequence[Passage]) -> str:
    lost = sum(len(passage.mentions) for passage in whole) - sum(len(piece.mentions) for piece in pieces)
    hidden = count_anaphors(whole) - count_anaphors(pieces)
    split = f" {lost:,} mentions lay across a cut and are left out." if lost else ""
    return f"The cuts hide every antecedent of {hidden:,} anaphors, which are not scored.{split}"


def count_anaphors(passages: Sequence[Passage]) -> int:
    total = 0
    for passage in passages:
        first_start: dict[int, int] = {}
        total += sum(first_start.setdefault(entity, start) < start for start, _, entity in passage.mentions)
    return total


def check_passage_words(passage_words: int | None) -> None:
    if passage_words is not None and passage_words < MIN_PASSAGE_WORDS:
        raise LinklensError(f"--passage-words must be {MIN_PASSAGE_WORDS} or more, not {passage_words}.")


def word_starts(passage: Passage) -> Ints:
    if not passage.language.is_english:
        return np.array([start for start, _ in passage.words], dtype=np.int64)
    return np.fromiter((match.start() for match in _WORD.finditer(passage.text)), dtype=np.int64)


def count_words(passage: Passage) -> int:
    return len(passage.text.split() if passage.language.is_english else passage.words)


def cut_long_document(document: Passage, passage_words: int | None = None) -> list[Passage]:
    """Into the fewest even pieces of about `passage_words` at most, or else as the head paper does."""
    check_passage_words(passage_words)
    words = word_starts(document)
    if len(words) <= (passage_words or LONG_DOCUMENT_WORDS):
        return [document]
    count = math.ceil(len(words) / passage_words) if passage_words else round(len(words) / PASSAGE_WORDS)
    return split_evenly(document, words, count)


def cut_to_fit(passage: Passage, token_starts: Callable[[str], Ints], room: int) -> list[Passage]:
    """Even pieces of at most `room` tokens that cover the whole passage."""
    starts = token_starts(passage.text)
    if len(starts) <= room:
        return [passage]
    count = math.ceil(len(starts) / room)
    while count <= len(starts):
        pieces = split_evenly(passage, starts, count)
        if all(len(token_starts(piece.text)) <= room for piece in pieces):
            return pieces
        count += 1 + count // 10
    raise LinklensError(f"{passage.id}: cannot be cut into pieces of {room} tokens, which is all the model reads.")


def split_evenly(passage: Passage, units: Ints, count: int) -> list[Passage]:
    """`count` pieces with about as many units (words or tokens) each.

    A cut falls on a sentence end if one is near, else between words, and inside a mention only as a last resort.
    """
    text = passage.text
    depth = np.zeros(len(text) + 2, dtype=np.int32)
    np.add.at(depth, passage.spans[:, 0] + 1, 1)
    np.add.at(depth, passage.spans[:, 1], -1)
    free = depth.cumsum() == 0
    sentences = np.array(passage.sentence_starts, dtype=np.int64)
    words = np.array([match.end() for match in re.finditer(r"\s+", text)], dtype=np.int64)
    own = [] if passage.language.is_english else [word_starts(passage)]
    choices = [places[free[places]] for places in (sentences, words, *own, units)] + [units]
    size = len(units) / count
    cuts = {0, len(text)}
    for piece in range(1, count):
        low, ideal, high = (units[min(int((piece + shift) * size), len(units) - 1)] for shift in (-0.4, 0, 0.4))
        nearby = (places[np.searchsorted(places, low) : np.searchsorted(places, high, "right")] for places in choices)
        near = next(places for places in nearby if len(places))
        cuts.add(int(near[np.abs(near - ideal).argmin()]))
    return [passage.cut(start, end, f"{passage.id}#{n}") for n, (start, end) in enumerate(pairwise(sorted(cuts)), 1)]
