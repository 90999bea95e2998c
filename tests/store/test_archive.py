import io
import tempfile
import zipfile

import numpy as np
import pytest

import linklens
from helpers import RELEASE, own_runs
from linklens import files, settings

FORMAT_1 = RELEASE / "exported.zip"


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


@pytest.fixture
def elsewhere(cli, tmp_path, monkeypatch):
    """Exports a run, and imports it where there is nothing else and no model can run."""

    def move(run, *options):
        cli("runs", "export", run, tmp_path / "run.zip", *options, as_json=False)
        monkeypatch.setenv("LINKLENS_CACHE", tempfile.mkdtemp(dir=tmp_path))
        monkeypatch.setattr("linklens.studies.models.open_model", lambda *_, **__: pytest.fail("ran the model"))
        return linklens.import_run(tmp_path / "run.zip")

    return move


def test_a_small_export_keeps_every_heads_links_and_every_combination(cli, scan, elsewhere):
    run = cli(*scan)
    weakest = min(run["heads"], key=lambda head: head["conll_f1"])
    weak = ["links", "--run", run["run"], "--head", f"{weakest['layer']}.{weakest['head']}"]
    combined = ["links", "--run", run["run"], "--method", "learned", "--top", 2]
    exact, exact_combined = cli(*weak), cli(*combined)
    assert "coarse" not in cli.stderr and not any(link["coarse"] for link in exact)
    for options in (["--top", 1], []):  # and then exported again from where it was imported
        study = elsewhere(run["run"], *options)
        coarse = cli(*weak)
        assert "weights are coarse" in cli.stderr and all(link["coarse"] for link in coarse)
        assert [link["antecedent"] for link in coarse] == [link["antecedent"] for link in exact]
        assert [link["weight"] for link in coarse] == pytest.approx([one["weight"] for one in exact], 0.19, 3e-5)
        assert "weights are coarse" in study.links(weak[-1]).attrs["source"]
        assert cli(*combined) == exact_combined
    cli("runs", "delete", run["run"], as_json=False)
    assert not list(settings.cache_dir().glob("links/*/*"))


def test_rounded_first_choices_serve_max_and_coarse_ones_do_not(cli, scan, elsewhere, cache, monkeypatch):
    run = cli(*scan)["run"]
    combine = ["combine", "--run", run, "--method", "max", "--heads", "0.0,1.1,2.2"]
    elsewhere(run, "--top", 0)
    with pytest.raises(pytest.fail.Exception, match="ran the model"):
        cli(*combine)
    monkeypatch.setenv("LINKLENS_CACHE", str(cache))
    elsewhere(run, "--top", 0, "--other-heads", "rounded")
    from_first_choices = cli(*combine)
    monkeypatch.setenv("LINKLENS_CACHE", str(cache))
    assert from_first_choices == cli(*combine)


def test_a_damaged_file_is_named_and_not_exported(cli, scan, cache, tmp_path):
    run = cli(*scan)["run"]
    (passages := cache / "runs" / run / "passages.npz").write_bytes(passages.read_bytes()[:50])
    assert str(passages) in cli("runs", "export", run, tmp_path / "run.zip", fails=True)
    assert not (tmp_path / "run.zip").exists()


def test_a_run_stored_in_format_2_opens_whole(cli):
    """A small export of the fixture's run in format 1. It too is never written again."""
    old = linklens.import_run(RELEASE / "exported.zip")
    expected = old.heads(), old.links("0.0").antecedent_start, old.combine(top=2), old.ablate("0.1")
    cli("runs", "delete", own_runs()[0].key, as_json=False)
    study = linklens.import_run(RELEASE.with_name("format-2.zip"))
    found = study.heads(), study.links("0.0").antecedent_start, study.combine(top=2), study.ablate("0.1")
    assert all(one.equals(other) for one, other in zip(found, expected, strict=True))
    assert "coarse" in study.links("0.0").attrs["source"]
