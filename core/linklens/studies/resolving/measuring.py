"""How well a run's own resolver does from plain text with the mentions that stand in for the finder's."""

from dataclasses import dataclass, replace
from typing import Annotated, cast

from linklens.coreference.combination import RESOLVER
from linklens.coreference.measures import USUAL_MEASURE
from linklens.coreference.metrics import conll_f1
from linklens.coreference.resolving.chain import Chain
from linklens.coreference.resolving.resolver import Resolver
from linklens.corpora.passage import Mention, Passage
from linklens.corpora.prepare import evenly_spaced
from linklens.corpora.proposals import INSTALL_PIPELINE, has_pipeline, propose_mentions
from linklens.errors import LinklensError
from linklens.progress import track
from linklens.store.runs import Run
from linklens.studies.heads.combination import CombineRequest
from linklens.studies.heads.run_request import RunRequest
from linklens.studies.models import open_run_model
from linklens.studies.requests import Flag
from linklens.studies.resolving.finding import MentionSource
from linklens.studies.resolving.reading import Reader
from linklens.studies.resolving.scoring import mention_scores
from linklens.studies.resolving.sources import knows_things, usual_heads
from linklens.studies.resolving.text import worth_listing
from linklens.studies.texts import passages_of

Row = dict[str, str | int | float | None]


@dataclass(frozen=True, kw_only=True)
class MeasureResolveRequest(RunRequest[list[Row]]):
    """Each passage is resolved with the heads and weights that were chosen without its book."""

    sample: Annotated[int | None, Flag("Only N passages, evenly spaced.", minimum=1)] = None

    def _check(self) -> None:
        if not has_pipeline():
            raise LinklensError(f"This measures spaCy's trained pipeline. Get it with `{INSTALL_PIPELINE}`.")

    def _on(self, run: Run) -> list[Row]:
        heads = usual_heads(run)
        rank_by = "link_f1" if heads == run.ranked_by("link_f1")[: len(heads)] else USUAL_MEASURE
        (resolver,) = CombineRequest(scan=self.scan, method=RESOLVER, top=len(heads), rank_by=rank_by).perform(run)[1]
        model = open_run_model(run, device=self.scan.device)
        model.dtype = self.scan.dtype or model.dtype
        chosen = evenly_spaced(list(enumerate(passages_of(run, download=True))), self.sample)
        keys = [replace(key, origin=None) for _, key in chosen]
        rough = []
        every = []
        kept = []
        for (number, _), key in track(list(zip(chosen, keys, strict=True)), "Resolving", len(keys)):
            fold = resolver.fold_of[number]
            chain = Chain(resolver.meta.fold_heads[fold], cast(Resolver, resolver.fitted(fold)))
            source = MentionSource(None, people_only=not knows_things(run))
            (text,) = Reader(model, chain, source, needs_senses=False).read([replace(key, mentions=())])
            guessed = enumerate(propose_mentions(key.text, rough=True))
            rough.append(replace(key, mentions=tuple(Mention(*span, number) for number, span in guessed)))
            every.append(text.passage)
            kept.append(worth_listing(text).passage)
        given = float(conll_f1(resolver.counts[:, [number for number, _ in chosen]].sum(axis=1)))
        return [
            _row("the corpus's own", keys, keys) | {"conll_f1": given},
            _row("spaCy's, as resolve keeps them", keys, kept),
            _row("spaCy's, all", keys, every),
            _row("rough rules", keys, rough) | {"conll_f1": None},
        ]


def _row(name: str, keys: list[Passage], responses: list[Passage]) -> Row:
    return {"mentions": name, "passages": len(keys), **mention_scores(keys, responses)}
