import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linklens.citations.numbers import Numbers, stated_numbers


def missing(claim, paper):
    return [one.text for one in stated_numbers(claim) if not Numbers(paper).places_of(one)]


@pytest.mark.parametrize(
    ("claim", "paper"),
    [
        ("by 47%", "by 46.8 per cent"),
        ("by 47%", "a share of .468"),
        ("a share of 0.47", "by 47%"),
        ("an F1 of 85.3", "an F1 of 0.853"),
        ("by 50%", "half as many"),
        ("40 meadows", "Forty meadows"),
        ("twenty-five meadows", "25 meadows"),
        ("about 40 meadows", "43 meadows"),
        ("over 40 meadows", "48 meadows"),
        ("1,200 moths", "1234 moths"),
        ("1.2 million moths", "1,234,000 moths"),
        ("81M papers", "81.1 million papers"),
        ("10–20% of them", "from 10 to 20%"),
        ("4.5 metres", "4,5 m"),
        ("a 10-fold rise", "tenfold"),
    ],
)
def test_a_number_is_found_rounded_or_in_another_form(claim, paper):
    assert stated_numbers(claim) and missing(claim, paper) == []


@pytest.mark.parametrize(
    ("claim", "paper", "numbers"),
    [
        ("by 47%", "by 46.4%, of 147 or 4.7", ["47"]),
        ("by 46.8%", "by 47%", ["46.8"]),
        ("by 90%", "by 87%", ["90"]),
        ("40 meadows", "43 meadows [40]", ["40"]),
        ("sixty meadows with 2000 moths", "forty meadows", ["sixty", "2000"]),
        ("47 moths", "a share of 0.47", ["47"]),
        ("from 10-25%.", "10", ["25"]),
    ],
)
def test_a_number_is_not_found(claim, paper, numbers):
    assert missing(claim, paper) == numbers


def test_a_long_row_of_a_table_is_not_one_number():
    assert missing("of 100 moths", "100 " * 500) == []


def test_what_is_no_number_of_a_claim():
    claim = (
        "(1) In 2019 and the 1990s, from 2001–05, MUC-7, CO2, word2vec and 3D came 2nd in Tables 2 and 3 (p. 44, "
        "Section 4.2) of two papers on version 1.2.3, at https://a.org/77."
    )
    assert stated_numbers(claim) == []


@settings(max_examples=100, derandomize=True)
@given(st.integers(2_000, 99_000), st.integers(0, 2))
def test_rounding_is_allowed_for_and_no_more(thousandths, decimals):
    value = thousandths / 1000
    assert not missing(f"by {value:.{decimals}f}%", f"a share of {value / 100:.5f}")
    assert missing(f"by {value + 2 * 10**-decimals:.{decimals}f}%", f"by {value}%")
