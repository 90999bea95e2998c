import gc
import os
import shutil
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings
from playwright.sync_api import sync_playwright
from streamlit.testing.v1 import AppTest

import tiny_models
from helpers import skip_unless
from linklens import settings, worker_pool
from linklens.benchmark.browser import launch_chromium
from linklens.corpora.proposals import INSTALL_PIPELINE, has_pipeline
from linklens.corpora.public.download import is_downloaded
from linklens.figures.browser import find_browser
from linklens.store.trained import read_finder

hypothesis_settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
hypothesis_settings.load_profile("quick")

pytest_plugins = ["tiers", "command_coverage"]


def pytest_configure(config):
    if config.getoption("numprocesses"):
        # The workers have a core each, so more threads in torch or BLAS would only wait for one another.
        os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_collection_finish():
    # Streamlit and udapi collect garbage often, and would go through all that torch has imported each time.
    gc.freeze()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """An empty cache for every test, and a mirror that refuses, so that no test downloads a corpus."""
    monkeypatch.setenv("LINKLENS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("LINKLENS_MIRROR", "http://127.0.0.1:9")
    return tmp_path / "cache"


@pytest.fixture(autouse=True)
def no_worker_is_left():
    yield
    worker_pool.shut_down()


@pytest.fixture
def no_corpora(tmp_path, monkeypatch):
    monkeypatch.setenv("LINKLENS_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture(scope="session")
def corpora():
    names = ("bookcoref-predicted", "litbank", "winobias", "winogender", "gap", "wikipedia-ja", "scisumm")
    skip_unless(all(map(is_downloaded, names)), f"needs the corpora: linklens fetch {' '.join(names)}")
    return settings.data_dir()


@pytest.fixture(scope="session")
def pipeline():
    skip_unless(has_pipeline(), f"needs spaCy's pipeline: {INSTALL_PIPELINE}")


@pytest.fixture(scope="session")
def distributed():
    skip_unless(find_spec("distributed"), 'needs Dask: pip install ".[cluster]"')
    import distributed

    return distributed


@pytest.fixture(scope="session")
def pdflatex():
    found = shutil.which("pdflatex")
    skip_unless(found, "needs pdflatex, with booktabs")
    return found


@pytest.fixture(scope="session")
def nginx():
    found = shutil.which("nginx")
    skip_unless(found, "needs nginx on the PATH")
    return found


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="session")
def browser(playwright):
    skip_unless(find_browser(), "needs Chromium on the PATH, or named in LINKLENS_BROWSER")
    # Pages are short-lived here. So they share compiled scripts, and those are not worth optimising.
    launched = launch_chromium(
        playwright, "--process-per-site", "--js-flags=--no-flush-bytecode --no-maglev --no-turbofan"
    )
    # With no graphics card, drawing Streamlit's placeholders and spinners as they move keeps a core busy.
    launched.new_page = partial(launched.new_page, reduced_motion="reduce")
    launched.new_context = partial(launched.new_context, reduced_motion="reduce")
    return launched


@pytest.fixture(scope="session")
def firefox(playwright):
    found = shutil.which("firefox-esr") or shutil.which("firefox")
    skip_unless(found, "needs Firefox on the PATH")
    return playwright.firefox.launch(channel="moz-firefox", executable_path=found)


@pytest.fixture(params=["browser", "firefox"], ids=["chromium", "firefox"])
def either_browser(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def hub_model():
    """Downloads a model at a revision, or skips."""
    from huggingface_hub import snapshot_download

    def download(name, revision):
        try:
            snapshot_download(
                name,
                revision=revision,
                allow_patterns=["*.json", "*.txt", "model.safetensors"],
                ignore_patterns=["*/*"],
            )
        except Exception as error:
            skip_unless(False, f"needs {name} from the hub: {error}")

    return download


@pytest.fixture(scope="session")
def encoder(hub_model):
    """The mention finder's."""
    hub_model(*vars(read_finder().encoder).values())


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """A folder with a small random model of a family, built once."""
    root = tmp_path_factory.mktemp("models")

    def folder(family="llama"):
        if not (root / family).exists():
            tiny_models.save(family, root / family)
        return str(root / family)

    return folder


@pytest.fixture
def stories(tmp_path):
    return Path(shutil.copy(Path(__file__).parent / "fixtures" / "stories.txt", tmp_path))


@pytest.fixture
def cli(capsys, request):
    """Runs a command in this process. Returns its JSON, or with `fails=True` its error message."""
    import json

    from linklens.cli import main

    def run(*arguments, fails=False, as_json=True):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([*map(str, arguments), *(["--json"] if as_json and not fails else [])])
        output, run.stderr = capsys.readouterr()
        assert stop.value.code == (2 if fails else 0), run.stderr
        assert "Traceback" not in run.stderr
        if not fails:
            request.node.user_properties.append(("arguments", [*map(str, arguments)]))
        return run.stderr if fails else json.loads(output) if as_json else output

    return run


@pytest.fixture
def scan(tiny, stories):
    return ["heads", "--model", tiny(), "--corpus", stories, "--dtype", "float32"]


@pytest.fixture
def app_test(monkeypatch):
    """Streamlit's AppTest, which runs a script in this process."""
    # It leaves its script as __main__, which a process that a later test spawns would run.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    # It would search every installed package for components each time, and the pages register their own.
    manager = "streamlit.components.v2.component_manager.BidiComponentManager"
    monkeypatch.setattr(f"{manager}.discover_and_register_components", lambda *_, **__: None)
    # It knows nothing of st.App, which calls app.py's function and ignores Streamlit's own use of pages/.
    monkeypatch.setattr("streamlit.App", lambda main: main())
    monkeypatch.setattr("streamlit.runtime.pages_manager.PagesManager.is_pages_directory_enabled", False)
    return AppTest
