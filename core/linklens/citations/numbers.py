"""The numbers that a claim states, and whether a paper has them anywhere."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from text_to_num import alpha2digit

from linklens.corpora.papers import raised

_SCALES = {"thousand": 1e3, "k": 1e3, "K": 1e3, "million": 1e6, "M": 1e6, "billion": 1e9, "B": 1e9, "bn": 1e9}
_AFTER = rf"(?:[ -]?(?P<scale>{'|'.join(_SCALES)})\b)?(?=(?P<percent>(?: ?(?:[–-]|to|and) ?[\d.]+)? ?(?:%|per ?cent))?)"
_DIGITS = r"\d{1,3}(?:[, ]\d{3}){1,5}(?!\d)(?:\.\d{1,15})?|\d{1,15}(?:[.·]\d{1,15})?|(?<![\w.)])\.\d{1,15}"
# Not within a name such as MUC-7, CO2 or 3D, an ordinal, a version, or a power of ten.
_STATED = re.compile(
    rf"(?<![\w.,#§])(?<![^\W\d][–-])(?P<digits>{_DIGITS})(?![.,]?\d|(?:st|nd|rd|th|s)\b|[A-JLN-Z]|(?<=10)[⁻{raised.DIGITS}])"
    + _AFTER
)
_ANY = re.compile(rf"(?P<digits>{_DIGITS}){_AFTER}")
_POINTER = re.compile(
    r"(?i)\b(?:fig(?:ure)?|tab(?:le)?|sec(?:t|tion)?|eqn?|equation|chap(?:ter)?|appendix|theorem|lemma|algorithm|page"
    r"|pp?|ref(?:erence)?|footnote|step|example)s?\.? ?\(?(?:[\d.]+[a-z]?\)?(?:, | and | to | ?[–-] ?)\(?)*$"
)
_BEFORE_A_YEAR = re.compile(r"(?i)\b(?:in|since|from|until|by|to|and|the|a|of|between|early|late)[ -]$")
_HEDGE = re.compile(
    r"(?i)(?:(?P<above>over|more than|above|at least|exceed\w*|>|≥)|(?P<below>under|less than|fewer than|below|<|≤)"
    r"|about|around|approx\w*\.?|roughly|nearly|almost|some|close to|up to|circa|[~∼≈]) ?[$€£]?$"
)
_P_VALUE = re.compile(r"(?i)\bp(?:[ -]value)? ?(?:[=<>≤≥]|of) ?$")
_WORDS = "eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
_UNITS = "one|two|three|four|five|six|seven|eight|nine|ten"
# Smaller numbers in words are mostly the author's own counting.
_SPELLED = re.compile(
    rf"(?i)\b(?P<words>(?:(?:{_UNITS}) (?=hundred|thousand)|{_WORDS})(?:[ -]?(?:(?:and )?(?:{_WORDS}|{_UNITS})|hundred"
    rf"|thousand)\b){{0,6}})\b{_AFTER}"
)
_SHARES = {
    "half": 1 / 2,
    "halve": 1 / 2,
    "halved": 1 / 2,
    "halves": 1 / 2,
    "third": 1 / 3,
    "thirds": 2 / 3,
    "quarter": 1 / 4,
}
_MULTIPLES = {"twice": 2, "double": 2, "doubled": 2, "tripled": 3, "dozen": 12, "hundred": 100, "thousand": 1000}
_NO_NUMBERS = re.compile(r"https?:\S+|www\.\S+|\bdoi:\S+|\[\d[\d,;– -]*\]|(?:^|(?<=[ (]))\(?\d{1,2}\)(?= \w)")


class Stated(NamedTuple):
    """A number of a claim, and the values that may have been rounded to it."""

    start: int
    end: int
    text: str
    low: float
    high: float
    is_percentage: bool
    may_be_a_share: bool  # or a percentage with no sign


def _blanked(text: str) -> str:
    return _NO_NUMBERS.sub(lambda found: " " * len(found[0]), text)


def _value(digits: str) -> float:
    return float(re.sub("[, ]", "", digits).replace("·", "."))


def stated_numbers(claim: str) -> list[Stated]:
    """Without years, and without what only points to a table or a section."""
    text = _blanked(claim)
    found = [
        _stated(one, "digits", one["digits"])
        for one in _STATED.finditer(text)
        if not (_POINTER.search(text[max(0, one.start() - 40) : one.start()]) or _is_a_year(one))
    ]
    spelled = ((one, alpha2digit(one["words"].lower(), "en", 0)) for one in _SPELLED.finditer(text))
    return sorted(found + [_stated(one, "words", digits) for one, digits in spelled if digits.isdecimal()])


def _is_a_year(number: re.Match[str]) -> bool:
    if number["percent"] or number["scale"] or not re.fullmatch(r"(?:1[6-9]|20)\d\d", number["digits"]):
        return bool(re.search(r"(?:19|20)\d\d[–/-]$", number.string[max(0, number.start() - 5) : number.start()]))
    counts_things = re.match(r" (?!was|has|is|as|this|its)[a-z]+[^su\W]s\b", number.string[number.end() :][:30])
    return not counts_things or bool(_BEFORE_A_YEAR.search(number.string[max(0, number.start() - 10) : number.start()]))


def _stated(number: re.Match[str], group: str, digits: str) -> Stated:
    whole, _, decimals = re.sub("[, ]", "", digits).replace("·", ".").partition(".")
    hedge = _HEDGE.search(number.string[max(0, number.start() - 20) : number.start()])
    zeros = len(whole) - len(whole.rstrip("0"))
    # "40" is exact, but "about 40" and "1,200" are round.
    is_round = not decimals and whole.strip("0") and (hedge or len(whole) > 3 or (zeros > 1 and not number["percent"]))
    step = 10.0**zeros if is_round else 10.0 ** -len(decimals)
    if is_round and not hedge:
        step = min(step, 10.0 ** (len(whole) - 2))
    below = step if hedge and hedge["below"] else step / 2
    above = step if hedge and hedge["above"] else step / 2
    scale = _SCALES.get(number["scale"], 1)
    value = _value(digits)
    bounds = ((value - below) * scale, (value + above) * scale)
    may_be_a_share = bool(decimals) and not _P_VALUE.search(number.string[max(0, number.start() - 12) : number.start()])
    return Stated(*number.span(group), number[group], *bounds, bool(number["percent"]), may_be_a_share)


class Numbers:
    """Those of a paper or a passage, each in every way that it can be read."""

    def __init__(self, text: str) -> None:
        readings = sorted(_readings(_blanked(text)))
        self._values = [value for value, _ in readings]
        self._spans = [span for _, span in readings]

    def places_of(self, number: Stated) -> list[tuple[int, int]]:
        """A percentage may stand there as a share, and a share as a percentage."""
        ranges = [(number.low, number.high)]
        if number.is_percentage or (number.may_be_a_share and number.low > 1):
            ranges.append((number.low / 100, min(number.high / 100, 1 - 1e-6)))
        elif number.may_be_a_share:
            ranges.append((number.low * 100, number.high * 100))
        slack = 1e-9  # for floating point
        return [
            span
            for low, high in ranges
            for span in self._spans[bisect_left(self._values, low - slack) : bisect_left(self._values, high + slack)]
        ]


def _readings(text: str) -> Iterator[tuple[float, tuple[int, int]]]:
    for number in _ANY.finditer(text):
        digits = number["digits"]
        parts = re.split("[, ]", digits)  # or they are a list, or cells of a table
        values = {_value(digits), _value(digits) * _SCALES.get(number["scale"], 1), *map(_value, parts)}
        yield from ((value, number.span("digits")) for value in values)
    for number in re.finditer(r"(?<![\d,])(\d{1,9}),(\d{1,2})(?![\d,])", text):  # with a decimal comma
        yield float(f"{number[1]}.{number[2]}"), number.span()
    for phrase in re.finditer(
        rf"(?i)\b(?:(?:zero|{_WORDS}|{_UNITS}|hundred|thousand|million|billion)(?: and |[ -]|\b|(?=fold)))+", text
    ):
        spelled = re.findall(r"\d+", alpha2digit(phrase[0].lower().rstrip(" -"), "en", 0))
        yield from ((float(digits), (phrase.start(), phrase.start() + len(phrase[0].rstrip()))) for digits in spelled)
    for word in re.finditer(rf"(?i)\b(?:{'|'.join(_SHARES | _MULTIPLES)})\b", text):
        yield (_SHARES | _MULTIPLES)[word[0].lower()], word.span()
