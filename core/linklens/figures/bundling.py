"""Scripts joined into one module. They import from each other for the reader's sake; no bundler is needed."""

import re
from functools import cache
from pathlib import Path

ASSETS = Path(__file__).with_name("assets")


@cache
def bundle(*files: Path) -> str:
    joined = "\n".join(file.read_text(encoding="utf-8") for file in files)
    # Indents and comments go too, since a script travels with every new page.
    return re.sub(r"(?m)^import .*\n|^export (?!default)|^ *//.*\n|^ +", "", joined)
