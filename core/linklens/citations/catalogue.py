"""Every ranker by name. Nothing here imports one, so that the pages can list them without torch or Keras."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from linklens.errors import require_choice
from linklens.models import short_name

if TYPE_CHECKING:
    from linklens.citations.ranker import Ranker


class Entry(NamedTuple):
    location: str  # module.Class within this package
    description: str
    model: str | None = None  # the hub id of the model that it needs
    method: int = 1  # raise it when the ranker would score differently, so that stored results are not reused
    fallback: str | None = None  # the ranker that `locate` turns to if the model cannot be loaded
    reads_attention: bool = False  # of a language model, DEFAULT_READER unless another is asked for


CHANCE = "random"
DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_READER = "HuggingFaceTB/SmolLM2-360M-Instruct"
RANKERS = {
    "fusion": Entry(
        "fusion.Fusion",
        "Linklens's: a learned mix of word overlap, meaning, place and wording",
        DEFAULT_ENCODER,
        fallback="fusion-lexical",
    ),
    "fusion-lexical": Entry("fusion.LexicalFusion", "fusion without the sentence encoder"),
    "embedding": Entry("fusion.Embedding", "Cosine under a sentence encoder", DEFAULT_ENCODER),
    "rsvm-pair": Entry("svm.PairSvm", "Ranking SVM on features of the citance and the sentence together"),
    "bm25": Entry("lexical.Bm25", "Word matching, as in a search engine"),
    "tfidf": Entry("lexical.Tfidf", "Nomoto's: TF-IDF cosine"),
    "rsvm": Entry("svm.PaperSvm", "Nomoto's: Ranking SVM on the difference of TF-IDF vectors"),
    "nn0": Entry("networks.Nn0", "Nomoto's: one linear layer"),
    "nn1": Entry("networks.Nn1", "Nomoto's: two layers"),
    "nn2": Entry("networks.Nn2", "Nomoto's: six layers"),
    "position": Entry("ranker.Position", "The cited paper's own order"),
    "attention": Entry("citation_heads.Attention", "A language model's best attention heads", reads_attention=True),
    "fusion-attention": Entry(
        "citation_heads.FusionAttention",
        "fusion, with those heads among its cues",
        DEFAULT_ENCODER,
        method=2,
        reads_attention=True,
    ),
    CHANCE: Entry("ranker.Ranker", "A random order, by its exact expectation"),
}
THE_PAPERS_MODELS = ("rsvm", "nn0", "nn1", "nn2")


def full_name(ranker: str) -> str:
    """What people read. Addresses, flags, JSON and CSV hold the id, which leaves the usual model out."""
    if ranker == CHANCE:
        return f"{CHANCE} (chance)"
    reads_attention = ranker in RANKERS and RANKERS[ranker].reads_attention
    return f"{ranker} ({short_name(DEFAULT_READER)})" if reads_attention else ranker


def ranker_class(name: str) -> "type[Ranker]":
    require_choice(name, RANKERS, "There is no ranker")
    module, _, attribute = RANKERS[name].location.rpartition(".")
    return getattr(import_module(f"linklens.citations.{module}"), attribute)
