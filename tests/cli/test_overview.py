import re

import pytest
import typer.main

from linklens.cli import app
from linklens.cli.overview import PURPOSES

COMMANDS = typer.main.get_command(app).commands
MAINTAINERS = ("train-fusion", "train-attention", "train-match", "benchmark", "measure-resolve", "measure-flags")
MAINTAINERS += ("train-finder", "train-resolver", "score-resolver")


def test_the_help_lists_each_users_command_once_under_a_purpose(cli):
    shown = cli("--help", as_json=False)
    listed = re.findall(r"(?m)^  ([a-z][a-z-]+)  +[A-Z]", shown)
    assert sorted(listed) == sorted(COMMANDS.keys() - MAINTAINERS)
    assert re.findall(r"(?m)^([A-Z][a-z ]+):$", shown) == ["Options", *PURPOSES]
    assert {name for name, command in COMMANDS.items() if command.hidden} == set(MAINTAINERS)


@pytest.mark.parametrize("name", MAINTAINERS)
def test_a_maintainers_command_still_explains_itself(cli, name):
    assert f"Usage: linklens {name}" in cli(name, "--help", as_json=False)


def test_no_users_help_speaks_of_shipping_or_cuts_a_summary_short(cli):
    shown = {name: cli(name, "--help", as_json=False) for name in COMMANDS.keys() - MAINTAINERS}
    assert [name for name, text in shown.items() if re.search(r"--ship\b|(?m:^  ship )", text)] == []
    assert "..." not in shown["runs"].partition("Commands:")[2]
