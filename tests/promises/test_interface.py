"""A program that was written against a release keeps working."""

import runpy

import pytest

import released
from linklens import settings
from promises.releases import RELEASES, SECOND, stored_arrays

every_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.version)


@every_release
def test_released_functions_take_the_same_arguments(release):
    today = released.signatures()
    for name, parameters in release.record("interface")["signatures"].items():
        now = {one[0]: one for one in today[name]}
        positional = [one[0] for one in parameters if one[1] != "KEYWORD_ONLY"]
        assert list(now)[: len(positional)] == positional, name
        for parameter, kind, default in parameters:
            assert now.pop(parameter)[1:] == [kind, default] or "_empty" in default, (name, parameter)
        assert not any("_empty" in default for _, _, default in now.values()), f"{name} has a new required argument"


@every_release
def test_released_commands_take_the_same_flags(release):
    assert released.differences(release.record("interface")["flags"], released.flags()) == []


@pytest.mark.slow
def test_commands_whose_values_vary_keep_their_keys(cli, tiny, stories, scan):
    today = {
        "estimate": cli("estimate", "--model", tiny(), "--corpus", stories),
        "runs list": cli("runs", "list")[0],
        "mentions": cli("mentions", stories)[0],
        "compare --with": cli("compare", "--with", settings.SMALL_MODEL)[0],
        "compare --with-corpus": cli("compare", "--with-corpus", "litbank"),
        "cache": cli("cache"),
        "measure-resolve": cli("measure-resolve", "--run", cli(*scan)["run"])[0],
    }
    promised = [one for release in RELEASES for one in release.record("printed")["keys"].items()]
    assert [(name, key) for name, keys in promised for key in keys if key not in today[name]] == []


def test_a_released_program_gets_the_same_frames_from_the_store(in_place, no_model_run):
    before = stored_arrays(in_place)
    frames = runpy.run_path(str(SECOND.folder / "program.py"))["frames"]()
    assert frames["baselines"].baseline.tolist()[3:] == ["same-string"]  # a new row comes last
    frames["baselines"] = frames["baselines"][:3]
    for name, then in SECOND.record("frames").items():
        assert released.frame_differences(then, frames[name], name) == []
    assert stored_arrays(in_place) == before
