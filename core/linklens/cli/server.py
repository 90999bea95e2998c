"""Starting the dashboard."""

import os
import sys
from typing import Annotated

from typer import Option, Typer

from linklens import settings
from linklens.reports import ahead

app = Typer()


@app.command()
def serve(
    port: Annotated[int | None, Option(min=1, max=65535, help="Default: 8501, or the next free one.")] = None,
    no_browser: Annotated[bool, Option("--no-browser")] = False,
    host: Annotated[str, Option(help="0.0.0.0 lets other machines browse.")] = "127.0.0.1",
    allow_jobs: Annotated[
        bool, Option("--allow-jobs", help="Let visitors start jobs, delete runs and name paths.")
    ] = False,
    base_path: Annotated[str | None, Option(help="Serve under this path, as a proxy may need: linklens.")] = None,
) -> None:
    """Open the dashboard."""
    if allow_jobs:
        os.environ["LINKLENS_ALLOW_JOBS"] = "1"
    # Flags outrank a Streamlit configuration of the user's own, so these two promises hold regardless.
    flags = [f"--server.address={host}", "--browser.gatherUsageStats=false"]
    if host in ("0.0.0.0", "::"):
        flags.append("--browser.serverAddress=localhost")  # or Streamlit asks an outside host for this one's address
    flags += [f"--server.port={port}"] if port else []
    flags += [f"--server.baseUrlPath={base_path}"] if base_path else []
    flags += ["--server.headless=true"] if no_browser else []
    ahead.start_first_page()
    from streamlit.web.cli import main as streamlit

    sys.argv = ["streamlit", "run", str(settings.app_dir() / "app.py"), *flags]
    streamlit(prog_name="streamlit")
