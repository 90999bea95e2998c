"""The arrow view's data, and the view as a page of its own. The browser draws it: see assets/."""

import html
import json
from collections.abc import Sequence

import numpy as np

from linklens.arrays import Floats, Ints
from linklens.coreference.head_scores import hidden_antecedents
from linklens.coreference.links import NO_LINK
from linklens.coreference.slices import counted_words, slice_title, workable_slices
from linklens.corpora.passage import Mention, Passage
from linklens.figures import bundling
from linklens.figures.bundling import ASSETS
from linklens.figures.head_map import head_map
from linklens.figures.view_data import Candidate, Slice, SystemData, ViewData
from linklens.head import Head
from linklens.reports.passage_facts import facts_of
from linklens.reports.public_names import public_name
from linklens.store.attachments import Combination
from linklens.store.links import Detail, StoredLinks
from linklens.store.runs import Run
from linklens.studies.heads.systems import Rival, System, heads_behind, links_from, stored_links

SHOWN_CANDIDATES = 5


def script() -> str:
    return bundling.script(ASSETS / "arrow_view.js")


def style() -> str:
    return bundling.style(ASSETS / "standalone.css", ASSETS / "head_map.css", ASSETS / "arrow_view.css")


def system(label: str, antecedents: Ints, weights: Floats, notes: Sequence[str] = ()) -> SystemData:
    return {
        "label": label,
        "links": antecedents.tolist(),
        "weights": _short(weights),
        "notes": list(notes),
        "coarse": False,
    }


def _short(weights: Floats) -> list[float]:
    return [float(f"{weight:.3g}") for weight in weights.tolist()]


def _ranked(candidates: Ints, weights: Floats) -> list[Candidate]:
    """One mention's candidates with their weights, strongest first."""
    real = candidates != NO_LINK
    return list(map(Candidate, candidates[real].tolist(), _short(weights[real])))


def head_system(head: Head, stored: StoredLinks, passage: Passage, label: str = "") -> SystemData:
    """`stored` holds just this head."""
    links = stored.links
    candidates = links.candidates[0, :, :SHOWN_CANDIDATES]
    weights = links.weights[0, :, :SHOWN_CANDIDATES]
    ranked = [_ranked(*of_mention) for of_mention in zip(candidates, weights, strict=True)]
    return system(label or head.label, candidates[:, 0], weights[:, 0]) | {
        "head": str(head),
        "candidates": ranked,
        "hidden": np.flatnonzero(hidden_antecedents(passage, links)[head.layer]).tolist(),
        "coarse": stored.detail == Detail.COARSE,
    }


def combination_system(run: Run, combination: Combination, passage: Passage) -> SystemData:
    heads = heads_behind(run, combination, passage)
    links = stored_links(run, combination, passage, runners_up=True).links
    antecedents, weights = links_from(run, combination, passage, links)
    notes = []
    for mention, antecedent in enumerate(antecedents):
        voters, places = np.nonzero((links.candidates[:, mention] == antecedent) & (antecedent != NO_LINK))
        groups = {"First choice of": voters[places == 0], "A runner-up for": voters[places > 0]}
        notes.append(
            " ".join(f"{said} {', '.join(heads[n].label for n in who)}." for said, who in groups.items() if len(who))
        )
    return system(combination.title, antecedents, weights, notes) | {"unaided": combination.is_unaided}


def view_data(
    passage: Passage, systems: Sequence[SystemData], source: str, *, scored: bool = True, own_slices: Sequence[str] = ()
) -> ViewData:
    """Unscored, every mention with a candidate shows its link, since nobody knows which are anaphors."""
    facts = facts_of(passage)
    data: ViewData = {
        "id": passage.id,
        "name": public_name(passage.id),
        "text": passage.text,
        "mentions": passage.mentions,
        "names": facts.names,
        "systems": list(systems),
        "scored": scored,
        "source": source,
    }
    if not passage.language.is_english:
        data |= {"language": passage.language.code, "wordStarts": counted_words(passage)}
    if not scored or not passage.mentions:
        return data
    slices = [
        Slice(name, slice_title(name, passage.language), np.flatnonzero(facts.members(name)).tolist())
        for name in (*workable_slices(passage.language), *own_slices)
    ]
    return data | {
        "anaphors": facts.anaphors.astype(int).tolist(),
        "rules": facts.rules.tolist(),
        "slices": slices,
    }


def head_name(run: Run, owner: Run, head: Head) -> str:
    """How a head of `owner` is called among the links of `run`."""
    return head.label if owner.key == run.key else f"{head.label} of {owner.model_title}"


def head_view_data(run: Run, passage: Passage, head: System, rival: Rival | None = None) -> ViewData:
    def of_head(owner: Run, one: Head) -> SystemData:
        return head_system(one, stored_links(owner, one, passage, runners_up=True), passage, head_name(run, owner, one))

    first = combination_system(run, head, passage) if isinstance(head, Combination) else of_head(run, head)
    source = run.caption + (f" | B: {rival[0].caption}" if rival and rival[0].key != run.key else "")
    data = view_data(
        passage, [first, of_head(*rival)] if rival else [first], source, own_slices=run.meta.corpus.own_slices
    )
    if packed := head_map(run, passage):
        data["map"] = packed
    return data


def pair_view_data(run: Run, passages: Sequence[Passage], names: Sequence[str], head: Head) -> ViewData:
    """Passages one above the other, each after its name. No link and no entity crosses from one to the next."""
    text = ""
    mentions: list[Mention] = []
    words: list[tuple[int, int]] = []
    links = []
    weights = []
    coarse = False
    for number, (passage, name) in enumerate(zip(passages, names, strict=True)):
        stored = stored_links(run, head, passage)
        chosen = stored.links.candidates[0, :, 0]
        coarse = coarse or stored.detail == Detail.COARSE
        links.append(np.where(chosen == NO_LINK, NO_LINK, chosen + len(mentions)))
        weights.append(stored.links.weights[0, :, 0])
        text += "\n\n" * bool(number) + f"{name}:  "
        unused = 1 + max((mention.entity for mention in mentions), default=-1)
        mentions += [Mention(len(text) + start, len(text) + end, unused + one) for start, end, one in passage.mentions]
        words += [(len(text) + start, len(text) + end) for start, end in passage.words]
        text += passage.text
    joined = Passage(
        " and ".join(public_name(one.id) for one in passages),
        text,
        tuple(mentions),
        passages[0].book,
        language=run.language,
        words=tuple(words),
    )
    drawn = system(head.label, np.concatenate(links), np.concatenate(weights)) | {"coarse": coarse}
    return view_data(joined, [drawn], run.caption) | {"brief": True}


def standalone_html(data: ViewData) -> str:
    data = data | {"id": data["name"]}
    systems = " against ".join(one["label"] for one in data["systems"])
    title = html.escape(f"{data['id']}: {systems}" if systems else data["id"])
    # With no "<" left in the data, no text can end its script element.
    payload = json.dumps(data).replace("<", "\\u003c")
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title><style>{style()}</style></head>
<body class="standalone"><h1>{title}</h1><div id="view"></div><footer>{html.escape(data["source"])}</footer>
<script type="application/json" id="data">{payload}</script>
<script type="module">{bundling.script(ASSETS / "standalone.js")}</script></body></html>
"""
