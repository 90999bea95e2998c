from helpers import own_runs
from linklens.store.runs import list_runs


def test_deleting_a_run_keeps_the_links_that_another_uses(cli, scan, cache):
    whole, part = cli(*scan), cli(*scan, "--limit", 1)
    cli("runs", "delete", whole["run"][:8], as_json=False)
    assert [run.key for run in own_runs()] == [part["run"]] and len(list(cache.glob("links/*/*"))) == 1
    assert "cannot be deleted" in cli("runs", "delete", next(run.key for run in list_runs() if run.shipped), fails=True)
