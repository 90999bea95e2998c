"""Individual links, as rows and as clusters."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from linklens.coreference.anaphors import is_right, true_antecedents
from linklens.coreference.links import NO_LINK
from linklens.coreference.metrics import closure
from linklens.corpora.formats import conll_writer
from linklens.corpora.passage import Passage
from linklens.errors import log
from linklens.head import Head
from linklens.reports.table import Table
from linklens.store.runs import Run
from linklens.studies.heads.linking import load_links
from linklens.studies.heads.systems import System, is_approximate, is_coarse, label_of, linking_mentions, links_of


def link_records(run: Run, passages: Sequence[Passage], head: System) -> Iterator[dict[str, Any]]:
    """One for each link that counts. Spans count from the start of the document as read, also where it was cut."""
    places = {listed.id: (listed.document, listed.start) for listed in run.meta.passages}
    for passage in passages:
        links, weights = links_of(run, head, passage)
        coarse = is_coarse(run, head, passage)
        document, offset = places[passage.id]
        spans = (passage.spans + offset).tolist()
        right = is_right(passage, links)
        for mention in np.flatnonzero(linking_mentions(head, passage) & (links != NO_LINK)):
            yield {
                "passage": document,
                "anaphor": spans[mention],
                "antecedent": spans[links[mention]],
                "weight": float(weights[mention]),
                "coarse": coarse,
                "correct": bool(right[mention]),
                "anaphor_text": passage.strings[mention],
                "antecedent_text": passage.strings[links[mention]],
            }


def link_table(run: Run, passages: Sequence[Passage], head: System) -> Table:
    rows = [
        {
            "passage": link["passage"],
            **{
                name: value
                for end in ("anaphor", "antecedent")
                for name, value in (
                    (end, link[f"{end}_text"]),
                    (f"{end}_start", link[end][0]),
                    (f"{end}_end", link[end][1]),
                )
            },
            "weight": link["weight"],
            "correct": link["correct"],
        }
        for link in link_records(run, passages, head)
    ]
    return Table(rows, ". ".join(filter(None, [_source(run, passages, head), coarse_note(run, passages, head)])))


def candidate_table(run: Run, passages: Sequence[Passage], head: Head) -> Table:
    """A row for each anaphor and each of its kept candidates. Spans are as in `link_records`."""
    rows: list[dict[str, Any]] = []
    for passage in passages:
        listed = run.meta.passages[run.passage_index(passage.id)]
        links = load_links(run, passage, [head])
        antecedents = true_antecedents(passage)
        entities = passage.entities.tolist()
        for mention, place in np.argwhere(
            (links.candidates[0] != NO_LINK) & (antecedents != NO_LINK)[:, None]
        ).tolist():
            candidate = int(links.candidates[0, mention, place])
            rows.append(
                {"passage": listed.document}
                | _located("anaphor", passage, mention, listed.start)
                | {"rank": place + 1}
                | _located("candidate", passage, candidate, listed.start)
                | {
                    "weight": float(links.weights[0, mention, place]),
                    "correct": entities[candidate] == entities[mention],
                }
                | _located("true_antecedent", passage, antecedents[mention], listed.start)
            )
    return Table(rows, f"{head.label}; {run.caption}")


def _located(name: str, passage: Passage, mention: int, offset: int) -> dict[str, Any]:
    start, end, _ = passage.mentions[mention]
    return {name: passage.strings[mention], f"{name}_start": offset + start, f"{name}_end": offset + end}


def coarse_note(run: Run, passages: Sequence[Passage], head: System) -> str:
    """Empty where no weight is coarse."""
    coarse = sum(is_coarse(run, head, passage) for passage in passages)
    where = "" if coarse == len(passages) else f" on {coarse} of these {len(passages)} passages"
    return f"The links are exact, but their weights{where} are coarse: within 19% of the true ones." if coarse else ""


def warn_if_coarse(run: Run, passages: Sequence[Passage], head: System) -> None:
    if note := coarse_note(run, passages, head):
        log.warning(f"{note} `linklens runs fill {run.key}` runs the model for exact weights and runners-up.")


def clusters_as_conll(run: Run, passages: Sequence[Passage], head: System | None) -> str:
    """A head's response or, with no head, the key. The reference scorer skips the comment before the first document."""
    if head is not None:
        passages = [_as_linked(run, passage, head) for passage in passages]
    return f"# {' '.join(_source(run, passages, head).split())}\n{conll_writer.write(passages)}"


def _as_linked(run: Run, passage: Passage, head: System) -> Passage:
    links = np.where(linking_mentions(head, passage), links_of(run, head, passage)[0][None], NO_LINK)
    relabelled = zip(passage.mentions, closure(links)[0].tolist(), strict=True)
    return replace(
        passage, mentions=tuple(mention._replace(entity=entity) for mention, entity in relabelled), entity_names={}
    )


def _source(run: Run, passages: Sequence[Passage], head: System | None) -> str:
    said = label_of(head) if head else "Key"
    if len(passages) != len(run.ids):
        said += f", on only {len(passages)} of the passages"
    if head and is_approximate(run, head, passages):
        said += ", from rounded weights, so a few links may differ from those scored"
    return f"{said}; {run.caption}"
