"""How often numbers and quotations are flagged in CL-SciSumm's citances, which were published as they are."""

from collections import Counter
from collections.abc import Sequence

from linklens.citations.claims import Claim, Contents
from linklens.citations.markers import Marker
from linklens.citations.numbers import Stated
from linklens.citations.wording import marker_spans
from linklens.corpora.public.scisumm import Topic


def _claim(citance: str) -> Claim:
    """The corpus does not say which marker means this paper, so all that a citance says is held against it."""
    return Claim(citance, "", tuple(Marker(start, end, (0,)) for start, end in marker_spans(citance)))


def _with_another_digit(claim: Claim, number: Stated) -> Claim:
    """Its first digit is two higher, as a slip would leave it."""
    place = next(n for n in range(number.start, number.end) if claim.text[n] in "123456789")
    slipped = str((int(claim.text[place]) + 1) % 9 + 1)
    return Claim(claim.text[:place] + slipped + claim.text[place + 1 :], "", claim.markers)


def measure_flags(topics: Sequence[Topic]) -> Counter[str]:
    """Counts of citances."""
    counts: Counter[str] = Counter()
    for topic in topics:
        contents = Contents(topic.paper)
        for claim in map(_claim, topic.queries):
            lacks_a_number = not all(map(contents.has, claim.numbers))
            lacks_a_quotation = not all(map(contents.has, claim.quotations))
            counts["citances"] += 1
            counts["flagged"] += lacks_a_number or lacks_a_quotation
            counts["with a number"] += bool(claim.numbers)
            counts["flagged for a number"] += lacks_a_number
            counts["with a quotation"] += bool(claim.quotations)
            counts["flagged for a quotation"] += lacks_a_quotation
            in_digits = [one for one in claim.numbers if set(one.text) & set("123456789")]
            if in_digits and not lacks_a_number:
                counts["with a right number changed"] += 1
                counts["flagged once it is changed"] += not all(
                    map(contents.has, _with_another_digit(claim, in_digits[0]).numbers)
                )
    return counts
