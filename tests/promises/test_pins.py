import tomllib
from importlib.metadata import version

from packaging.requirements import Requirement

from helpers import ROOT


def test_every_direct_dependency_is_pinned_to_the_version_tested():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if "==" in line)
    for needed in map(Requirement, project["dependencies"]):
        assert pins[needed.name] == version(needed.name).partition("+")[0]
        assert pins[needed.name] in needed.specifier
