import numpy as np
import pytest

from linklens.store.steps import Steps


def value(number):
    return lambda: {"value": np.array(number)}


def never():
    pytest.fail("A kept step was computed again.")


def test_a_later_job_of_the_same_name_finds_each_finished_step():
    Steps("job").find_or_compute("first", value(1))
    assert Steps("job").find_or_compute("first", never)["value"] == 1
    assert Steps("job").find("second") is None and Steps("other").find("first") is None


def test_force_computes_each_step_again_but_only_once():
    Steps("job").find_or_compute("first", value(1))
    forced = Steps("job", force=True)
    assert forced.find_or_compute("first", value(2))["value"] == 2
    assert forced.find_or_compute("first", never)["value"] == Steps("job").find("first")["value"] == 2


def test_a_damaged_step_is_named_and_computed_again(cache, caplog):
    Steps("job").find_or_compute("first", value(1))
    (path,) = cache.rglob("first.npz")
    path.write_bytes(path.read_bytes()[:40])
    assert Steps("job").find_or_compute("first", value(2))["value"] == 2
    assert f"{path} is damaged" in caplog.text
