"""Messages are written for the command line. On a page they name its controls, and none of the cache's folders."""

import os
import re

from linklens import settings
from linklens.keys import KEY
from linklens.store.uploads import uploads_dir

# What a text box is saved as, and what it is called on its page.
BOXES = {
    "your-pair.jsonl, line 1": "Your pair",
    "typed.txt": "Your labelled text",
    "text.pasted": "Your text",
    "paper.pasted": "The pasted paper",
}
_CONTROLS = {
    r"Use --no-filter to keep them": "To keep them, tick “Keep passages that one entity dominates” under Options",
    r"scan again with --force": "scan it on the Runs page with “Compute afresh” ticked",
    r"--dtype (\w*float\d+)": r"the precision \1",
    r"--device (\w+)": r"the device \1",
    r"use --all-mentions": "turn on “Things too”",
    r"Give a folder or an archive that holds it": "Upload it too, beside the manuscript",
    r"To read another, give that file": "To read another, upload that file",
    r"--revision": "“Revision”",
    r"Raise --max-tokens or --sample": "Use more passages",
    r"Try `linklens fetch [\w-]+` again": "Try again",
    r"`(linklens [^`]+)`": r"the command “\1”",
}


def for_page(message: str) -> str:
    upload = rf"{re.escape(str(uploads_dir()))}[/\\]{KEY}[/\\]"
    for file, box in BOXES.items():
        message = re.sub(upload + re.escape(file), box, message)
    message = re.sub(upload, "", message).replace(f"{settings.cache_dir()}{os.sep}runs", "runs")
    for flag, control in _CONTROLS.items():
        message = re.sub(flag, control, message)
    return message
