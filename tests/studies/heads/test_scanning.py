import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import linklens
import tiny_models
from helpers import own_runs
from linklens.store.runs import list_runs


@pytest.fixture
def scanned(monkeypatch):
    """The ids of the passages that a model is run on. They are not batched, so that a scan can stop between two."""
    from linklens.attention import batching
    from linklens.attention.model import Model

    ids, original = [], Model._scan_batch
    monkeypatch.setattr(batching, "SHORT_TOKENS", 0)
    monkeypatch.setattr(Model, "_scan_batch", lambda self, some: ids.extend(p.id for p in some) or original(self, some))
    return ids


def test_a_short_context_cuts_passages_and_scores_baselines_on_the_pieces(cli, tiny, stories):
    whole = cli("baselines", "--corpus", stories)
    cut = cli("heads", "--model", tiny("short"), "--corpus", stories)
    hidden = whole["anaphors"] - cut["anaphors"]
    assert cut["passages"] > whole["passages"] and hidden > 0
    assert f"every antecedent of {hidden} anaphors" in cli.stderr
    assert max(one.tokens for run in list_runs() if not run.shipped for one in run.meta.passages) <= 40
    texts = {passage["id"]: passage["text"] for passage in cli("inspect", stories)["passages"]}
    links = cli("links", "--model", tiny("short"), "--corpus", stories, "--head", "1.1")
    assert len(links) == cut["anaphors"]
    assert all(texts[link["passage"]][slice(*link["anaphor"])] == link["anaphor_text"] for link in links)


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
from linklens.attention import batching
from linklens.cli import main
batching.SHORT_TOKENS = 0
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


def test_linking_another_text_passes_over_a_document_with_no_mentions(cli, scan, tmp_path, cache):
    run, before = cli(*scan)["run"], len(list(cache.glob("links/*/*")))
    (tmp_path / "c.jsonl").write_text('{"text": "Rain.", "clusters": []}\n{"text": "Bo ran.", "clusters": [[[0, 2]]]}')
    cli("runs", "fill", run, "--text", tmp_path / "c.jsonl", as_json=False)
    assert len(list(cache.glob("links/*/*"))) == before + 1


def test_a_chosen_passage_length_is_a_run_of_its_own_and_shows_long_links(cli, tiny, tmp_path):
    rain = "It rained all day. " * 850
    (tmp_path / "long.txt").write_text(f"[Cy|c] left. [He|c] ran. [Ada|a] met [Bo|b]. {rain}[She|a] thanked [him|b].")
    model = tiny_models.save("llama", tmp_path / "model", max_position_embeddings=16384)
    options = {"use_filter": False}
    usual, whole = (linklens.scan_heads(model, tmp_path / "long.txt", passage_words=n, **options) for n in (None, 5000))
    assert (len(usual.links()), len(whole.links())) == (1, 3) and "passage_words 5000" in whole.source
    assert "passage_words" not in usual.source and "over 3,000 words" in " ".join(whole.profile()["slices"]["slice"])
    scan = ["heads", "--model", model, "--corpus", tmp_path / "long.txt", "--no-filter"]
    assert cli(*scan, "--passage-words", 5000)["anaphors"] == 3 and cli(*scan)["anaphors"] == 1
    assert len(own_runs()) == 2 and "20 or more" in cli(*scan, "--passage-words", 0, fails=True)


def test_passages_that_are_left_out_are_counted_in_words(cli, scan, stories):
    assert "left out" not in cli(*scan, as_json=False)
    solos = [f"\n# doc: {name}\n[{name}|a] sang, and [she|a] danced.\n" for name in ("Ada", "Eve")]
    stories.write_text(stories.read_text() + "".join(solos))
    for command in ("estimate", "heads"):
        said = " ".join(cli(command, *scan[1:], as_json=False).split())
        assert "2 passages are left out, such as Ada: one entity has 100% of its mentions." in said


def test_a_model_or_corpus_that_the_run_overrules_is_named(cli, scan):
    run = cli(*scan)["run"]
    for agreeing in ([], scan[1:]):
        cli("heads", "--run", run, *agreeing)
        assert "not used" not in cli.stderr
    for other in (["--model", "gpt2"], ["--corpus", "litbank"]):
        assert cli("heads", "--run", run, *other)["run"] == run
        assert "--run is llama on stories.txt, so --model and --corpus are not used." in cli.stderr
