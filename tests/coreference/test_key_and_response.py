import itertools
import json

import numpy as np
import pytest

from linklens.coreference import metrics


def test_score_sums_over_documents_and_lines_up_formats(cli, tmp_path):
    key, response = tmp_path / "key.txt", tmp_path / "response.jsonl"
    key.write_text("# doc: one\n[Ada|a] ,  said [she|a] .\n# doc: two\n[Bo|b] [he|b] [him|b]")
    response.write_text(
        json.dumps({"doc_key": "one", "sentences": [["Ada", ",", "said", "she", "."]], "clusters": [[[0, 0], [3, 3]]]})
        + '\n{"doc_key": "three", "text": "x", "clusters": []}'
    )
    assert cli("score", key, response)["muc"] == pytest.approx({"precision": 1, "recall": 1 / 3, "f1": 0.5})
    assert "'two' is not in" in cli.stderr
    response.write_text('{"doc_key": "one", "text": "Other words", "clusters": []}')
    assert "different text" in cli("score", key, response, fails=True)


def conll(*documents, words=None):
    """Each is a name, a part and its labels."""
    lines = []
    for name, part, labels in documents:
        rows = zip(words or itertools.repeat("w"), labels.split(), strict=False)
        lines += [f"#begin document ({name}); part {part:03}"]
        lines += [f"{name}\t{part}\t{number}\t{word}\t{label}" for number, (word, label) in enumerate(rows)]
        lines += ["", "#end document"]
    return "\n".join(lines) + "\n"


def conllu(*rows):
    return "# newdoc id = d\n" + "".join(
        f"{number}\tw\t_\t_\t_\t_\t0\t_\t_\tEntity={label}\n" for number, label in rows
    )


@pytest.fixture
def score(cli, tmp_path):
    def scored(key, response):
        for name, content in (("key", key), ("response", response)):
            text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
            (tmp_path / name).write_text(text)
        return cli("score", tmp_path / "key", tmp_path / "response")

    return scored


LABELS = "(0) - (1|(0) 1) (1)"
RECORD = {"sentences": [["w"] * 5], "clusters": [[[0, 0], [2, 2]], [[2, 3], [4, 4]]]}


def test_a_responses_predicted_clusters_are_its_answer(score):
    both = [RECORD | {"predicted_clusters": [[[0, 0], [2, 2], [4, 4]]]}]
    assert score(both, both)["muc"] == pytest.approx({"precision": 0.5, "recall": 0.5, "f1": 0.5})


def test_words_pair_by_position_whatever_they_are(score, cli):
    key = conll(("d", 0, LABELS), words=["Ada", "(", "her", "cat", "it"])
    assert score(key, conll(("d", 0, LABELS), words="_" * 5))["conll_f1"] == 1
    assert "such as '_' for 'Ada'" in cli.stderr
    assert score(key, [RECORD])["conll_f1"] == 1
    assert score(key, conll(("d", 0, "(0) - (0)")))["muc"]["recall"] == 0.5
    assert "5 words in the key but 3" in cli.stderr


@pytest.mark.parametrize(
    "response",
    [
        conll(("d", 0, "(0) 7 (0)|(1 1) (1)")),
        conll(("d", 0, "(0)x _ (1_(0) np-1) *(1)*")),
        conll(("d", 0, "(0) - (1(0) 1) (1)")),
        "#begin document (d); part 000\n" + "\n".join(LABELS.split()) + "\n#end document",
        conll(("d", 0, LABELS)).removesuffix("#end document\n"),
        conll(("d", 0, LABELS)).replace("d\t0\t1\tw\t-", "-"),
    ],
    ids=["stray number", "other marks", "no bar", "labels alone", "no end", "a ragged line"],
)
def test_what_the_reference_scorer_accepts(score, response):
    assert score(conll(("d", 0, LABELS)), response)["conll_f1"] == 1


def test_parts_match_as_other_tools_name_them_and_only_the_keys_documents_count(score, cli):
    key = conll(("a/b", 0, LABELS), ("a/b", 1, "(0) (0) - - -"))
    second = RECORD | {"clusters": [[[0, 0], [1, 1]]]}
    assert score(key, [second | {"doc_key": "a/b_1"}, RECORD | {"doc_key": "a/b_0"}])["conll_f1"] == 1
    assert not cli.stderr
    assert score(key, [RECORD, second])["conll_f1"] == 1 and "paired in order" in cli.stderr
    assert score(key, key + conll(("extra", 0, LABELS)))["conll_f1"] == 1 and "left out" in cli.stderr


def test_zeros_and_gaps_count_by_their_nodes(score):
    def story(zero, last_part):
        rows = [(1, "(e1-p)"), (2, "(e2[1/2]-p)"), ("2.1", zero), (3, "(e2-p)"), (4, last_part[0]), (5, last_part[1])]
        return conllu(*rows)

    key = story("(e1-p)", ("(e2[2/2]-p)", ""))
    # The key has {1, zero} and {2+4, 3}; the response {1} and {2+4, zero, 3}.
    moved = score(key, story("(e2-p)", ("(e2[2/2]-p)", "")))
    assert (moved["muc"]["f1"], moved["b3"]["recall"], moved["b3"]["precision"]) == pytest.approx((0.5, 0.75, 2 / 3))
    assert score(key, story("(e1-p)", ("", "(e2[2/2]-p)")))["muc"]["f1"] == 0.5
    assert score(key, key)["conll_f1"] == 1


def test_a_large_document_is_paired_in_pieces_with_the_same_result(monkeypatch):
    generator = np.random.default_rng(0)
    key = np.arange(3000) // 3
    response = np.where(generator.random(3000) < 0.2, np.roll(key, 4), key)
    whole = metrics.cluster_counts(key, response)
    monkeypatch.setattr(metrics, "_DENSE_CELLS", 50)
    assert metrics.cluster_counts(key, response) == pytest.approx(whole)
