import pytest
from playwright.sync_api import expect

from linklens.dashboard.access import may_operate


@pytest.mark.parametrize(
    ("listening_on", "headers", "allowed"),
    [
        ("127.0.0.1", {"Host": "localhost:8501"}, True),
        ("127.0.0.1", {"Host": "127.0.0.1:8501", "Origin": "http://localhost:8501"}, True),
        ("127.0.0.1", {"Host": "127.0.0.1:8501", "Origin": "https://lab.example"}, False),
        ("::1", {"Host": "[::1]:8501"}, True),
        ("0.0.0.0", {"Host": "localhost:8501"}, False),
        (None, {"Host": "localhost"}, False),
        ("127.0.0.1", {"Host": "lab.example"}, False),
        ("127.0.0.1", {"Host": "localhost", "X-Forwarded-For": "127.0.0.2"}, False),
    ],
)
def test_who_may_operate(listening_on, headers, allowed, monkeypatch):
    assert may_operate(listening_on, headers) is allowed
    monkeypatch.setenv("LINKLENS_ALLOW_JOBS", "1")
    assert may_operate(listening_on, headers)


def test_a_visitor_can_browse_but_not_act(browser, server):
    context = browser.new_context(base_url=server, extra_http_headers={"X-Forwarded-For": "127.0.0.2"})
    page = context.new_page()
    page.goto("/runs")
    expect(page.get_by_text("only browsing is on")).to_be_visible()
    expect(page.get_by_role("button", name="Export")).to_be_visible()
    assert page.get_by_role("textbox", name="Model").count() == page.locator("input[type=file]").count() == 0
    context.close()
