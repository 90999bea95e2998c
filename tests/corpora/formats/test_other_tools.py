"""Files as other coreference tools and corpora write them."""

import json

import pytest

from helpers import clusters
from linklens import LinklensError
from linklens.corpora.corpus_files import read_corpus_text

SENTENCES = [["Milo", "lost", "his", "kite", "."], ["It", "flew", "."]]
WORDS = [word for sentence in SENTENCES for word in sentence]
INCLUDED = [[[0, 0], [2, 2]], [[2, 3], [5, 5]]]
EXCLUDED = [[[first, last + 1] for first, last in cluster] for cluster in INCLUDED]
TEXT, CLUSTERS = "Milo lost his kite. It flew.", [["Milo", "his"], ["his kite", "It"]]
CHARACTERS = [[[0, 4], [10, 13]], [[10, 18], [20, 22]]]
PIECES = [["[CLS]", "Mi", "##lo", "lost", "his", "kit", "##e", ".", "[SEP]"], ["[CLS]", "It", "flew", ".", "[SEP]"]]
IN_PIECES = [[[1, 2], [4, 4]], [[4, 6], [10, 10]]]
MAPS = {"subtoken_map": [0, 0, 0, 1, 2, 3, 3, 4, 4, 5, 5, 6, 7, 7], "sentence_map": [0] * 9 + [1] * 5}
LAYOUTS = {
    "e2e-coref": {"doc_key": "d", "sentences": SENTENCES, "speakers": [], "predicted_clusters": INCLUDED},
    "word pieces": {"sentences": PIECES, "clusters": IN_PIECES, "tokens": WORDS} | MAPS,
    "word pieces from a data frame": {"sentences": PIECES, "clusters": IN_PIECES}
    | {name: [float(number) for number in numbers] for name, numbers in MAPS.items()},
    "fastcoref": {"doc_key": "d", "tokens": WORDS, "clusters": INCLUDED},
    "fastcoref's output": {"text": TEXT, "text_idx": 0, "clusters": CHARACTERS, "clusters_strings": CLUSTERS},
    "fastcoref's output on words": {"text": WORDS, "text_idx": 0, "clusters": EXCLUDED},
    "Maverick": {"tokens": WORDS, "clusters_token_offsets": INCLUDED, "clusters_char_offsets": None},
    "wl-coref": {"document_id": "d", "cased_words": WORDS, "sent_id": [0] * 5 + [1] * 3, "span_clusters": EXCLUDED},
    "wl-coref's input": {"document_id": "d", "part_id": 2, "cased_words": WORDS, "clusters": EXCLUDED},
    "PreCo": {"sentences": SENTENCES, "mention_clusters": [[[0, 0, 1], [0, 2, 3]], [[0, 2, 4], [1, 0, 1]]]},
}


def read(text):
    warnings = []
    (passage,) = read_corpus_text(text if isinstance(text, str) else json.dumps(text), "f", warnings)
    return passage, " ".join(warnings)


@pytest.mark.parametrize("tool", LAYOUTS)
def test_every_layout_gives_one_result_with_no_warning(tool):
    passage, warnings = read(LAYOUTS[tool])
    assert (passage.text, clusters(passage), passage.sentence_starts, warnings) == (TEXT, CLUSTERS, (0, 20), "")


@pytest.mark.parametrize(
    ("record", "assumed"),
    [
        ({"sentences": PIECES, "clusters": IN_PIECES}, "look like word pieces"),
        ({"tokens": WORDS, "text": TEXT, "clusters": INCLUDED}, "count tokens"),
        ({"tokens": WORDS, "text": TEXT, "clusters": CHARACTERS}, "count characters"),
        ({"tokens": WORDS, "clusters": INCLUDED, "predicted_clusters": []}, "the first is taken"),
    ],
)
def test_what_is_assumed_is_said(record, assumed):
    passage, warnings = read(record)
    assert clusters(passage) == CLUSTERS and assumed in warnings


def test_spans_that_look_miscounted_are_questioned_or_refused():
    assert "do yours exclude it" in read({"tokens": WORDS, "clusters": EXCLUDED})[1]
    short = [[[start, end - 1] for start, end in cluster] for cluster in CHARACTERS]
    assert "end inside a word" in read({"text": TEXT, "clusters": short})[1]
    for record, cause in [
        ({"cased_words": WORDS, "clusters": INCLUDED}, "the end is excluded"),
        ({"sentences": SENTENCES, "mention_clusters": [[[1, 2, 4]]]}, "outside its 3 words"),
        ({"sentences": SENTENCES, "mention_clusters": [[[2, 0, 1]]]}, "outside its 2 sentences"),
        ({"sentences": PIECES, "clusters": IN_PIECES, "subtoken_map": [0]}, "each of the 14 pieces"),
    ]:
        with pytest.raises(LinklensError, match=cause):
            read(record)


def conll(*rows):
    return (
        "#begin document (d); part 000\n" + "".join("\t".join(row.split()) + "\n" for row in rows) + "#end document\n"
    )


@pytest.mark.parametrize(
    ("rows", "text", "expected"),
    [
        (
            [
                "1 Léa Léa PROPN 2 (0)",
                "2 rit rire VERB 0 -",
                "3-4 du _ _ _ -",
                "3 de de ADP 5 -",
                "4 le le DET 5 (1",
                "5 chat chat NOUN 2 1)",
            ],
            "Léa rit du chat",
            [["Léa"], ["du chat"]],
        ),
        (["?1 Bo 2 (0)", "2 hid 0 -", "3 himself 2 (0)"], "Bo hid himself", [["Bo", "himself"]]),
        (
            ["7 0 0 The (4", "7 0 1 big 4", "7 0 2 dog 4)", "7 0 3 itself (4)"],
            "The big dog itself",
            [["The big dog", "itself"]],
        ),
        (["d 0 0 Bo (2", "d 0 1 himself 2)|(2", "d 0 2 too 2)"], "Bo himself too", [["Bo himself too", "himself"]]),
        (["d 0 0 %uh -", "d 0 1 Bo (0)", "d 0 2 /. -", "", "d 0 0 He (0)", "d 0 1 /? -"], "uh Bo. He?", [["Bo", "He"]]),
        (["d 0 0 Bo (bo)", "d 0 1 hid -", "d 0 2 himself (bo)"], "Bo hid himself", [["Bo", "himself"]]),
    ],
    ids=["word second", "heads third", "number inside", "opens first", "speech", "named"],
)
def test_conll_as_corpora_write_it(rows, text, expected):
    passage, warnings = read(conll(*rows))
    assert (passage.text, clusters(passage), warnings) == (text, expected, "")


def test_conll_with_no_word_numbers_or_no_words_says_so():
    passage, warnings = read(conll("Bo NNP x (0)", "saw VBD x -", "Al NNP x (1)"))
    assert passage.text == "Bo saw Al" and "column 1 is taken" in warnings
    assert "placeholders" in read(conll("d 0 0 [WORD] (0)", "d 0 1 [WORD] (0)"))[1]


@pytest.mark.parametrize(
    ("header", "labels", "warned"),
    [
        ("entity-GRP-identity", ["(person-1)", "(person-2-Old_Bo", "person-2-Old_Bo)", "(person-2)"], False),
        ("entity-GRP-infstat-MIN", ["(person-1-new-1)", "(person-2-new-2", "2)", "(person-2-giv-1)"], False),
        ("GRP-etype", ["(1-person)", "(2-person", "2)", "(2-person)"], False),
        (None, ["(person-1)", "(person-2", "person-2)", "(person-2)"], True),
        (None, ["(e1-person-1)", "(e2-person-2", "e2)", "(e2-person-1)"], False),
    ],
)
def test_conllu_fields_in_any_order(header, labels, warned):
    rows = zip(["Ann", "old", "Bo", "him"], labels, strict=True)
    body = "".join(f"{n}\t{word}\t_\t_\t_\t_\t0\t_\t_\tEntity={label}\n" for n, (word, label) in enumerate(rows, 1))
    passage, warnings = read(f"# global.Entity = {header}\n{body}" if header else body)
    assert clusters(passage) == [["Ann"], ["old Bo", "him"]] and bool(warnings) is warned


def test_conllu_that_names_no_entity_is_refused():
    with pytest.raises(LinklensError, match="neither eid nor GRP"):
        read("# global.Entity = etype-head\n1\tBo\t_\t_\t_\t_\t0\t_\t_\tEntity=(person-1)\n")
    with pytest.raises(LinklensError, match="CorefUD 0"):
        read("# sent_id = 1\n1\tBo\t_\t_\t_\t_\t0\t_\t_\tClusterId=c1|MentionSpan=1\n")
