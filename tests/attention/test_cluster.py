import os
import shutil
import signal
from pathlib import Path

import pytest

from linklens.store.links import LinkStore


def test_two_workers_equal_one_process_even_if_one_is_killed(cli, tiny, stories, tmp_path, monkeypatch, distributed):
    stories.write_text(
        "".join(stories.read_text().replace("doc: ", f"doc: {n}").replace(".\n", "." * n + "\n") for n in range(1, 5))
    )
    model = shutil.copytree(tiny(), tmp_path / "model")
    scan = ["heads", "--model", model, "--corpus", stories, "--dtype", "float32"]
    alone = cli(*scan)
    monkeypatch.setenv("LINKLENS_CACHE", str(tmp_path / "clustered"))

    def pretend_the_disk_is_not_shared():
        from linklens.attention import cluster

        loads = cluster.test_loads = []
        cluster.resolve = lambda name: None
        cluster.Model = lambda ref, real=cluster.Model, **options: loads.append(ref.name) or real(ref, **options)

    def loads():
        from linklens.attention import cluster

        return getattr(cluster, "test_loads", [])

    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.LocalCluster(**options, local_directory=tmp_path / "workers") as cluster,
        cluster.get_client() as client,
    ):
        client.run(pretend_the_disk_is_not_shared)
        (victim, pid), (survivor, _) = client.run(os.getpid).items()
        saved, original = [], LinkStore.save

        def save_and_kill(*arguments):
            original(*arguments)
            saved.append(arguments[1])
            if len(saved) == 4:
                os.kill(pid, signal.SIGKILL)

        monkeypatch.setattr(LinkStore, "save", save_and_kill)
        clustered = cli(*scan, "--scheduler", cluster.scheduler_address)
        assert victim not in client.nthreads()
        (loaded,) = client.run(loads, workers=[survivor])[survivor]
    assert Path(loaded).is_relative_to(tmp_path / "workers")
    assert len(saved) == len(set(saved)) == 16
    assert clustered["heads"] == [pytest.approx(head, abs=1e-4) for head in alone["heads"]]
