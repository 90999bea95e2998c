import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import clusters, labelled_words, partition, typed
from linklens import LinklensError
from linklens.corpora.corpus_files import read_corpus_text
from linklens.corpora.formats import conll_writer, jsonl
from linklens.corpora.load import load_corpus
from linklens.corpora.prepare import select

TEXT = "Zoë met her aunt. She’s “tall”."


CLUSTERS = [["Zoë", "her"], ["her aunt", "She"]]


SENTENCES = [["Zoë", "met", "her", "aunt", "."], ["She", "’s", "“", "tall", "”", "."]]


LABELS = [["(0)", "-", "(1|(0)", "1)", "-"], ["(1)", "-", "-", "-", "-", "-"]]


def as_conll(columns):
    blocks = [
        "\n".join(columns.format(n=n, word=w, label=x) for n, (w, x) in enumerate(zip(*pair, strict=True)))
        for pair in zip(SENTENCES, LABELS, strict=True)
    ]
    return "#begin document (d); part 000\n" + "\n\n".join(blocks) + "\n\n#end document\n"


def as_conllu(*rows):
    return (
        "# newdoc id = d\n"
        + "".join(f"{row[0]}\t{row[1]}\t_\t_\t_\t_\t0\t_\t_\t{row[2]}\n" if row else "\n" for row in rows)
        + "\n"
    )


WORD_RECORD = {"doc_key": "d", "sentences": SENTENCES, "clusters": [[[0, 0], [2, 2]], [[2, 3], [5, 5]]]}


TEXT_RECORD = {"doc_id": "d", "text": TEXT, "clusters": [[[0, 3], [8, 11]], [[8, 16], [18, 21]]]}


FILES = {
    "words": json.dumps(WORD_RECORD, ensure_ascii=False) + "\n",
    "characters": json.dumps(TEXT_RECORD, ensure_ascii=False),
    "array": json.dumps([WORD_RECORD], indent=2),
    "conll": as_conll("d\t0\t{n}\t{word}\t_\t_\t{label}"),
    "conll, spaces": as_conll("d   0  {n}  {word}  NN  (NP*  -  -  -  Speaker#1  *  (ARG0*)  {label}"),
    "conll, empty last column": as_conll("d\t0\t{n}\t{word}\t_\t{label}").replace("\t-", "\t"),
    "conll, two columns": as_conll("{word} {label}"),
    "conll, three columns": as_conll("{n}\t{word}\t{label}"),
    "conllu": as_conllu(
        (1, "Zoë", "Entity=(e1-person-1)"), (2, "met", "_"), (3, "her", "Entity=(e2-person-2(e1-person-1)"),
        (4, "aunt", "Entity=e2)|SpaceAfter=No"), (5, ".", "_"), None,
        ("1-2", "She’s", "_"), (1, "She", "Entity=(e2-person-1)"), (2, "’s", "_"), (3, "“", "SpaceAfter=No"),
        (4, "tall", "SpaceAfter=No"), (5, "”", "SpaceAfter=No"), (6, ".", "_"),
    ),
    "brackets": "# doc: d\n[Zoë|z] met [[her|Z] aunt|a]. [She|a]’s “tall”.\n",
}  # fmt: skip


SAVED_AS = {
    "clean": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16, no mark": lambda text: text.encode("utf-16-le"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: f"\n \n{text}\n\n\n".encode(),
}


@pytest.mark.parametrize("form", FILES)
def test_every_format_in_every_encoding_gives_one_result(form, tmp_path):
    for saved, encode in SAVED_AS.items():
        if saved == "utf-16, no mark" and form in ("words", "characters"):
            continue  # see the next test
        (tmp_path / "CORPUS.XYZ").write_bytes(encode(FILES[form]))
        corpus = load_corpus(tmp_path / "CORPUS.XYZ")
        assert [(p.id, p.text, clusters(p)) for p in corpus.passages] == [("d", TEXT, CLUSTERS)], saved
        is_guessed = saved == "windows" and not FILES[form].isascii()
        assert ["read as Windows-125" in warning for warning in corpus.warnings] == [True] * is_guessed, saved


def test_unmarked_utf16_with_too_few_letters_to_tell_its_byte_order_is_refused_with_a_way_out(tmp_path):
    (tmp_path / "corpus").write_bytes(FILES["words"].encode("utf-16-le"))
    with pytest.raises(LinklensError, match="save it as UTF-8"):
        load_corpus(tmp_path / "corpus")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FILES["words"] + FILES["words"][:60], "line 2: .* cut short"),
        (FILES["array"][:-2], "array never closes"),
        ('\n{"text": "abc", "clusters": [[[1, 9]]]}', r"line 2: the span \[1, 9\] .* outside"),
        ('{"sentences": [["a"]], "clusters": [[[0, 1]]]}', r"line 1: the span \[0, 1\] .* outside"),
        ('{"text": "abc", "clusters": [[[true, 2]]]}', "not a pair of whole numbers"),
        ('{"text": "abc"}', 'needs "clusters"'),
        ('{"text": ' + "[" * 100_000, "nests too deeply"),
        (FILES["conll"].replace("\t1)", "\t-"), "line 4: .* never closed"),
        (FILES["conll"].replace("(1|", ""), "line 5: .* never opened"),
        (FILES["conll"].removesuffix("#end document\n"), "no '#end document'"),
        (FILES["conllu"][:-12], "line 14: .* 10 columns"),
        (FILES["conllu"].replace("Entity=e2)|", ""), "line 4: .* never closed"),
        ("[Ada|a] met\n[Bo|b and left.", "line 2: a bracket opens"),
        ("[Ada|a] met [Bo].", "line 1: a mention lacks"),
        ("[" * 200 + "a|a]", "limit of 100"),
        ("Only prose.", "not JSON Lines"),
        ("", "empty"),
    ],
    ids=lambda value: value[:24],
)
def test_errors_name_the_file_the_place_and_the_cause(text, message, cli, tmp_path):
    (tmp_path / "bad.txt").write_text(text)
    assert re.search(f"bad.txt.*{message}", cli("inspect", tmp_path / "bad.txt", fails=True))


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(300_000_000)
    with pytest.raises(LinklensError, match="over the limit of 200 MB"):
        load_corpus(tmp_path / "huge")


def test_a_repeated_span_stays_in_the_first_entity():
    warnings = []
    (passage,) = read_corpus_text('{"text": "a b c", "clusters": [[[4, 5], [2, 3]], [[0, 1], [2, 3]]]}', "f", warnings)
    assert clusters(passage) == [["a"], ["b", "c"]]
    assert "'b', at characters 2 to 3, is given to two entities" in warnings[0]


def test_parts_are_passages_of_one_book_and_a_readme_is_left_out(tmp_path):
    (tmp_path / "a.conll").write_text(FILES["conll"] + FILES["conll"].replace("part 000", "part 001"))
    (tmp_path / "README").write_text("About this corpus.")
    corpus = load_corpus(tmp_path)
    assert [(passage.id, passage.book) for passage in corpus.passages] == [("d", "d"), ("d_part1", "d")]
    assert "README" in corpus.warnings[0]


def test_empty_nodes_and_discontinuous_mentions_say_what_is_left_out():
    text = as_conllu(
        (1, "Men", "Entity=(e1[1/2]-p)"),
        ("1.1", "_", "Entity=(e1-p)"),
        (2, "came", "_"),
        (3, "who", "Entity=(e1[2/2]-p"),
        (4, "sang", "Entity=e1[2/2])"),
        (5, "they", "Entity=(e1-p"),
        ("5.1", "_", "Entity=e1)"),
    )
    warnings = []
    (passage,) = read_corpus_text(text, "f", warnings)
    assert (passage.text, clusters(passage)) == ("Men came who sang they", [["Men", "they"]])
    assert "line 2: a discontinuous mention of 'e1' keeps only" in warnings[0]
    assert re.search("line 3: .*empty node", warnings[1])


@given(labelled_words())
def test_json_and_conll_round_trips(example):
    words, spans = example
    passage = typed(json.dumps({"doc_key": "d", "sentences": [words], "clusters": spans}))
    assert ["".join(string.split()) for string in passage.strings] == [
        "".join(words[a : b + 1]) for a, b in sorted(s for c in spans for s in c)
    ]
    assert partition(typed(jsonl.write([passage]))) == partition(passage)
    squeezed = [
        sorted(sorted("".join(s.split()) for s in c) for c in clusters(p))
        for p in (passage, typed(conll_writer.write([passage])))
    ]
    assert squeezed[0] == squeezed[1]


@given(labelled_words())
def test_conllu_agrees_with_udapi(example):
    from udapi.core.document import Document

    words, spans = example
    plain = "".join(f"{n}\t{word}\t_\t_\t_\t_\t0\troot\t_\t_\n" for n, word in enumerate(words, start=1))
    document = Document()
    document.from_conllu_string(f"# newdoc id = d\n# sent_id = 1\n# text = {' '.join(words)}\n{plain}\n")
    nodes = list(document.nodes)
    for cluster in spans:
        entity = document.create_coref_entity(etype="person")
        for first, last in cluster:
            entity.create_mention(words=nodes[first : last + 1])
    expected = sorted(sorted(" ".join(words[a : b + 1]) for a, b in cluster) for cluster in spans)
    assert sorted(map(sorted, clusters(typed(document.to_conllu_string())))) == expected


@given(st.lists(st.tuples(st.text("ab[]|\\é🙂", min_size=1, max_size=5), st.sampled_from(["", "x", "y"])), min_size=1))
def test_brackets_round_trip(pieces):
    pieces = [("a", "x"), *pieces]
    escaped = [(re.sub(r"([\[\]|\\])", r"\\\1", word), entity) for word, entity in pieces]
    passage = typed(" ".join(f"[{word}|{entity}]" if entity else word for word, entity in escaped))
    assert passage.text == " ".join(word for word, _ in pieces)
    assert clusters(passage) == [c for c in ([w for w, e in pieces if e == name] for name in "xy") if c]


@given(
    st.sampled_from(list(FILES.values())),
    st.integers(0, 700),
    st.integers(0, 40),
    st.text('[]{}()|",\t\n019e-', max_size=3),
)
def test_a_mangled_file_is_read_or_refused_but_never_crashes(text, at, removed, inserted):
    try:
        passages = read_corpus_text(text[:at] + inserted + text[at + removed :], "f", [])
    except LinklensError as error:
        assert str(error).startswith("f")
    else:
        assert all(0 <= m.start < m.end <= len(p.text) for p in passages for m in p.mentions)


def test_the_samples_are_what_the_docs_say():
    corpus = load_corpus("samples")
    assert corpus.labels == "model-labelled" and not corpus.warnings
    assert [800 <= len(passage.text.split()) <= 1500 for passage in select(corpus).passages] == [True] * 3
