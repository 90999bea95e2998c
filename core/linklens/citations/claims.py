"""What a manuscript says of one work: a citing sentence, and those after it that go on about the same work."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from linklens.citations.markers import Marker
from linklens.citations.numbers import Numbers, Stated, stated_numbers
from linklens.citations.wording import stems
from linklens.corpora.papers import raised
from linklens.corpora.papers.paper import Paper
from linklens.corpora.papers.references.entry import squeezed

Span = tuple[int, int]
_MOST_FOLLOWING = 3
_MOST_INTRODUCED = 8  # of a quotation or a list
_SHARED_WORDS = 2  # that show a sentence to go on with the topic
_WORK = (
    r"(?:authors?|researchers|team|group|study|paper|work|article|trial|survey|review|report|analysis|meta-analysis"
    r"|experiments?|method|model|system|approach|algorithm|corpus|data ?set|sample|cohort|results?|findings?|effect)"
)
_GOES_ON = re.compile(
    r"(?i)(?:(?:[\w-]+ ){0,2}[\w-]+, )?(?:(?:in|for|with|according to|using) )?"
    r"(?:(?:they|their|he|his|she|her|it|its|there,)(?!\w)(?! (?:is|should|may) )"
    rf"|(?:that|those|these|the(?: same| latter)?|this) {_WORK}\b)"
)
_IS_OUR_OWN = re.compile(r"(?i)\b(?:we|our|my|here|present|this (?:paper|article|section)|table|figure|fig)\b|\bI\b")
_SPEAKS_OF_US = re.compile(r"(?i)\b(?:we|our)\b")
_LEADS_TO_A_NAME = re.compile(r"(?i)(?:^|\b(?:in|by|of|refs?\.?|al\.?|colleagues))\s*[\[(]?$")
_QUOTATION = re.compile(
    r"""[“"„«]([^“”"«»]{2,})[”"“»]|(?<!\w)[‘']([^\s‘’'](?:[^‘’']|(?<=\w)['’](?=\w))*)['’](?!\w)|^([^“"]+[\w.,])”"""
)
_OUR_OWN_NAME = re.compile(r"(?i)\bwe (?:\w+ )?(?:call|refer to|term|name|dub|denote)\b[^,;.]*$")
_OMISSION = re.compile(r"\[[^\]]*\]|\. ?\. ?\.|…")
_CITATION = re.compile(r" ?(?:[(\[](?=[^()\[\]]*\0)[^()\[\]]*[)\]]|\0+)")
# The words before a number that make it the author's own.
_OUR_OWN_NUMBER = re.compile(
    r"(?i)(?:\b(?:whereas|while|but) (?:we|ours?)\b[^,;\0]*|\bour (?:[\w-]+ ){1,2}(?:of|has|had|was|is) )$"
)
_HAVE_NO_NUMBERS = (
    "reference",
    "line of another reference list",
    "line number",
    "page header or footer",
    "heading",
)


class Quoted(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Claim:
    citance: str
    following: str  # the sentences that go on about it
    markers: tuple[Marker, ...]  # all of the citance's

    @property
    def text(self) -> str:
        return f"{self.citance} {self.following}".strip()

    @cached_property
    def unmarked(self) -> str:
        """With a null for each character of a marker, so that places stay as they are."""
        signs = list(self.text)
        for marker in self.markers:
            signs[marker.start : marker.end] = "\0" * (marker.end - marker.start)
        return "".join(signs)

    @property
    def wording(self) -> str:
        """The citance, the same however its references are numbered or its lines are broken."""
        return " ".join(re.findall(r"\d+(?:\.\d+)?|[^\W\d]+", self.unmarked[: len(self.citance)])).casefold()

    @property
    def query(self) -> str:
        """For a ranker, which knows a number in brackets for a marker, but not a raised one."""
        text = self.citance
        for marker in reversed(self.markers):
            if not re.search(r"[^\W\d]{2}", raised.lowered(text[marker.start : marker.end])):
                before = (
                    re.sub(r"\s*[\[(]$", "", text[: marker.start])
                    if text[marker.start].isdecimal()
                    else text[: marker.start]
                )
                after = text[marker.end :].lstrip("])") if text[marker.start].isdecimal() else text[marker.end :]
                text = f"{before.rstrip()} [1]{after}".lstrip()
        return text

    def works_at(self, place: int) -> set[int]:
        """The entries that the words here are said of: the one named before, or the one in brackets after."""
        groups = self._groups
        if place >= len(self.citance):
            return groups[-1].entries
        before = next((one for one in reversed(groups) if one.end <= place), None)
        after = next((one for one in groups if one.start > place), None)
        if before and after and before.is_named != after.is_named:
            return before.entries | after.entries
        nearest = before if before and (before.is_named or not after) else after
        return nearest.entries if nearest else set()

    @cached_property
    def _groups(self) -> list["_Group"]:
        """Markers with no words between them are one."""
        groups: list[_Group] = []
        for marker in self.markers:
            if groups and re.fullmatch(r"\W*(?:and\W*|see also\W*)?", self.citance[groups[-1].end : marker.start]):
                groups[-1] = groups[-1]._replace(end=marker.end, entries=groups[-1].entries | set(marker.entries))
            else:
                groups.append(_Group(marker.start, marker.end, set(marker.entries), _is_named(self.citance, marker)))
        return groups

    @cached_property
    def numbers(self) -> list[Stated]:
        stated = stated_numbers(self.unmarked)
        return [one for one in stated if not _OUR_OWN_NUMBER.search(self.unmarked[max(0, one.start - 80) : one.start])]

    @cached_property
    def quotations(self) -> list[Quoted]:
        found = _QUOTATION.finditer(self.unmarked)
        spans = (
            one.span(one.lastindex or 0) for one in found if not _OUR_OWN_NAME.search(self.text[: one.start()][-50:])
        )
        uncited = ((start, end, _CITATION.sub(" …", self.unmarked[start:end]).strip(" ,.;…")) for start, end in spans)
        return [Quoted(*one) for one in uncited if one[2]]


class _Group(NamedTuple):
    start: int
    end: int
    entries: set[int]
    is_named: bool  # as a part of the sentence, which then says what that work did


def _is_named(citance: str, marker: Marker) -> bool:
    before = citance[: marker.start]
    is_in_brackets = sum(map(before.count, "([")) > sum(map(before.count, ")]")) or not citance[marker.start].isalpha()
    return not is_in_brackets or bool(_LEADS_TO_A_NAME.search(before[-20:]))


def claims_of(manuscript: Paper, markers: Sequence[Sequence[Marker]]) -> Iterator[tuple[int, Claim]]:
    """Each with its citance's place."""
    texts = manuscript.texts
    paragraphs = [origin.paragraph for origin in manuscript.origins]
    for place, own in enumerate(markers):
        if not own:
            continue
        said = [texts[place]]
        introduces = texts[place].endswith(":") and not _SPEAKS_OF_US.search(texts[place])
        for after in range(place + 1, min(place + 1 + _MOST_INTRODUCED, len(texts))):
            is_next_door = paragraphs[after] == paragraphs[after - 1]
            is_in_a_quotation = "".join(said).count("“") > "".join(said).count("”") and (is_next_door or introduces)
            # What a colon leads to is the next paragraph, and any items after it, which are a sentence each.
            is_alone = paragraphs[after : after + 2].count(paragraphs[after]) == 1
            is_an_item = is_alone and not said[-1].endswith("”") and not _IS_OUR_OWN.search(texts[after])
            is_introduced = introduces and (len(said) == 1 or is_next_door or is_an_item)
            goes_on = is_next_door and len(said) <= _MOST_FOLLOWING and _goes_on(texts[place], texts[after])
            if markers[after] or not (is_in_a_quotation or is_introduced or goes_on):
                break
            said.append(texts[after])
        yield place, Claim(texts[place], " ".join(said[1:]), tuple(own))


def _goes_on(citance: str, sentence: str) -> bool:
    if _IS_OUR_OWN.search(sentence) or re.match(r"(?i)(?:in )?this (?:study|work)", sentence):
        return False
    # After "We use the traps of [3]", "They hold 40 moths" may well be about the author's own.
    if _SPEAKS_OF_US.search(citance):
        return bool(
            re.match(
                r"(?i)(?:in )?(?:th(?:ose|e) authors|their|that (?:study|paper|work))\b|they (?:report|f[io]u?nd|show)",
                sentence,
            )
        )
    shares_its_topic = (
        re.match(r"(?:The|These|Those|That) ", sentence)
        and len({*stems(citance)} & {*stems(sentence)}) >= _SHARED_WORDS
    )
    return bool(_GOES_ON.match(sentence) or shares_its_topic)


class Contents:
    """All that a cited paper says, tables included, to look things up in."""

    def __init__(self, paper: Paper) -> None:
        self._paper = paper

    @cached_property
    def _numbers(self) -> Numbers:
        apart = (one.text for one in self._paper.left_out if one.kind not in _HAVE_NO_NUMBERS)
        return Numbers("\n".join([*self._paper.texts, *apart]))

    @cached_property
    def _letters(self) -> tuple[str, str]:
        """As they are, and without the paper's own citations, which a quotation may leave out."""
        text = " ".join([*self._paper.texts, *(one.text for one in self._paper.left_out if one.kind != "reference")])
        return squeezed(text), squeezed(
            re.sub(r" ?\[\d[\d,;– -]*\]| ?\([^()]*\d{4}[a-z]?\)", "", raised.without_raised(text))
        )

    def has(self, said: Stated | Quoted) -> bool:
        """Words are compared by their letters, so that hyphens, capitals and line breaks do not count."""
        if isinstance(said, Stated):
            return bool(self._numbers.places_of(said))
        parts = [squeezed(part) for part in _OMISSION.split(said.text)]
        return all(any(part in letters for letters in self._letters) for part in parts)


def shared_spans(claim: Claim, passage: str) -> tuple[list[Span], list[Span]]:
    """The words and numbers that both have: in the claim, and in the passage."""

    def words(text: str) -> dict[Span, str]:
        return {
            word.span(): stem for word in re.finditer(rf"[^\W\d{raised.DIGITS}]{{2,}}", text) for stem in stems(word[0])
        }

    ours = words(claim.unmarked)
    theirs = words(passage)
    shared = set(ours.values()) & set(theirs.values())
    numbers = Numbers(passage)
    matched = {(one.start, one.end): places for one in claim.numbers if (places := numbers.places_of(one))}
    return (
        sorted({*(span for span, stem in ours.items() if stem in shared), *matched}),
        sorted({span for span, stem in theirs.items() if stem in shared}.union(*matched.values())),
    )
