"""Words from the pieces that BERT-based coreference tools cut them into."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from linklens.errors import LinklensError

_OPENING = ("[CLS]", "<s>")
_CLOSING = ("[SEP]", "</s>", "[PAD]", "<pad>")
_CONTINUES = re.compile(r"##(?=[^#])")
_WHOLE = re.compile(r"[0-9]{1,15}(\.0)?")  # data frames write 3 as 3.0 or "3"
_WORD_START_MARKS = "▁Ġ"


def are_pieces(segments: Sequence[Sequence[str]], record: dict[str, Any]) -> bool:
    pieces = [piece for segment in segments for piece in segment]
    is_marked = "[CLS]" in pieces[:1] or any(map(_CONTINUES.match, pieces[1:]))
    return is_marked or _numbers(record, "subtoken_map", len(pieces)) is not None


def _numbers(record: dict[str, Any], key: str, count: int) -> list[int] | None:
    found = record.get(key)
    if isinstance(found, list) and len(found) == count and all(_WHOLE.fullmatch(str(one)) for one in found):
        return [int(float(one)) for one in found]
    return None


def whole_words(
    segments: Sequence[Sequence[str]], record: dict[str, Any], where: str, warnings: list[str]
) -> tuple[list[list[str]], list[int]]:
    """Sentences of words, and the word that each piece belongs to."""
    pieces = [piece for segment in segments for piece in segment]
    groups = _numbers(record, "subtoken_map", len(pieces))
    if groups is None and "subtoken_map" in record:
        raise LinklensError(f'{where}: "subtoken_map" must have a whole number for each of the {len(pieces)} pieces.')
    if groups is None:
        warnings.append(
            f"{where}: these look like word pieces, so each that starts with ## is joined to the one before."
        )
    if "[UNK]" in pieces:
        warnings.append(f"{where}: [UNK] stands for a word that the tokenizer lost, and reaches the model as it is.")
    in_sentence = _numbers(record, "sentence_map", len(pieces)) or [n for n, one in enumerate(segments) for _ in one]
    words: list[tuple[int, str]] = []  # each with its sentence
    word_of = []
    last_group = None
    for place, piece in enumerate(pieces):
        if piece in _OPENING or piece in _CLOSING:
            word_of.append(len(words) if piece in _OPENING else max(len(words) - 1, 0))
            continue
        continues = groups[place] == last_group if groups else bool(words and _CONTINUES.match(piece))
        if continues:
            words[-1] = words[-1][0], words[-1][1] + piece.removeprefix("##")
        else:
            words.append((in_sentence[place], piece.lstrip(_WORD_START_MARKS)))
        word_of.append(len(words) - 1)
        last_group = groups[place] if groups else None
    return [[word for _, word in sentence] for _, sentence in groupby(words, key=lambda pair: pair[0])], word_of
