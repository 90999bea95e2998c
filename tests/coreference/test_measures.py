import numpy as np
import pytest

import linklens
from helpers import typed
from linklens.coreference.measures import MEASURES, Measure, counted_measures, score
from linklens.coreference.metrics import LINK_COUNTS, link_counts, precision_recall

PASSAGE = typed("[Ada|a] met [Bo|b]; [she|a] hugged [him|b] and [her|a] dog.")


@pytest.mark.parametrize("measure", counted_measures())
def test_every_measure_is_1_for_right_links_and_less_for_a_wrong_one(measure):
    right, one_wrong = score(link_counts(PASSAGE, np.array([[-1, 0, 0, 1, 2], [-1, 0, 0, 1, 3]])), measure)
    assert right == pytest.approx(1) and 0 < one_wrong < 1


def test_a_new_measure_is_one_row(cli, scan, monkeypatch):
    run = cli(*scan)["run"]
    row = Measure("Link precision", LINK_COUNTS, lambda counts: precision_recall(counts, "link")[0])
    monkeypatch.setitem(MEASURES, "link_precision", row)
    found = cli("heads", "--run", run, "--measure", "link_precision")
    # A head always links, so its precision is its F1. The rules do not.
    assert all(head["link_precision"] == pytest.approx(head["link_f1"]) for head in found["heads"])
    assert found["baselines"]["rules"]["link_precision"] > found["baselines"]["rules"]["link_f1"]
    assert "Link precision" in cli("combine", "--run", run, "--measure", "link_precision", as_json=False)
    heatmap = linklens.scan_heads(scan[2], scan[4]).heatmap(measure="link_precision")
    assert heatmap.data[0].colorbar.title.text == "Link precision minus rules"
