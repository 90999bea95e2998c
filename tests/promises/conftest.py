import shutil

import pytest
from filelock import FileLock

from helpers import skip_unless
from promises.releases import SECOND, SECOND_HOME


@pytest.fixture(autouse=True)
def no_hub(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))


@pytest.fixture
def no_model_run(monkeypatch):
    monkeypatch.setattr("linklens.studies.models.open_model", lambda *_, **__: pytest.fail("ran the model"))


@pytest.fixture
def vacant_home():
    """Tests that run side by side take turns, since there is only one such folder."""
    with FileLock(f"{SECOND_HOME}.lock", mode=0o666):
        shutil.rmtree(SECOND_HOME, ignore_errors=True)
        yield SECOND_HOME
        shutil.rmtree(SECOND_HOME, ignore_errors=True)


@pytest.fixture
def moved(tmp_path, monkeypatch, request, no_model_run):
    """Makes a release's cache this test's own. The paths in it, its model's among them, lead nowhere."""
    monkeypatch.chdir(tmp_path)

    def unpack(release):
        if release == SECOND:
            request.getfixturevalue("vacant_home")
        release.unpack(tmp_path)
        return tmp_path / "cache"

    return unpack


@pytest.fixture
def in_place(vacant_home, monkeypatch, no_corpora):
    """The cache of release 0.2.0 as its user left it, with the model and the files that it was made from."""
    skip_unless(vacant_home.resolve() == vacant_home, f"needs {vacant_home.parent} to be a folder, and not a link")
    vacant_home.mkdir()
    SECOND.unpack(vacant_home)
    monkeypatch.chdir(vacant_home)
    monkeypatch.setenv("LINKLENS_CACHE", str(vacant_home / "cache"))
    return vacant_home / "cache"
