import re

import pytest

from helpers import own_runs
from linklens.studies import costs
from linklens.studies.cost_model import Architecture, Cost, Workload, cost_of
from linklens.studies.heads import estimate

MODEL = Architecture(parameters=200_000_000, in_layers=100_000_000, layers=10, width=1000)


def test_a_hand_worked_cost():
    """A token takes 2 × 1e8 operations in the layers and 3 × 10 × 1000 × 2500 in attention, at 0.75 × 1e10 a second."""
    work = Workload.of([1000, 3000])
    assert work == Workload(tokens=4000, usual_length=2500, longest=3000)
    seconds = 10 + 2 + 4000 * 2.75e8 / 7.5e9
    assert cost_of(MODEL, work, "float32", 1e10) == Cost(pytest.approx(seconds), 4 * 272_000_000 + 600_000_000)
    assert cost_of(MODEL, work, "bfloat16", 1e10).memory_bytes == 2 * 272_000_000 + 600_000_000
    assert cost_of(MODEL, Workload.of([]), "float32", 1e10).seconds == 0


def test_a_buttons_note_says_what_the_command_estimated(cli, scan, monkeypatch):
    for module in (costs, estimate):
        monkeypatch.setattr(module, "operations_a_second", lambda *_: 1e5)  # slow enough for the work to show
    estimated = cli("estimate", *scan[1:])
    cli(*scan)
    (run,) = own_runs()
    note = costs.run_cost(run, sum(passage.tokens for passage in run.meta.passages))
    time, memory = re.search(r"roughly (.+?), (.+?) of memory", estimated["summary"]).groups()
    assert estimated["seconds"] > 60 and f"roughly {time} on" in note and f"and {memory} of memory" in note
