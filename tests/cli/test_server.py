import os
import sys

import pytest
import requests

from browsing import environment
from helpers import ROOT
from linklens.benchmark.browser import dashboard, serving


@pytest.fixture
def serve(cli, monkeypatch):
    """Runs a command up to where Streamlit would take over, and returns Streamlit's arguments."""
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setattr("streamlit.web.cli.main", lambda **_: None)
    monkeypatch.setenv("LINKLENS_ALLOW_JOBS", "0")

    def arguments(*command):
        cli(*command, as_json=False)
        return sys.argv

    return arguments


@pytest.mark.parametrize("command", [[], ["serve"]], ids=["no command", "serve"])
def test_the_dashboard_is_private_unless_asked(serve, command):
    flags = ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    assert serve(*command) == ["streamlit", "run", str(ROOT / "app.py"), *flags]
    assert os.environ["LINKLENS_ALLOW_JOBS"] == "0"


def test_a_shared_dashboard_asks_no_outside_host_for_its_address(serve):
    given = serve("serve", "--host", "0.0.0.0", "--allow-jobs")
    assert {"--server.address=0.0.0.0", "--browser.serverAddress=localhost"} < set(given)
    assert os.environ["LINKLENS_ALLOW_JOBS"] == "1"


def test_the_server_answers_on_its_port_and_under_its_base_path(tmp_path):
    with serving(lambda port: [*dashboard(port), "--base-path", "lab"], environment(tmp_path)) as url:
        assert requests.get(f"{url}/lab/_stcore/health", timeout=60).text == "ok"
        assert requests.get(f"{url}/_stcore/health", timeout=60).status_code == 404
