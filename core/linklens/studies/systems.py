"""One head or a combination of heads, treated alike: as something that links a passage's mentions."""

from collections.abc import Sequence

from linklens.arrays import Floats, Ints
from linklens.coreference.combination import combined_links
from linklens.coreference.links import Head, PassageLinks
from linklens.corpora.passage import Passage
from linklens.errors import LinklensError
from linklens.store.runs import Run
from linklens.studies.combine import Combination
from linklens.studies.scan import compute_links, load_links

System = Head | Combination
Rival = tuple[Run, Head]  # a second head to draw on the same passage, and the run that it belongs to


def label_of(system: System) -> str:
    return system.title if isinstance(system, Combination) else system.label


def _fold(run: Run, combination: Combination, passage: Passage) -> int:
    return int(combination.fold_of[run.passage_index(passage.id)])


def heads_behind(run: Run, system: System, passage: Passage) -> list[Head]:
    """A combination links each passage with the heads that were chosen without its book."""
    return system.fold_heads[_fold(run, system, passage)] if isinstance(system, Combination) else [system]


def is_stored(run: Run, system: System, passage: Passage) -> bool:
    return run.link_store.load(passage.input_key, heads_behind(run, system, passage)) is not None


def is_approximate(run: Run, system: System, passages: Sequence[Passage]) -> bool:
    """`learned` reads the runners-up's weights, which shipped links keep only roughly."""
    if not (isinstance(system, Combination) and system.method == "learned"):
        return False
    return any(run.link_store.is_rounded(one.input_key, heads_behind(run, system, one)) for one in passages)


def ensure_stored(run: Run, system: System, passages: Sequence[Passage], device: str | None = None) -> None:
    compute_links(run, [passage for passage in passages if not is_stored(run, system, passage)], device)


def links_of(run: Run, system: System, passage: Passage) -> tuple[Ints, Floats]:
    """Each mention's antecedent, and the link's weight."""
    return links_from(run, system, passage, load_links(run, passage, heads_behind(run, system, passage)))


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
