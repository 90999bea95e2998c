"""Nothing stale is served, and nothing finished is lost."""

import errno
import io
import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import linklens
import tiny_models
from linklens import files
from linklens.attention.model import Model
from linklens.store.runs import list_runs


@pytest.fixture
def scanned(monkeypatch):
    """The ids of the passages that a model is run on."""
    ids, original = [], Model.scan
    monkeypatch.setattr(Model, "scan", lambda self, passage: ids.append(passage.id) or original(self, passage))
    return ids


@pytest.fixture
def scan(tiny, stories):
    return ["heads", "--model", tiny(), "--corpus", stories, "--dtype", "float32"]


def own_runs():
    return [run for run in list_runs() if not run.shipped]


def test_only_what_changed_is_computed_again(cli, scan, scanned, stories):
    first = cli(*scan)
    assert cli(*scan) == first and len(scanned) == 4
    stories.write_text(stories.read_text().replace("[He|ben]", "[He|ada]"))
    assert cli(*scan)["heads"] != first["heads"] and len(scanned) == 4  # labels change scores, not links
    stories.write_text(stories.read_text().replace("washed", "dried"))
    cli(*scan)
    assert scanned[4:] == ["cake"]
    assert cli(*scan, "--limit", 2)["passages"] == 2 and len(scanned) == 5
    assert cli(*scan, "--dtype", "bfloat16")["options"]["dtype"] == "bfloat16" and len(scanned) == 9
    cli(*scan, "--force")
    assert len(scanned) == 13


def test_new_weights_in_the_same_folder_get_a_new_result(cli, stories, tmp_path):
    results = []
    for seed in (0, 1):
        tiny_models.save("llama", tmp_path / "model", seed)
        results.append(cli("heads", "--model", tmp_path / "model", "--corpus", stories))
    assert results[0]["model"]["revision"] != results[1]["model"]["revision"]
    assert results[0]["heads"] != results[1]["heads"]


def test_damaged_files_are_named_and_computed_again(cli, scan, scanned, cache):
    first = cli(*scan)
    links, scores = next(cache.glob("links/*/*.npz")), next(cache.glob("runs/*/scores.npz"))
    data = bytearray(links.read_bytes())
    data[len(data) // 2] ^= 1
    links.write_bytes(data)
    scores.write_bytes(scores.read_bytes()[:100])
    assert cli(*scan)["heads"] == first["heads"]
    assert str(links) in cli.stderr and str(scores) in cli.stderr and len(scanned) == 5


def test_damaged_links_are_found_under_sound_scores(cli, scan, scanned, cache):
    cli(*scan)
    (links := next(cache.glob("links/*/*.npz"))).write_bytes(b"")
    cli(*scan)
    assert str(links) in cli.stderr and len(scanned) == 5


def test_a_kill_in_the_middle_of_a_write_resumes(cli, scan, scanned, cache):
    script = """
import os, signal, sys
from linklens.cli import main
written = []
def die(descriptor):
    written.append(descriptor)
    if len(written) == 4:  # the probe, two passages, and now the third
        os.ftruncate(descriptor, 100)
        os.kill(os.getpid(), signal.SIGKILL)
os.fsync = die
main(sys.argv[1:])
"""
    assert (
        subprocess.run([sys.executable, "-c", script, *map(str, scan)], capture_output=True).returncode
        == -signal.SIGKILL
    )
    assert len(list(cache.glob("links/*/.*.part"))) == 1 and not own_runs()
    resumed = cli(*scan)
    assert scanned == ["cake", "bell"] and "damaged" not in cli.stderr
    assert resumed["heads"] == cli(*scan, "--force")["heads"]


def test_two_runs_at_once(cli, scan):
    command = [sys.executable, "-m", "linklens", *map(str, scan)]
    both = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) for _ in range(2)]
    outputs = [process.communicate()[0] for process in both]
    assert [process.returncode for process in both] == [0, 0] and outputs[0] == outputs[1]
    assert len(own_runs()) == 1 and cli(*scan)["passages"] == 4 and "damaged" not in cli.stderr


@pytest.mark.parametrize("fault", ["disk", "memory"])
def test_a_full_disk_or_memory_keeps_the_finished_passages(cli, scan, scanned, cache, monkeypatch, fault):
    def failing_on_the_third(original, error):
        def call(*arguments, **options):
            if len(scanned) == 3:
                raise error
            return original(*arguments, **options)

        return call

    from linklens.attention.reduction import LinkRecorder

    with monkeypatch.context() as patch:
        if fault == "disk":
            patch.setattr(os, "fsync", failing_on_the_third(os.fsync, OSError(errno.ENOSPC, "No space left on device")))
        else:
            patch.setattr(
                LinkRecorder, "before", failing_on_the_third(LinkRecorder.before, RuntimeError("CUDA out of memory"))
            )
        assert {"disk": "No space left", "memory": "try --dtype bfloat16"}[fault] in cli(*scan, fails=True)
    assert len(list(cache.glob("links/*/*"))) == 2
    cli(*scan)
    assert scanned[3:] == ["cake", "bell"]


def test_a_read_only_cache_still_opens_and_fails_before_any_work(cli, scan, scanned, monkeypatch):
    first, original = cli(*scan), Path.open

    def read_only(path, mode="r", *arguments, **options):  # root ignores permission bits
        if "w" in mode:
            raise OSError(errno.EROFS, "Read-only file system")
        return original(path, mode, *arguments, **options)

    monkeypatch.setattr(Path, "open", read_only)
    assert cli(*scan) == first
    assert cli("combine", *scan[1:], "--method", "max")["link_f1"] > 0
    assert "LINKLENS_CACHE" in cli(*scan, "--force", fails=True) and len(scanned) == 4


def test_shards_from_other_machines_merge(cli, scan, scanned, tmp_path, monkeypatch):
    whole = cli(*scan)
    for shard in (1, 2, 3):
        monkeypatch.setenv("LINKLENS_CACHE", str(tmp_path / f"node{shard}"))
        cli("runs", "export", cli(*scan, "--shard", f"{shard}/3")["run"], tmp_path / f"{shard}.zip", as_json=False)
    assert sorted(scanned[4:]) == sorted(scanned[:4])
    monkeypatch.setenv("LINKLENS_CACHE", str(tmp_path / "laptop"))
    cli("runs", "import", *tmp_path.glob("*.zip"))
    assert cli(*scan)["heads"] == whole["heads"] and len(scanned) == 8


def test_deleting_a_run_keeps_the_links_that_another_uses(cli, scan, cache):
    whole, part = cli(*scan), cli(*scan, "--limit", 1)
    cli("runs", "delete", whole["run"][:8], as_json=False)
    assert [run.key for run in own_runs()] == [part["run"]] and len(list(cache.glob("links/*/*"))) == 1
    assert "cannot be deleted" in cli("runs", "delete", next(run.key for run in list_runs() if run.shipped), fails=True)


FORMAT_1 = Path(__file__).parent / "fixtures" / "run-format-1.zip"


def test_a_run_stored_in_format_1_opens_whole(cli):
    """Never write this fixture again: a later format has to read it, or migrate it."""
    study = linklens.import_run(FORMAT_1)
    (run,) = own_runs()
    assert study.passage_ids == ["kite", "boat", "cake", "bell"]
    links = study.links("1.2")
    assert len(links) == 32 and links.anaphor[0] == "her"
    assert study.heads().set_index(["layer", "head"]).link_f1[1, 2] == pytest.approx(links.correct.mean())
    assert cli("combine", "--run", run.key, "--method", "learned", "--top", 2)["link_f1"] == pytest.approx(14 / 32)
    assert "Combining" not in cli.stderr
    assert cli("ablate", "--run", run.key, "--heads", "0.1")["effects"][0]["n"] > 0


def rewritten(tmp_path, change):
    with zipfile.ZipFile(FORMAT_1) as original:
        members = {name: original.read(name) for name in original.namelist()}
    change(members, next(name for name in members if name.endswith("scores.npz")))
    with zipfile.ZipFile(tmp_path / "changed.zip", "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return tmp_path / "changed.zip"


def with_meta(**changes):
    def change(members, scores):
        meta, arrays = files.unpack(members[scores])
        members[scores] = files.pack(meta | changes, arrays)

    return change


def with_pickle(members, scores):
    buffer = io.BytesIO(members[scores])
    with zipfile.ZipFile(buffer, "a") as archive, archive.open("extra.npy", "w") as member:
        np.save(member, np.array([{}]), allow_pickle=True)
    members[scores] = buffer.getvalue()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda members, _: members.update({"../outside.npz": b""}), "not an exported run"),
        (lambda members, _: members.update({f"links/{'a' * 20}/{'b' * 20}.npz": b""}), "no part of its run"),
        (with_meta(links="../../outside"), "damaged"),
        (with_meta(format=99), "newer Linklens"),
        (with_pickle, "damaged"),
    ],
)
def test_a_bad_import_writes_nothing(cli, tmp_path, change, message):
    assert message in cli("runs", "import", rewritten(tmp_path, change), fails=True)
    assert [path.name for path in tmp_path.iterdir()] == ["changed.zip"]
