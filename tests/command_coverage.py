"""Fails a whole run of the tests if some command succeeded in no quick test. The `cli` fixture notes those that do."""

import pytest
import typer.main

from linklens.cli import app


def every_command(group=None):
    """Each as its words, such as ("runs", "ship"). Hidden ones count too."""
    for name, command in (group or typer.main.get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from ((name, *words) for words in every_command(command))
        else:
            yield (name,)


class CommandCoverage:
    def __init__(self):
        self.calls = []

    def pytest_runtest_logreport(self, report):
        if report.when == "call" and report.passed and "slow" not in report.keywords:
            self.calls += [value for name, value in report.user_properties if name == "arguments"]

    def missing(self):
        covered = {tuple(call[:words]) for call in self.calls if "--help" not in call for words in (1, 2)}
        return [" ".join(words) for words in every_command() if words not in covered]

    def pytest_sessionfinish(self, session):
        if session.exitstatus == pytest.ExitCode.OK and self.missing():
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter, exitstatus):
        if exitstatus == pytest.ExitCode.OK and self.missing():
            terminalreporter.write_line(f"FAILED: no quick test runs: {', '.join(self.missing())}", red=True)


def pytest_configure(config):
    is_worker = hasattr(config, "workerinput")
    if not is_worker and _runs_every_quick_test(config):
        config.pluginmanager.register(CommandCoverage())


def _runs_every_quick_test(config):
    narrowing = ("keyword", "deselect", "ignore", "ignore_glob", "lf", "stepwise", "collectonly", "setuponly")
    return (
        config.args_source is pytest.Config.ArgsSource.TESTPATHS
        and config.getoption("markexpr") in ("", "not slow")
        and not any(config.getoption(option, None) for option in narrowing)
    )
