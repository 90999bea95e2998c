"""What the quick tier promises."""

import subprocess
import sys

import pytest
from playwright.sync_api import BrowserType

from command_coverage import CommandCoverage, every_command
from linklens import LinklensError, models, settings
from linklens.corpora.proposals import has_pipeline
from linklens.corpora.public.download import is_downloaded


def test_a_quick_test_finds_a_bare_machine():
    assert not is_downloaded("litbank") and not has_pipeline()
    with pytest.raises(LinklensError, match="offline mode"):
        models.resolve(settings.SMALL_MODEL)
    with pytest.raises(pytest.fail.Exception, match="may not start a browser"):
        BrowserType.launch(None)


def test_nor_does_its_child_find_the_hub():
    command = [sys.executable, "-c", "from huggingface_hub import constants; print(constants.HF_HUB_OFFLINE)"]
    assert subprocess.check_output(command, text=True).strip() == "True"


def report(command, *, slow=False, outcome="passed"):
    keywords = {"slow": 1} if slow else {}
    noted = [("arguments", command.split())]
    return pytest.TestReport("test", ("", 0, ""), keywords, outcome, None, "call", user_properties=noted)


def test_a_command_is_covered_only_by_a_quick_test_that_passes():
    coverage = CommandCoverage()
    assert {"serve", "runs ship", "train-match"} < set(coverage.missing())
    for words in set(every_command()) - {("serve",), ("runs", "ship")}:
        coverage.pytest_runtest_logreport(report(" ".join(words) + " --json"))
    coverage.pytest_runtest_logreport(report("serve --help"))
    coverage.pytest_runtest_logreport(report("serve", slow=True))
    coverage.pytest_runtest_logreport(report("runs ship", outcome="failed"))
    assert sorted(coverage.missing()) == ["runs ship", "serve"]
