"""Two tiers of tests. A test is slow if it is marked so or uses one of `SLOW_FIXTURES`; every other test is quick.

A quick test finds no hub, corpus, browser or trained pipeline even where there is one, so it passes on a bare machine.
"""

import sys

import pytest

from linklens.corpora.proposals import PIPELINE

SLOW_FIXTURES = {"playwright", "either_browser", "corpora", "hub_model", "distributed", "nginx", "pdflatex", "pipeline"}
NOT_QUICK = "A quick test may not {}. Name the fixture among its arguments, or mark it with pytest.mark.slow."


def pytest_itemcollected(item):
    if SLOW_FIXTURES.intersection(item.fixturenames):
        item.add_marker("slow")


def pytest_collection_modifyitems(items):
    """The longest starts first, or the other workers would wait for it at the end."""
    items.sort(key=lambda item: item.path.name != "test_wandering.py")


@pytest.fixture(autouse=True)
def bare_machine_for_quick_tests(request, tmp_path):
    if request.node.get_closest_marker("slow"):
        yield
        return
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LINKLENS_DATA", str(tmp_path / "data"))
        _hide_the_hub(patch, tmp_path / "hub")
        patch.setitem(sys.modules, PIPELINE, None)
        patch.setattr("playwright.sync_api.BrowserType.launch", _refuse_a_browser)
        yield
    # Those that were asked for while it ran.
    late = SLOW_FIXTURES.intersection(request.fixturenames)
    assert not late, NOT_QUICK.format(f"use {sorted(late)}")


def _hide_the_hub(patch, empty_folder):
    """The constants are for this process, which has read its environment, and the variables for its children."""
    patch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    patch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(empty_folder))
    patch.setenv("HF_HUB_OFFLINE", "1")
    patch.setenv("HF_HUB_CACHE", str(empty_folder))


def _refuse_a_browser(*_, **__):
    pytest.fail(NOT_QUICK.format("start a browser"))
