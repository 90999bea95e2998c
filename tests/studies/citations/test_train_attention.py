import numpy as np

from linklens.citations.catalogue import ranker_class
from linklens.citations.ranker import Parts, Trained, target_mask
from linklens.citations.xts import reciprocal_ranks
from linklens.models import resolve
from linklens.studies.citation_heads.reading import PaperReader
from linklens.studies.citations import train_attention
from linklens.studies.citations.shipped_weights import AttentionWeights
from topics import TOPICS, topic


def test_the_written_weights_name_their_models_and_rank_a_new_paper(cli, tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(train_attention, "load_topics", lambda: (TOPICS, []))
    monkeypatch.setattr(train_attention, "DEFAULT_ENCODER", tiny("bert"))
    monkeypatch.setattr(train_attention, "DEFAULT_READER", tiny())
    cli("train-attention", "--output", tmp_path / "weights.json", as_json=False)
    written = AttentionWeights.model_validate_json((tmp_path / "weights.json").read_bytes())
    assert (written.reader, written.encoder) == (resolve(tiny()), resolve(tiny("bert")))
    assert written.topics == [one.id for one in TOPICS]

    reader = PaperReader(written.reader).attention
    sums = sum(reciprocal_ranks(reader(t.paper, t.queries), target_mask(t) > 0).sum(axis=-1) for t in TOPICS[:5])
    best_first = np.argsort(-sums, kind="stable").tolist()
    assert written.heads["fusion-attention"] == best_first
    assert written.heads["attention"] == best_first[: len(written.heads["attention"])] != []

    trained = Trained(written.weights, written.heads["fusion-attention"])
    ranker = ranker_class("fusion-attention")(Parts(model=written.encoder, reader=reader, trained=trained))
    new = topic("new", seed=99)
    assert reciprocal_ranks(ranker.score(new.paper, new.queries), target_mask(new) > 0).mean() > 0.8
