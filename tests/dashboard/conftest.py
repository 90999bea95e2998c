import shutil
from contextlib import suppress
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from browsing import environment
from linklens import jobs
from linklens.benchmark.browser import dashboard, serving

expect.set_options(timeout=40_000)


@pytest.fixture(scope="session")
def server_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="session")
def server(server_folder, browser, encoder):
    with serving(dashboard, environment(server_folder)) as url:
        yield url


@pytest.fixture
def shared_cache(server_folder, monkeypatch):
    """The test stores its results where the server finds them, and no other test's are there."""
    monkeypatch.setenv("LINKLENS_CACHE", str(server_folder / "cache"))
    empty(server_folder / "cache")
    yield server_folder / "cache"
    empty(server_folder / "cache")


def empty(cache):
    for job in jobs.list_jobs():
        job.cancel()
    # A warm worker would finish the next test's job before that could watch it.
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if "linklens.worker" in child.cmdline():
                child.kill()
    shutil.rmtree(cache, ignore_errors=True)


@pytest.fixture(scope="session")
def first_tab(browser, server):
    """Stays open, so that later tabs find Streamlit's and Plotly's scripts compiled, and open in half the time."""
    with browser.new_context(base_url=server, viewport={"width": 1400, "height": 950}) as context:
        context.set_default_timeout(60_000)
        tab = context.new_page()
        tab.goto("/_stcore/health")
        yield tab


@pytest.fixture
def page(first_tab, server):
    page, faults, requested = first_tab.context.new_page(), [], []
    page.on("pageerror", lambda fault: faults.append(fault))
    page.on("request", lambda request: requested.append(urlsplit(request.url)))
    yield page
    faults += page.get_by_test_id("stException").all_inner_texts()
    faults += [url.geturl() for url in requested if url.hostname not in (None, "127.0.0.1")]
    forget_the_visit(first_tab, {server, *(f"http://{url.netloc}" for url in requested if url.hostname)})
    assert not faults


def forget_the_visit(first_tab, origins):
    context = first_tab.context
    for tab in context.pages[1:]:
        tab.close()
    context.set_offline(False)
    context.clear_cookies()
    session = context.new_cdp_session(first_tab)
    for origin in origins:
        session.send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "local_storage"})
    session.detach()
    assert context.pages == [first_tab] and first_tab.evaluate("localStorage.length") == 0


@pytest.fixture(scope="session")
def server_with_corpora(tmp_path_factory, corpora):
    with serving(dashboard, environment(tmp_path_factory.mktemp("server"), LINKLENS_DATA=str(corpora))) as url:
        yield url
