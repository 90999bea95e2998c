import pytest

from linklens.citations.markers import typed_markers
from linklens.corpora.papers.references.printed import parse

REFERENCES = [
    "Ann Lee and Bo Kim. 2020. Counting moths by lamplight. Night Studies, 3:1-9.",
    "Ann Lee. 2020. Beetles at dusk. Night Studies, 4:1-9.",
    "Cy Roy, Al Wu, and Jo Ek. 2019a. A ledger of river ferries. In Proceedings of Boats.",
    "Cy Roy, Al Wu, and Jo Ek. 2019b. Rafts of the north. In Proceedings of Boats.",
]


def cited(*sentences, is_numbered=True):
    entries = [parse(text, str(n) * is_numbered) for n, text in enumerate(REFERENCES, start=1)]
    return [sorted({n + 1 for one in found for n in one.entries}) for found in typed_markers(sentences, entries)]


@pytest.mark.parametrize(
    ("sentence", "numbers"),
    [
        ("As Lee and Kim (2020) say.", [1]),
        ("It is so (Lee & Kim, 2020; Roy et al., 2019b).", [1, 4]),
        ("Recently, Lee (2020) said so.", [2]),
        ("See Roy et al. (2019a,b).", [3, 4]),
        ("Kim (2020) and Lee (2018) wrote of the 2020 floods.", []),
    ],
)
def test_citations_by_author_and_year(sentence, numbers):
    assert cited(sentence, is_numbered=False) == [numbers]


@pytest.mark.parametrize(
    ("sentence", "numbers"),
    [
        ("So [2].", [2]),
        ("So [1, 3].", [1, 3]),
        ("So [2–4].", [2, 3, 4]),
        ("So [1]-[3].", [1, 2, 3]),
        ("So [see 2, p. 3].", [2]),
        ("In [0, 1].", []),
        ("So it is, as in refs. 2 and 4.", [2, 4]),
        ("So it is.¹,³⁻⁴", [1, 3, 4]),
        ("By an LED² or COVID-19³.", [2, 3]),
        ("With R² of 10³ in 4 cm² of ³He.", []),
        ("So it is (2, 4).", [2, 4]),
    ],
)
def test_citations_by_number(sentence, numbers):
    assert cited(sentence) == [numbers]


def test_a_manuscript_has_one_style_of_numbers():
    assert cited("So [1].", "So [2].", "A note.³", "By (4).") == [[1], [2], [], []]
    assert cited("So.¹", "So.²", "As Lee (2020) did.", "In the range [3, 3].") == [[1], [2], [2], []]
