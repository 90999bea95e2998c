"""The Chromium that is installed, run with no window through Kaleido, which is Plotly's exporter."""

import asyncio
import base64
import json
import os
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from linklens.errors import LinklensError, first_line

_WHAT_TO_DO = (
    "Install Chrome, Chromium or Edge, or run `kaleido_get_chrome`, or name one in LINKLENS_BROWSER. "
    "An .html file needs no browser."
)
# The shell is Chromium without its windows, and starts sooner.
_SHELL = "chromium-headless-shell"
_NO_NETWORK = ("--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND")
# It decides which lines of a passage are in view.
_WINDOW = {"width": 1280, "height": 640, "deviceScaleFactor": 1, "mobile": False}
_MOST_SECONDS = 120


def find_browser() -> str | None:
    from choreographer.browsers import Chromium

    if named := os.environ.get("LINKLENS_BROWSER"):
        return shutil.which(named)
    return shutil.which(_SHELL) or Chromium.find_browser(skip_local=False)


def require_browser() -> str:
    if found := find_browser():
        return found
    named = os.environ.get("LINKLENS_BROWSER")
    cause = f"LINKLENS_BROWSER names {named}, which is no program" if named else "none was found"
    raise LinklensError(f"Saving a PDF, SVG or PNG needs a browser, and {cause}. {_WHAT_TO_DO}")


class Drawn(NamedTuple):
    file: bytes
    lacking: str  # letters that no font has
    tall: int  # in millimetres


def drawn_by(script: str, given: object) -> Drawn:
    """What the script's default export returns. If that has no file, the page that it leaves is printed as a PDF."""
    path = require_browser()
    work = asyncio.wait_for(_run(path, script, given), _MOST_SECONDS)
    try:
        with ThreadPoolExecutor(1) as apart:  # a notebook's own thread has a loop already
            return apart.submit(asyncio.run, work).result()
    except TimeoutError as error:
        raise LinklensError(f"{path} drew no figure in {_MOST_SECONDS} seconds. {_WHAT_TO_DO}") from error
    except (RuntimeError, OSError) as error:
        raise LinklensError(f"{path} could not draw the figure ({first_line(error)}). {_WHAT_TO_DO}") from error


async def _run(path: str, script: str, given: object) -> Drawn:
    from choreographer.browsers import Chromium
    from kaleido import Kaleido

    class Offline(Chromium):
        def get_cli(self) -> Sequence[str]:
            return [*super().get_cli(), *_NO_NETWORK, "about:blank"]  # the shell opens no tab by itself

    async with Kaleido(path=path, browser_cls=Offline, mathjax=False) as browser:

        async def ask(command: str, **parameters: object) -> Any:
            answer = await browser.get_tab().send_command(command, params=parameters)
            if fault := answer.get("error") or answer["result"].get("exceptionDetails", {}).get("exception"):
                raise RuntimeError(fault.get("message") or fault.get("description"))
            return answer["result"]

        await ask("Emulation.setDeviceMetricsOverride", **_WINDOW)
        module = json.dumps(f"data:text/javascript;base64,{base64.b64encode(script.encode()).decode()}")
        call = f"import({module}).then((module) => module.default({json.dumps(given)}))"
        answer = await ask("Runtime.evaluate", expression=call, awaitPromise=True, returnByValue=True)
        made = answer["result"]["value"]
        file = made.get("file") or (await ask("Page.printToPDF", preferCSSPageSize=True))["data"]
        return Drawn(base64.b64decode(file), made["lacking"], made["tall"])
