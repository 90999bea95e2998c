"""Choosing the heads, and training the weights, with which `locate` runs the two rankers that read attention."""

from pathlib import Path

from linklens.citations.catalogue import DEFAULT_ENCODER, DEFAULT_READER, ranker_class
from linklens.citations.ranker import Parts
from linklens.corpora.public.scisumm import SETS, load_topics
from linklens.models import resolve
from linklens.store.schema import provenance
from linklens.studies.citation_heads.reading import PaperReader
from linklens.studies.citations.data import remembering
from linklens.studies.citations.shipped_weights import AttentionWeights, save_weights


def train_attention(output: Path) -> None:
    topics, _ = load_topics()
    scored = [topic for topic in topics if topic.set in SETS]
    encoder = resolve(DEFAULT_ENCODER)
    reader = PaperReader(resolve(DEFAULT_READER))
    reader.read_all(scored)
    parts = Parts(model=encoder, remember=remembering(), reader=reader.remembered)
    trained = {}
    for name in ("attention", "fusion-attention"):
        ranker = ranker_class(name)(parts)
        ranker.fit(topics if ranker.trains_on == "all" else scored, 0)
        trained[name] = ranker.trained
    weights = AttentionWeights(
        reader=reader.ref,
        encoder=encoder,
        topics=[topic.id for topic in topics],
        provenance=provenance("torch", "transformers", dtype=reader.model.dtype),
        heads={name: list(one.heads) for name, one in trained.items()},
        weights=dict(trained["fusion-attention"].weights),
    )
    save_weights(weights, output)
