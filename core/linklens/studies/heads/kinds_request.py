"""The kinds of head of a run that was scanned without them: on a cluster, in shards, or by an earlier release."""

from dataclasses import dataclass

from linklens.store.attachments import HeadKinds
from linklens.store.runs import Run
from linklens.studies.heads.kinds import measure_kinds, stored_kinds
from linklens.studies.heads.run_request import RunRequest
from linklens.studies.models import open_run_model


@dataclass(frozen=True, kw_only=True)
class KindsRequest(RunRequest[HeadKinds]):
    def _on(self, run: Run) -> HeadKinds:
        stored = None if self.scan.force else stored_kinds(run)
        return stored or measure_kinds(run, open_run_model(run, device=self.scan.device))
