"""One head or a combination of heads, treated alike: as something that links a passage's mentions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from linklens.arrays import Bools, Floats, Ints
from linklens.coreference.anaphors import is_anaphor
from linklens.coreference.combination import FITTED, combined_links
from linklens.coreference.links import PassageLinks
from linklens.coreference.measures import USUAL_MEASURE, check_ranking
from linklens.corpora.passage import Passage
from linklens.errors import LinklensError
from linklens.head import Head, parse_head, parse_heads
from linklens.store.attachments import Combination
from linklens.store.links import Detail, StoredLinks
from linklens.store.runs import Run
from linklens.studies.heads.combination import CombineRequest, Source, check_method, detail_needed
from linklens.studies.heads.linking import compute_links, find_links
from linklens.studies.heads.run_request import Heads, RankBy, RunRequest
from linklens.studies.requests import Flag
from linklens.warning import warning_once_each

System = Head | Combination
Rival = tuple[Run, Head]  # a second head to draw on the same passage, and the run that it belongs to
OneHead = Annotated[str | None, Flag("LAYER.HEAD, as in 18.3. Default: the best.")]


@dataclass(frozen=True, kw_only=True)
class HeadRequest(RunRequest[Head]):
    head: OneHead = None
    rank_by: RankBy = USUAL_MEASURE

    def _check(self) -> None:
        check_ranking(self.rank_by)
        if self.head is not None:
            parse_head(self.head)

    def _on(self, run: Run) -> Head:
        return run.ranked_by(self.rank_by)[0] if self.head is None else parse_head(self.head, run.shape)


@dataclass(frozen=True, kw_only=True)
class SystemRequest(RunRequest[System]):
    head: OneHead = None
    method: Annotated[str | None, Flag("In place of one head, a combination: oracle, max, learned or resolver.")] = None
    top: Annotated[int, Flag("How many of the best heads --method combines.")] = 5
    heads: Heads = None
    rank_by: RankBy = USUAL_MEASURE
    source: Source = None

    def _check(self) -> None:
        check_ranking(self.rank_by)
        if self.method is None and self.heads is not None:
            raise LinklensError("--heads names the heads of a combination, so it needs --method. For one, use --head.")
        if self.method is None and self.source is not None:
            raise LinklensError("--from names the run that a combination is chosen on, so it needs --method.")
        if self.method is not None and self.head is not None:
            raise LinklensError("Give either --head, or --method with --top or --heads.")
        if self.method is not None:
            check_method(self.method)
        parse_heads(self.heads or "" if self.head is None else [self.head])

    def _on(self, run: Run) -> System:
        if self.method is None:
            return HeadRequest(scan=self.scan, head=self.head, rank_by=self.rank_by).perform(run)[1]
        chosen = CombineRequest(
            scan=self.scan, method=self.method, top=self.top, heads=self.heads, rank_by=self.rank_by, source=self.source
        )
        return chosen.perform(run)[1][0]


def label_of(system: System) -> str:
    return system.title if isinstance(system, Combination) else system.label


def linking_mentions(system: System, passage: Passage) -> Bools:
    """Those whose links count: the anaphors, unless the system decides that for itself."""
    return is_anaphor(passage) | (isinstance(system, Combination) and system.is_unaided)


def _fold(run: Run, combination: Combination, passage: Passage) -> int:
    return int(combination.fold_of[run.passage_index(passage.id)])


def heads_behind(run: Run, system: System, passage: Passage) -> list[Head]:
    """A combination links each passage with the heads that were chosen without its book."""
    return system.meta.fold_heads[_fold(run, system, passage)] if isinstance(system, Combination) else [system]


def _needed(system: System) -> Detail:
    return detail_needed(system.meta.method) if isinstance(system, Combination) else Detail.COARSE


def stored_links(run: Run, system: System, passage: Passage, *, runners_up: bool = False) -> StoredLinks:
    """Those of `heads_behind`. Runners-up are read if the system weighs them, or if asked for and stored."""
    needed = _needed(system)
    heads = heads_behind(run, system, passage)
    return find_links(run, passage, heads, needed, runners_up=runners_up or needed >= Detail.ROUNDED)


def is_stored(run: Run, system: System, passage: Passage) -> bool:
    needed = _needed(system)
    heads = heads_behind(run, system, passage)
    return run.link_store.find(passage.input_key, heads, needed, runners_up=needed >= Detail.ROUNDED) is not None


def is_coarse(run: Run, system: System, passage: Passage) -> bool:
    return stored_links(run, system, passage).detail == Detail.COARSE


def is_approximate(run: Run, system: System, passages: Sequence[Passage]) -> bool:
    """A fitted combination reads the runners-up's weights, which shipped links keep only roughly."""
    if not (isinstance(system, Combination) and system.meta.method in FITTED):
        return False
    return any(stored_links(run, system, passage).detail < Detail.EXACT for passage in passages)


def ensure_stored(run: Run, system: System, passages: Sequence[Passage], device: str | None = None) -> None:
    with warning_once_each():
        missing = [passage for passage in passages if not is_stored(run, system, passage)]
    compute_links(run, missing, device)


def links_of(run: Run, system: System, passage: Passage) -> tuple[Ints, Floats]:
    """Each mention's antecedent, and the link's weight."""
    return links_from(run, system, passage, stored_links(run, system, passage).links)


def links_from(run: Run, system: System, passage: Passage, stored: PassageLinks) -> tuple[Ints, Floats]:
    """As `links_of`, from the links of `heads_behind` already loaded."""
    if isinstance(system, Combination):
        return combined_links(system.meta.method, passage, stored, system.fitted(_fold(run, system, passage)))
    return stored.candidates[0, :, 0], stored.weights[0, :, 0]


def ensure_rival(rival: Rival, passage: Passage, device: str | None = None) -> None:
    run, head = rival
    if passage.key not in run.passage_keys:
        raise LinklensError(f"{run.title} did not score the passage {passage.id}, so its heads cannot be drawn on it.")
    ensure_stored(run, head, [passage], device)
