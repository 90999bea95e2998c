import pytest


@pytest.fixture
def page(either_browser):
    page, faults = either_browser.new_page(), []
    page.on("pageerror", lambda fault: faults.append(fault))
    yield page
    page.close()
    assert not faults
