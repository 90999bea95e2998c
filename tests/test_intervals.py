import numpy as np
import pytest

from linklens.intervals import Estimate


def test_an_interval_holds_the_middle_95_percent_of_the_draws():
    draws = np.column_stack([np.arange(1001), -np.arange(1001)]) / 1000
    both = Estimate.resampled([0.5, -0.5], draws)
    assert both.at(0).columns("gap", prefix="gap_") == pytest.approx({"gap": 0.5, "gap_low": 0.025, "gap_high": 0.975})
    assert both.at(1).in_words("+.3f", "MRR") == "-0.500 MRR (95% interval -0.975 to -0.025)"


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [(0.1, 0.3, "ahead"), (-0.3, -0.1, "behind"), (-0.1, 0.3, "level"), (0, 0.3, "level"), (np.nan, np.nan, "level")],
)
def test_a_verdict_needs_an_interval_that_is_clear_of_zero(low, high, verdict):
    assert Estimate(0.2, low, high).verdict(above="ahead", below="behind", unclear="level") == verdict


def test_a_missing_interval_is_not_spoken_of_and_is_null_in_json():
    alone = Estimate.without_interval(0.25)
    assert alone.in_words(".2f") == "0.25" and alone.columns("change") == {"change": 0.25, "low": None, "high": None}
