"""Subsets of the anaphors. They depend on the text and labels alone, so they are the same for every model."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

import numpy as np

from linklens.arrays import Bools, Ints
from linklens.coreference.anaphors import is_right, true_antecedents
from linklens.coreference.baselines import nearest, usual_links
from linklens.coreference.links import NO_LINK
from linklens.corpora.function_words import ARTICLES, folded
from linklens.corpora.language import Language
from linklens.corpora.passage import Passage
from linklens.lexicon import mention_kind, words

SLICES = {
    "all": "All anaphors",
    "pronoun": "Pronouns",
    "name": "Names",
    "nominal": "Nominals",
    "within-10": "Antecedent within 10 words",
    "within-50": "Antecedent 11 to 50 words back",
    "within-200": "Antecedent 51 to 200 words back",
    "beyond-200": "Antecedent over 200 words back",
    "within-1000": "Antecedent 201 to 1,000 words back",
    "within-3000": "Antecedent 1,001 to 3,000 words back",
    "beyond-3000": "Antecedent over 3,000 words back",
    "quoted": "Inside quotation marks",
    "unquoted": "Outside quotation marks",
    "hard": "Hard: rules and nearest both fail",
    "unseen": "Words that have not occurred before",
}

# A quotation that never closes ends with its paragraph. A single quote followed by a letter is an apostrophe.
_PARAGRAPH = r"(?:(?!\n\s*\n)[^{stop}])*"
_QUOTATION = re.compile(
    "|".join(
        [
            *(f"{a}{_PARAGRAPH.format(stop=a + b)}" for a, b in ("“”", "«»", "「」")),
            r"``(?:(?!''|``).)*",
            r'(?<![^\s(\[—:_-])"(?=\S)(?:(?!\n\s*\n|\s"\w)[^"])*"?',
            r"(?<![^\s(\[—:-])[‘'](?!(?:[Tt]is|[Tt]was|em)\b)(?=\w)(?:[^‘’'\"“”]|['’](?=\w))*[’']",
        ]
    )
)
# A mark that closes in one language opens in another, so each quotation takes its closing mark with it.
_OTHER_QUOTATION = re.compile(
    "|".join(
        f"{opening}{_PARAGRAPH.format(stop=closing)}[{closing}]?"
        for opening, closing in (
            *("“”", "«»", "「」", "『』", '""'),
            ("„", '“”"'),
            (r"»(?=\w)", "«»"),
            (r"”(?=\w)", "”“"),
        )
    )
)
_IN_AN_ACRONYM = re.compile('(?<=[א-ת])["”](?=[א-ת](?:ים|ות|י|ית)?(?![א-ת]))')  # as Hebrew is typed
_KINDS = ("pronoun", "name", "nominal")


def slice_title(name: str, language: Language | None = None) -> str:
    if name == "hard" and language and not language.is_english:
        return SLICES[name].replace("rules", "same-string")
    return SLICES.get(name) or name.replace("=", ": ", 1)


def slice_in_words(name: str, language: Language | None = None) -> str:
    """For the middle of a sentence."""
    return slice_title(name, language).lower() if name in SLICES else slice_title(name)


def workable_slices(language: Language) -> list[str]:
    """Those that can be worked out from what is known of the corpus."""
    unknown = () if language.is_english else {"tags": (), "pronoun list": _KINDS[1:], "": _KINDS}[language.kinds]
    return [name for name in SLICES if name not in unknown]


def counted_words(passage: Passage) -> list[int]:
    """Where the words start that count in a distance, as punctuation does not."""
    if passage.language.is_english:
        return [match.start() for match in re.finditer(r"\w+(?:['’]\w+)*", passage.text)]
    return [start for start, end in passage.words if re.search(r"\w", passage.text[start:end])]


def word_positions(passage: Passage) -> Ints:
    """How many words come before each mention."""
    return np.searchsorted(counted_words(passage), passage.spans[:, 0])


def word_distances(passage: Passage, antecedents: Ints) -> Ints:
    """Words from the start of each antecedent to the start of its mention; 0 where there is none."""
    position = word_positions(passage)
    return np.where(antecedents == NO_LINK, 0, position - position[antecedents])


def quotations(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in _QUOTATION.finditer(text)]


def is_quoted(passage: Passage) -> Bools:
    inside = np.zeros(len(passage.text), dtype=bool)
    text = _IN_AN_ACRONYM.sub("_", passage.text)
    for match in (_QUOTATION if passage.language.is_english else _OTHER_QUOTATION).finditer(text):
        inside[slice(*match.span())] = True
    return inside[passage.spans[:, 0]]


def is_unseen(passage: Passage) -> Bools:
    """No word of the mention, articles aside, occurs earlier in the text. So matching strings cannot link it."""
    if not passage.language.is_english:
        return _is_unseen_in_own_words(passage)
    first_at: dict[str, int] = {}
    for match in re.finditer(r"\w+", passage.text):
        first_at.setdefault(match[0].casefold(), match.start())
    telling = ({word.casefold() for word in words(string)} - {"the", "a", "an"} for string in passage.strings)
    return np.array(
        [
            all(first_at.get(word, start) >= start for word in own)
            for own, (start, _, _) in zip(telling, passage.mentions, strict=True)
        ],
        dtype=bool,
    )


def _is_unseen_in_own_words(passage: Passage) -> Bools:
    spans = [(start, end) for start, end in passage.words if re.search(r"\w", passage.text[start:end])]
    starts, ends = [start for start, _ in spans], [end for _, end in spans]
    forms = [folded(passage.text[start:end]).strip("'’-") for start, end in spans]
    # A mention may be a part of a word, so whole mentions count as words too.
    strings = [folded(string) for string in passage.strings]
    first_at: dict[str, int] = {}
    for start, form in sorted(zip([*starts, *passage.spans[:, 0].tolist()], [*forms, *strings], strict=True)):
        first_at.setdefault(form, start)
    unseen = []
    for (start, end, _), string in zip(passage.mentions, strings, strict=True):
        own = set(forms[bisect_left(starts, start) : bisect_right(ends, end)]) - ARTICLES.get(
            passage.language.code, set()
        )
        unseen.append(all(first_at[form] >= start for form in (string, *own)))
    return np.array(unseen, dtype=bool)


def kinds_of(passage: Passage) -> list[str]:
    """Empty for a mention whose kind cannot be told."""
    if passage.language.is_english:
        return [mention_kind(string) for string in passage.strings]
    return [passage.kinds.get(mention[:2], "") for mention in passage.mentions]


def has_label(passage: Passage, label: str) -> Bools:
    return np.array([label in passage.labels.get(mention[:2], ()) for mention in passage.mentions], dtype=bool)


def slice_members(passage: Passage, own: Sequence[str] = ()) -> Bools:
    """(SLICES and then the corpus's own, mentions)."""
    antecedents = true_antecedents(passage)
    kinds = np.array(kinds_of(passage))
    distance = word_distances(passage, antecedents)
    quoted = is_quoted(passage)
    members = {
        "all": np.ones(len(kinds), dtype=bool),
        "pronoun": kinds == "pronoun",
        "name": kinds == "name",
        "nominal": kinds == "nominal",
        "within-10": distance <= 10,
        "within-50": (distance > 10) & (distance <= 50),
        "within-200": (distance > 50) & (distance <= 200),
        "beyond-200": distance > 200,
        "within-1000": (distance > 200) & (distance <= 1000),
        "within-3000": (distance > 1000) & (distance <= 3000),
        "beyond-3000": distance > 3000,
        "unseen": is_unseen(passage),
        "quoted": quoted,
        "unquoted": ~quoted,
        "hard": ~is_right(passage, usual_links(passage)) & ~is_right(passage, nearest(passage)),
    }
    return np.stack([*(members[name] for name in SLICES), *(has_label(passage, name) for name in own)]) & (
        antecedents != NO_LINK
    )
