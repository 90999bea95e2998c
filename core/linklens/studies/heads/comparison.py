"""The runs that a comparison needs: other models on a run's passages, or its model on another corpus."""

import os
from dataclasses import dataclass, replace
from typing import Annotated

from linklens.errors import LinklensError
from linklens.store.runs import Run
from linklens.studies.heads.run_request import RunRequest
from linklens.studies.requests import Flag
from linklens.warning import warning_once_each


@dataclass(frozen=True, kw_only=True)
class CompareRequest(RunRequest[list[Run]]):
    models: Annotated[tuple[str, ...], Flag("Another model, or MODEL@REVISION. Repeatable.", name="--with")] = ()
    other_corpus: Annotated[str | None, Flag("Do the same heads lead on this corpus?", name="--with-corpus")] = None

    def perform(self, run: Run | None = None) -> tuple[Run, list[Run]]:
        with warning_once_each():  # every run of the same passages has the same notes
            return super().perform(run)

    def _check(self) -> None:
        if bool(self.models) == bool(self.other_corpus):
            raise LinklensError("Give either --with MODEL or --with-corpus CORPUS.")

    def _on(self, run: Run) -> list[Run]:
        if self.other_corpus:
            revision = None if run.model.is_folder else run.model.revision
            same_model = replace(self.scan, model=run.model.name, revision=revision, run=None)
            return [replace(same_model, corpus=self.other_corpus, language=None).perform()]
        # With --run, only the stored run knows which passages the others must read.
        used = run.options
        same_passages = replace(
            self.scan,
            corpus=run.corpus,
            limit=used.limit,
            spread=bool(used.spread),
            use_filter=used.filter,
            passage_words=used.passage_words,
            shard=used.shard,
            language=used.language,
            run=None,
        )
        others = []
        for name in self.models:
            model, _, revision = (name, "", "") if os.path.isdir(name) else name.partition("@")  # noqa: PTH112
            others.append(replace(same_passages, model=model, revision=revision or None).perform())
        return others
