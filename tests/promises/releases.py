"""What each release stored, printed and showed.

A release's fixture is made once, by a checkout of that release: its own commands, and its dashboard in a browser, with
a tiny random model and texts that were written for the purpose. The folder that it worked in is then zipped, with
records of what the release made of it. It is never written again, nor edited to pass a test. A later release adds a
folder of its own beside it, and can start from the scripts under recipe/ in the archive of 0.2.0.
"""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

FIXTURES = Path(__file__).parents[1] / "fixtures"


@dataclass(frozen=True)
class Release:
    version: str

    @property
    def folder(self):
        return FIXTURES / f"release-{self.version}"

    def record(self, name):
        with zipfile.ZipFile(self.folder / "files.zip") as files:
            return json.loads(files.read(f"{name}.json"))

    def unpack(self, folder):
        """Everything is dated now, so no job has expired."""
        with zipfile.ZipFile(self.folder / "files.zip") as files:
            files.extractall(folder)


FIRST = Release("0.1.0")
SECOND = Release("0.2.0")
RELEASES = (FIRST, SECOND)
# Where it worked. Its results and jobs name this path, and are stored under hashes of it.
SECOND_HOME = Path("/tmp/linklens-release-0.2.0")


def stored_arrays(cache):
    """Every result and kept step, with when it was written. Whatever is computed again changes this."""
    stored = set(cache.rglob("*.npz")) - set(cache.glob("papers/*"))  # no release kept a paper as it was read
    return {path.relative_to(cache).as_posix(): path.stat().st_mtime_ns for path in stored}
