"""What the two frozen models say of a passage. Training and scoring keep it in `steps`, to go over it again."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from linklens.coreference.links import PassageLinks
from linklens.corpora.passage import Passage
from linklens.head import Head
from linklens.keys import digest
from linklens.store.links import Detail
from linklens.store.steps import Steps
from linklens.studies.models import store_of

if TYPE_CHECKING:
    from linklens.attention.model import Model
    from linklens.finder.encoder import Encoder, Words


def resolver_steps() -> Steps:
    return Steps("resolver")


def links_of_heads(model: "Model", passage: Passage, heads: Sequence[Head], steps: Steps | None = None) -> PassageLinks:
    """Those that are stored, or else from a pass that stops at the highest of them."""
    store = store_of(model)
    if stored := store.find(passage.input_key, heads, Detail.ROUNDED):
        return stored.links
    if steps is None:
        return model.scan_heads(passage, heads)
    key = digest(store.key, passage.input_key, list(heads))
    return PassageLinks(**steps.find_or_compute(key, lambda: vars(model.scan_heads(passage, heads))))


def words_of(encoder: "Encoder", text: str, steps: Steps | None = None) -> "Words":
    from linklens.finder.encoder import LAYERS, Words, word_spans

    if steps is None:
        return encoder.read(text)
    key = digest(encoder.ref.revision, LAYERS, text)
    return Words(word_spans(text), steps.find_or_compute(key, lambda: {"states": encoder.read(text).states})["states"])
