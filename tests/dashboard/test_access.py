from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from browsing import environment, sidebar
from linklens.benchmark.browser import dashboard, serving
from linklens.dashboard.access import may_operate


@pytest.mark.parametrize(
    ("listening_on", "headers", "allowed"),
    [
        ("127.0.0.1", {"Host": "localhost:8501"}, True),
        ("127.0.0.1", {"Host": "127.0.0.1:8501", "Origin": "http://localhost:8501"}, True),
        ("127.0.0.1", {"Host": "127.0.0.1:8501", "Origin": "https://lab.example"}, False),
        ("127.0.0.1", {"Host": "127.0.0.1:8501", "Origin": "http://127.0.0.1:8080"}, False),
        ("127.0.0.1", {"Host": "localhost:9000", "Origin": "http://localhost:9000"}, True),  # an SSH tunnel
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


NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
http {
  access_log off;
  client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
  server {
    listen 127.0.0.1:PORT;
    location / {
      proxy_pass UPSTREAM;
      proxy_http_version 1.1;
      proxy_set_header Upgrade $http_upgrade;
      proxy_set_header Connection "upgrade";
      HEADERS
    }
  }
}
"""
FORWARDING = "proxy_set_header Host $http_host; proxy_set_header X-Forwarded-For $remote_addr;"


@contextmanager
def behind(nginx, upstream, headers, folder):
    def command(port):
        filled = NGINX.replace("PORT", str(port)).replace("UPSTREAM", upstream).replace("HEADERS", headers)
        (folder / "nginx.conf").write_text(filled)
        return [nginx, "-p", str(folder), "-c", "nginx.conf", "-e", "stderr"]

    with serving(command) as url:
        yield url


@pytest.mark.parametrize("headers", ["", FORWARDING], ids=["no forwarding headers", "forwarding headers"])
def test_behind_nginx_everyone_is_a_visitor(page, server, headers, tmp_path, nginx):
    with behind(nginx, server, headers, tmp_path) as url:
        page.goto(f"{url}/runs")
        expect(page.get_by_text("only browsing is on")).to_be_visible()
        expect(page.get_by_role("button", name="Export")).to_be_visible()
        assert not page.locator("input[type=file]").count()
    page.goto("/runs")
    expect(page.get_by_role("textbox", name="Model")).to_be_visible()


def test_under_a_base_path_a_visitor_can_follow_every_link(page, tmp_path, nginx):
    with (
        serving(lambda port: [*dashboard(port), "--base-path", "lab/lens"], environment(tmp_path)) as upstream,
        behind(nginx, upstream, "", tmp_path) as url,
    ):
        page.goto(f"{url}/lab/lens/")
        page.get_by_role("link", name="See its links").click()
        page.locator("[data-example]").first.click()
        expect(page.locator('[aria-pressed="true"][data-mention]')).to_be_in_viewport()
        page.reload()
        expect(page.locator('[aria-pressed="true"][data-mention]')).to_be_in_viewport()
        assert page.url.startswith(f"{url}/lab/lens/passage?")
        sidebar(page, "Your text")
        expect(page.get_by_text("only browsing is on")).to_be_visible()
