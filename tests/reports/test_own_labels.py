import json

from scorch.conll import parse_file

from helpers import partition, typed
from linklens.corpora.corpus_files import read_corpus_text
from linklens.reports.own_labels import OwnLabels
from linklens.reports.resolving import as_corpus
from linklens.studies.resolving.reading import ResolvedText
from linklens.studies.resolving.text import Resolved

BY_MODEL = typed("[Ada|1] met [Bo|2]. [She|1] liked [him|2] and [his|2] [dog|3]. [It|4] barked at Cy.")
RESOLVED = as_corpus(Resolved([ResolvedText(BY_MODEL, [0.5] * 7)], "Model-labelled by m"))
CORRECTED = typed("Once, [Ada|1] met [Bo|2]. [She|1] liked [him|2] and his [dog|3]. [It|3] barked at [Cy|4].")


def record(passage, resolved=RESOLVED):
    return json.loads(OwnLabels(passage, "Chapter 1", resolved).as_json_lines())


def test_each_group_has_its_name_and_its_maker_even_after_an_edit_of_the_text():
    saved = record(CORRECTED)
    assert list(zip(saved["entity_names"], saved["grouped_by"], strict=True)) == [
        ("Ada", "model, before the words were edited"),
        ("Bo", "model, then changed by the user"),
        ("dog", "user"),
        ("Cy", "ungrouped"),
    ]
    assert saved["doc_key"] == "Chapter 1"
    assert (
        saved["source"] == "Model-labelled by m; then corrected by the user; before or after that the words were edited"
    )


def test_an_edit_of_the_words_is_no_correction_and_the_model_has_not_seen_it():
    saved = record(typed("[Ada|1] met [Bo|2]. [He|1] liked [him|2] and [his|2] [dog|3]. [They|5] left."))
    assert saved["source"] == "Model-labelled by m; then the words were edited"
    assert "model" not in saved["grouped_by"]


def test_nobody_is_credited_with_the_others_groups():
    assert (set(record(BY_MODEL)["grouped_by"]), record(BY_MODEL)["source"]) == ({"model"}, "Model-labelled by m")
    assert "model" not in json.dumps(record(BY_MODEL, None)).lower()


def test_both_files_are_read_back_with_the_same_groups():
    labels = OwnLabels(CORRECTED, "Chapter 1", RESOLVED)
    assert partition(read_corpus_text(labels.as_json_lines(), "a.jsonl", [])[0]) == partition(CORRECTED)
    assert "# entity 0: Ada; grouped by: model, before the words were edited\n" in labels.as_conll()
    assert len(partition(read_corpus_text(labels.as_conll(), "a.conll", [])[0])) == 4
    ((_, entities),) = parse_file(labels.as_conll().splitlines())
    assert sorted(map(len, entities.values())) == [1, 2, 2, 2]


def test_moving_a_sentence_is_no_correction():
    saved = record(typed("[She|1] liked [him|2] and [his|2] [dog|3]. [It|4] barked at Cy. [Ada|1] met [Bo|2]."))
    assert saved["source"] == "Model-labelled by m; then the words were edited"
    assert set(saved["grouped_by"]) == {"model, before the words were edited"}
