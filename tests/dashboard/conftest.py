import shutil
from urllib.parse import urlsplit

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
def server(server_folder, browser):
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
    shutil.rmtree(cache, ignore_errors=True)


@pytest.fixture
def page(browser, server):
    context = browser.new_context(base_url=server, viewport={"width": 1400, "height": 950})
    context.set_default_timeout(60_000)
    page, faults = context.new_page(), []
    page.on("pageerror", lambda fault: faults.append(fault))
    page.on(
        "request", lambda request: urlsplit(request.url).hostname in (None, "127.0.0.1") or faults.append(request.url)
    )
    yield page
    faults += page.get_by_test_id("stException").all_inner_texts()
    context.close()
    assert not faults


@pytest.fixture(scope="session")
def server_with_corpora(tmp_path_factory, corpora):
    with serving(dashboard, environment(tmp_path_factory.mktemp("server"), LINKLENS_DATA=str(corpora))) as url:
        yield url
