"""What the jobs on a run share."""

from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from linklens.coreference.measures import counted_measures
from linklens.store.locks import at_work
from linklens.store.runs import Run
from linklens.studies.heads.scanning import ScanRequest
from linklens.studies.requests import Flag, Request

Outcome = TypeVar("Outcome")
Heads = Annotated[str | None, Flag("As in 18.3,17.6. Default: the top ones.")]
RankBy = Annotated[str, Flag(f"What makes a head one of the best: {', '.join(counted_measures())}.")]


@dataclass(frozen=True, kw_only=True)
class RunRequest(Request[None], Generic[Outcome]):
    """A job on a run, which is scanned first unless it is stored. The job takes its `force` and `device` too."""

    scan: ScanRequest

    def _check(self) -> None:
        """A typing error should not wait for an hour's scan."""

    def _on(self, run: Run) -> Outcome:
        raise NotImplementedError

    def perform(self, run: Run | None = None) -> tuple[Run, Outcome]:
        """A caller who has the run at hand may pass it."""
        self._check()
        run = run or self.scan.perform()
        with at_work():
            return run, self._on(run)
