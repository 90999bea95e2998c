"""One head or a combination of heads, treated alike: as something that links a passage's mentions."""

from collections.abc import Sequence

from linklens.arrays import Floats, Ints
from linklens.coreference.combination import combined_links
from linklens.coreference.links import Head, PassageLinks
from linklens.corpora.passage import Passage
from linklens.errors import LinklensError
from linklens.store.links import Detail, StoredLinks
from linklens.store.runs import Run
from linklens.studies.combine import Combination, detail_needed
from linklens.studies.scan import compute_links, find_links

System = Head | Combination
Rival = tuple[Run, Head]  # a second head to draw on the same passage, and the run that it belongs to


def label_of(system: System) -> str:
    return system.title if isinstance(system, Combination) else system.label


def _fold(run: Run, combination: Combination, passage: Passage) -> int:
    return int(combination.fold_of[run.passage_index(passage.id)])


def heads_behind(run: Run, system: System, passage: Passage) -> list[Head]:
    """A combination links each passage with the heads that were chosen without its book."""
    return system.fold_heads[_fold(run, system, passage)] if isinstance(system, Combination) else [system]


def _needed(system: System) -> Detail:
    return detail_needed(system.method) if isinstance(system, Combination) else Detail.COARSE


def stored_links(run: Run, system: System, passage: Passage, *, runners_up: bool = False) -> StoredLinks:
    """Those of `heads_behind`. Runners-up are read if the system weighs them, or if asked for and stored."""
    needed, heads = _needed(system), heads_behind(run, system, passage)
    return find_links(run, passage, heads, needed, runners_up=runners_up or needed >= Detail.ROUNDED)


def is_stored(run: Run, system: System, passage: Passage) -> bool:
    needed, heads = _needed(system), heads_behind(run, system, passage)
    return run.link_store.find(passage.input_key, heads, needed, runners_up=needed >= Detail.ROUNDED) is not None


def is_coarse(run: Run, system: System, passage: Passage) -> bool:
    return stored_links(run, system, passage).detail == Detail.COARSE


def is_approximate(run: Run, system: System, passages: Sequence[Passage]) -> bool:
    """`learned` reads the runners-up's weights, which shipped links keep only roughly."""
    if not (isinstance(system, Combination) and system.method == "learned"):
        return False
    return any(stored_links(run, system, passage).detail < Detail.EXACT for passage in passages)


def ensure_stored(run: Run, system: System, passages: Sequence[Passage], device: str | None = None) -> None:
    compute_links(run, [passage for passage in passages if not is_stored(run, system, passage)], device)


def links_of(run: Run, system: System, passage: Passage) -> tuple[Ints, Floats]:
    """Each mention's antecedent, and the link's weight."""
    return links_from(run, system, passage, stored_links(run, system, passage).links)


def links_from(run: Run, system: System, passage: Passage, stored: PassageLinks) -> tuple[Ints, Floats]:
    """As `links_of`, from the links of `heads_behind` already loaded."""
    if isinstance(system, Combination):
        return combined_links(system.method, passage, stored, system.coefficients[_fold(run, system, passage)])
    return stored.candidates[0, :, 0], stored.weights[0, :, 0]


def ensure_rival(rival: Rival, passage: Passage, device: str | None = None) -> None:
    run, head = rival
    if passage.key not in run.column("key"):
        raise LinklensError(f"{run.title} did not score the passage {passage.id}, so its heads cannot be drawn on it.")
    ensure_stored(run, head, [passage], device)
