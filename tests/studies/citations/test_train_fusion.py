import json

from linklens.citations.features import GROUPS
from linklens.models import resolve
from linklens.studies.citations import train_fusion
from topics import TOPICS, topic


def test_trained_weights_name_their_encoder_and_reward_shared_words(cli, tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(train_fusion, "load_topics", lambda: (TOPICS[:3], []))
    monkeypatch.setattr(train_fusion, "DEFAULT_ENCODER", tiny("bert"))
    held_out = cli("train-fusion", "--output", tmp_path / "weights.json")
    trained = json.loads((tmp_path / "weights.json").read_text())
    assert held_out["whole"][0] > 0.8 and len(held_out) == len(GROUPS) + 2
    assert trained["encoder"] == vars(resolve(tiny("bert"))) and trained["held_out_mrr"] == held_out
    written = train_fusion.FusionWeights.model_validate(trained)
    assert [written.has_seen(topic("renamed", seed=seed)) for seed in (2, 3)] == [True, False]
    lexical = trained["weights"]["fusion-lexical"]
    assert sum(weight for name, weight in lexical.items() if name.startswith("words.")) > 0
    assert {name.partition(".")[0] for name in trained["weights"]["fusion"].keys() - lexical} == {"meaning", "clause"}
