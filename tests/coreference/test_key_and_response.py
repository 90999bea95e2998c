import json

import pytest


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
