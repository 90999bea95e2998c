import pytest

from linklens.dashboard import draft
from linklens.files import pack, unpack
from linklens.store.locks import at_work
from linklens.store.runs import get_run
from linklens.store.uploads import save_upload


def spare(cli, *flags):
    return {row["folder"]: row["spare_files"] for row in cli("cache", *flags)["holdings"] if row["spare_files"]}


def files(cache):
    return {path for path in cache.rglob("*") if path.is_file()}


def test_what_belongs_to_no_run_is_shown_and_freed(cli, tiny, stories, cache):
    cli("heads", "--model", tiny(), "--corpus", save_upload("mine.txt", stories.read_bytes()))
    cli("combine", "--run", "23471133", "--method", "max", "--heads", "0.0,0.1")  # the user's, on a shipped run
    text = draft.path(draft.save("Ada said she left.", [(0, 3, 0), (9, 12, 0)]))
    cli("runs", "fill", cli("heads", "--model", tiny(), "--corpus", stories)["run"], "--text", text, as_json=False)
    needed = files(cache)
    assert spare(cli) == {}

    truncated = get_run(cli("heads", "--model", tiny("gpt2"), "--corpus", stories)["run"]).folder / "scores.npz"
    truncated.write_bytes(truncated.read_bytes()[:500])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("linklens.studies.heads.scanning.score_heads", lambda _: 1 / 0)  # stopped before it was scored
        with pytest.raises(ZeroDivisionError):
            cli("heads", "--model", tiny("qwen3"), "--corpus", stories, "--limit", 3)
    save_upload("unused.txt", b"words")
    assert spare(cli) == {"runs": 3, "links": 4 + 3, "uploads": 1} and files(cache) > needed
    with at_work():
        assert "a job is running" in cli("cache", "--free", fails=True)
    assert "Freed" in cli("cache", "--free", as_json=False)
    assert files(cache) == needed


def test_nothing_is_freed_beside_a_run_from_a_newer_version(cli, scan, cache):
    scores = get_run(cli(*scan)["run"]).folder / "scores.npz"
    header, arrays = unpack(scores)
    scores.write_bytes(pack(header | {"format": 99}, arrays))
    before = files(cache)
    assert "newer Linklens" in cli("cache", "--free", fails=True) and files(cache) == before
