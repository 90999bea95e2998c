"""A real browser and a server on loopback, for the benchmark and the tests."""

import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from linklens.errors import LinklensError
from linklens.figures.browser import find_browser


@contextmanager
def serving(
    command: Callable[[int], Sequence[str]],
    environment: Mapping[str, str] | None = None,
    folder: Path | None = None,
    port: int = 0,
) -> Iterator[str]:
    """Runs a server on a loopback port, by default a free one, and gives its address once it listens."""
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen(command(port), env=environment, cwd=folder, stdout=subprocess.DEVNULL) as server:
        try:
            for _ in range(6000):
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                if server.poll() is not None:
                    raise LinklensError("The server did not start.")
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def dashboard(port: int) -> list[str]:
    return [sys.executable, "-m", "linklens", "serve", f"--port={port}", "--no-browser"]


@contextmanager
def chromium() -> Iterator[Any]:
    try:
        from playwright.sync_api import sync_playwright
    except ImportError as error:
        raise LinklensError("Timing the pages needs Playwright: pip install playwright.") from error
    if not find_browser():
        raise LinklensError("Timing the pages needs Chromium on the PATH, or named in LINKLENS_BROWSER.")
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


def launch_chromium(playwright: Any, *more_flags: str) -> Any:
    flags = ["--disable-background-networking", "--disable-gpu", *more_flags]
    return playwright.chromium.launch(executable_path=find_browser(), args=flags)
