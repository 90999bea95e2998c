"""The arrow view's data, and the view as a page of its own. The browser draws it: see assets/."""

import html
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from linklens.arrays import Floats, Ints
from linklens.coreference.anaphors import is_anaphor
from linklens.coreference.baselines import rules
from linklens.coreference.entities import entity_names
from linklens.coreference.head_scores import hidden_antecedents
from linklens.coreference.links import NO_LINK
from linklens.coreference.slices import SLICES, slice_members
from linklens.corpora.passage import Mention, Passage
from linklens.figures.bundling import ASSETS, bundle
from linklens.figures.head_map import head_map
from linklens.files import write_atomically
from linklens.head import Head
from linklens.store.attachments import Combination
from linklens.store.links import Detail, StoredLinks
from linklens.store.runs import Run
from linklens.studies.heads.systems import Rival, System, heads_behind, links_from, stored_links

SHOWN_CANDIDATES = 5
# In the order they are joined: a class must stand before the code that makes one.
_SCRIPTS = (
    "dom", "geometry", "layout", "prose", "editing", "inspector", "toolbar", "view_address", "keys", "saving",
    "print_sheet", "arrow_export", "head_links", "head_map", "head_address", "arrow_view",
)  # fmt: skip


def script() -> str:
    return bundle(*(ASSETS / f"{name}.js" for name in _SCRIPTS))


def style() -> str:
    return bundle(ASSETS / "head_map.css", ASSETS / "arrow_view.css")


def system(label: str, antecedents: Ints, weights: Floats, notes: Sequence[str] = ()) -> dict[str, Any]:
    return {"label": label, "links": antecedents.tolist(), "weights": _short(weights), "notes": list(notes)}


def _short(weights: Floats) -> list[float]:
    return [float(f"{weight:.3g}") for weight in weights.tolist()]


def _ranked(candidates: Ints, weights: Floats) -> list[tuple[int, float]]:
    """One mention's candidates with their weights, strongest first."""
    real = candidates != NO_LINK
    return list(zip(candidates[real].tolist(), _short(weights[real]), strict=True))


def head_system(head: Head, stored: StoredLinks, passage: Passage, label: str = "") -> dict[str, Any]:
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


def combination_system(run: Run, combination: Combination, passage: Passage) -> dict[str, Any]:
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
    passage: Passage, systems: Sequence[dict[str, Any]], source: str, *, scored: bool = True
) -> dict[str, Any]:
    """Unscored, every mention with a candidate shows its link, since nobody knows which are anaphors."""
    data = {
        "id": passage.id,
        "text": passage.text,
        "mentions": passage.mentions,
        "names": entity_names(passage),
        "systems": list(systems),
        "scored": scored,
        "source": source,
    }
    if not scored or not passage.mentions:
        return data
    members = slice_members(passage)
    slices = [[name, SLICES[name], np.flatnonzero(row).tolist()] for name, row in zip(SLICES, members, strict=True)]
    return data | {
        "anaphors": is_anaphor(passage).astype(int).tolist(),
        "rules": rules(passage).tolist(),
        "slices": slices,
    }


def head_name(run: Run, owner: Run, head: Head) -> str:
    """How a head of `owner` is called among the links of `run`."""
    return head.label if owner.key == run.key else f"{head.label} of {owner.model_title}"


def head_view_data(run: Run, passage: Passage, head: System, rival: Rival | None = None) -> dict[str, Any]:
    def of_head(owner: Run, one: Head) -> dict[str, Any]:
        return head_system(one, stored_links(owner, one, passage, runners_up=True), passage, head_name(run, owner, one))

    first = combination_system(run, head, passage) if isinstance(head, Combination) else of_head(run, head)
    source = run.caption + (f" | B: {rival[0].caption}" if rival and rival[0].key != run.key else "")
    return view_data(passage, [first, of_head(*rival)] if rival else [first], source) | {"map": head_map(run, passage)}


def pair_view_data(run: Run, passages: Sequence[Passage], names: Sequence[str], head: Head) -> dict[str, Any]:
    """Passages one above the other, each after its name. No link and no entity crosses from one to the next."""
    text = ""
    mentions: list[Mention] = []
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
        text += passage.text
    joined = Passage(" and ".join(one.id for one in passages), text, tuple(mentions), passages[0].book)
    drawn = system(head.label, np.concatenate(links), np.concatenate(weights)) | {"coarse": coarse}
    return view_data(joined, [drawn], run.caption) | {"brief": True}


def standalone_html(data: dict[str, Any]) -> str:
    title = html.escape(f"{data['id']}: {' against '.join(one['label'] for one in data['systems'])}")
    # With no "<" left in the data, no text can end its script element.
    payload = json.dumps(data).replace("<", "\\u003c")
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title><style>{style()}</style></head>
<body class="standalone"><h1>{title}</h1><div id="view"></div><footer>{html.escape(data["source"])}</footer>
<script type="application/json" id="data">{payload}</script>
<script type="module">{script()}
const data = JSON.parse(document.getElementById("data").textContent);
addEventListener("headchange", ({{ detail }}) => {{
  const labels = detail.map((system) => system.label).join(" against ");
  document.title = document.querySelector("h1").textContent = `${{data.id}}: ${{labels}}`;
}});
mount({{ parentElement: document.getElementById("view"), data }});
</script></body></html>
"""


class ArrowView:
    """Renders in a notebook, and saves as one HTML file that stays clickable offline."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.html = standalone_html(data)

    def save(self, path: str | Path) -> None:
        write_atomically(Path(path), self.html.encode())

    def _repr_html_(self) -> str:
        size = "width:100%;height:760px;border:0"
        return f'<iframe srcdoc="{html.escape(self.html)}" style="{size}" title="Arrow view"></iframe>'
