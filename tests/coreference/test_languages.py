"""Words, kinds, slices and baselines outside English, and a corpus's own slices."""

import json
from itertools import compress

import numpy as np
import pytest

import linklens
from helpers import HOSTILE
from linklens import LinklensError
from linklens.coreference.baselines import same_string
from linklens.coreference.own_slices import own_slices
from linklens.coreference.slices import SLICES, is_quoted, slice_members, word_positions
from linklens.corpora.load import load_corpus
from linklens.corpora.overlapping import overlapping_passages
from linklens.corpora.prepare import cut_long_document
from linklens.corpora.unlabelled import read_unlabelled
from linklens.files import pack, unpack
from linklens.reports.search import search_pattern
from linklens.store.runs import get_run

SENTENCES = ("花子 は 2011 年 に 古い 船 を 買っ た 。", "その 年 の 夏 、 太郎 が 船 を 見 て 、 彼女 を ほめ た 。")
JAPANESE = {
    "sentences": [sentence.split() for sentence in SENTENCES],
    "clusters": [[[0, 0], [23, 23]], [[5, 6], [18, 18]], [[16, 16]]],
}
FRENCH = "[Marie|m] a vendu [le bateau|b] à [Paul|p]. [Elle|m] [l'|b]aimait, mais [Paul|p] voulait [le navire|b]."
HEBREW = "[דנה|d] מכרה את [הסירה|b] אל [יוסי|y], כי [היא|d] לא אהבה את [הסירה|b]."


def written(tmp_path, content, name="corpus"):
    (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return tmp_path / name


def first(tmp_path, content, **options):
    return load_corpus(written(tmp_path, content), **options).passages[0]


def members(passage):
    return {
        name: list(compress(passage.strings, row)) for name, row in zip(SLICES, slice_members(passage), strict=True)
    }


def test_tokenised_japanese_counts_its_own_words(cli, tmp_path):
    passage = first(tmp_path, JAPANESE)
    assert passage.text.startswith("花子は2011年に古い船を買った。その")
    assert word_positions(passage).tolist() == [0, 5, 14, 16, 20]
    found = members(passage)
    assert (found["within-50"], found["unseen"], found["pronoun"]) == (["船", "彼女"], ["彼女"], ["彼女"])
    shown = cli("inspect", tmp_path / "corpus")
    assert (shown["language"], shown["passages"][0]["words"]) == ("ja", 28)


def test_raw_japanese_is_cut_and_tagged_however_long_it_is(tmp_path):
    document = first(tmp_path, "[花子|h]は[船|b]を買った。[彼女|h]は[船|b]が好きだ。[花子|h]は笑った。" * 1000)
    pieces = cut_long_document(document)
    assert len(document.words) == 19_000 and len(pieces) == 13
    assert sum(len(piece.words) for piece in pieces) == 19_000 and all(one.text.endswith("。") for one in pieces)
    found = members(pieces[3])
    assert [set(found[kind]) for kind in ("pronoun", "name", "nominal")] == [{"彼女"}, {"花子"}, {"船"}]


def test_french_with_no_tags_has_its_pronouns(tmp_path):
    found = members(first(tmp_path, FRENCH))
    assert (found["pronoun"], found["name"], found["nominal"]) == (["Elle", "l'"], [], [])
    assert found["unseen"] == ["Elle", "l'", "le navire"] and found["hard"] == ["Elle", "l'", "le navire"]


def test_the_tag_of_the_head_word_says_the_kind(tmp_path):
    words = [
        ("Anna", "PROPN", 5, "(e1"),
        ("die", "DET", 3, ""),
        ("Ärztin", "NOUN", 1, "e1)"),
        ("Wien", "PROPN", 5, ""),
        ("sah", "VERB", 0, ""),
        ("ihren", "DET", 7, "(e2(e1)"),
        ("Bruder", "NOUN", 5, "e2)"),
    ]
    rows = (
        f"{n}\t{word}\t_\t{tag}\t_\t_\t{head}\tdep\t_\t{f'Entity={entity}' if entity else '_'}\n"
        for n, (word, tag, head, entity) in enumerate(words, start=1)
    )
    passage = first(tmp_path, "# lang = de\n# sent_id = 1\n" + "".join(rows))
    assert [passage.kinds[one[:2]] for one in passage.mentions] == ["name", "pronoun", "nominal"]


def test_english_ignores_the_files_words_and_tags_and_keeps_its_key(tmp_path):
    row = {"sentences": [["Ada", "said", "she", "had", "left", "."]], "clusters": [[[0, 0], [2, 2]]]}
    plain = load_corpus(written(tmp_path, row))
    tagged = load_corpus(written(tmp_path, row | {"pos": ["NN"] * 6}))
    assert tagged.key == plain.key and members(tagged.passages[0])["pronoun"] == ["she"]


@pytest.mark.parametrize(
    "text", ["Er rief: „[Anna|a] kommt“, und [sie|a] kam.", "Er rief: »[Anna|a] kommt«, und [sie|a] kam."]
)
def test_german_quotation_marks(tmp_path, text):
    assert is_quoted(first(tmp_path, text, language="de")).tolist() == [True, False]


def test_a_hebrew_acronym_opens_no_quotation(tmp_path):
    assert is_quoted(first(tmp_path, 'צה"ל אמר כי [דנה|d] באה: "[היא|d] כאן".')).tolist() == [False, True]


def test_tokenised_french_is_joined_as_it_is_written(tmp_path):
    row = {"tokens": ["L'", "homme", "qu'", "elle", "n'", "aime", "pas", ",", "dit", "-il"], "clusters": [[[0, 1]]]}
    assert first(tmp_path, row).text == "L'homme qu'elle n'aime pas, dit-il"


def test_text_that_the_model_cannot_read_is_said_to_be(cli, tmp_path, hub_model):
    model = get_run("ff452145").model
    hub_model(model.name, model.revision)
    cli("heads", "--model", model.name, "--corpus", written(tmp_path, "[አበበ|a] [ከበደን|k] አየ [እሱ|a] [እሱን|k] ጠራ"))
    assert "cannot read much of this text: 100%" in cli.stderr


def test_the_language_comes_from_the_option_then_the_corpus_then_the_text(tmp_path):
    declared = JAPANESE | {"language": "zh-TW"}
    assert [first(tmp_path, *given).language.code for given in ([JAPANESE], [declared])] == ["ja", "zh"]
    assert first(tmp_path, declared, language="Korean").language.code == "ko"
    with pytest.raises(LinklensError, match="no language 'Elvish'"):
        first(tmp_path, JAPANESE, language="Elvish")
    with pytest.raises(LinklensError, match="samples is in English"):
        load_corpus("samples", language="fr")


def test_a_long_text_to_resolve_is_cut_whatever_language_it_names(tmp_path):
    [document] = read_unlabelled(str(written(tmp_path, {"text": "Marie dort bien. " * 2000, "language": "fr"})))
    assert len(overlapping_passages(document)) > 1


def test_a_document_in_another_language_is_named(tmp_path, stories):
    mixed = load_corpus(written(tmp_path, f"{stories.read_text()}\n# doc: conte\n{FRENCH * 4}"))
    assert mixed.language.is_english and "conte seems to be French" in mixed.warnings[0]


def test_same_string_takes_the_nearest_equal_mention_or_none(tmp_path):
    passage = first(tmp_path, "[ＡＢＣ|a] [the boat|b] [abc|a] [boat|b] [The  Boat|b] [ABC|a]")
    assert same_string(passage).tolist() == [-1, -1, 0, -1, 1, 2]


def test_outside_english_nothing_is_claimed_against_the_rules(cli, tiny, tmp_path):
    scan = ["--model", tiny(), "--corpus", written(tmp_path, "".join(f"# doc: {n}\n{FRENCH}\n" for n in range(12)))]
    found = cli("heads", *scan)
    assert (found["language"], found["ranking"]["baseline"]) == ("fr", "same-string")
    assert found["baselines"]["same-string"]["link_f1"] == pytest.approx(2 * 1 / (1 + 4))
    for command in ("heads", "profile", "combine"):
        printed = cli(command, *scan, as_json=False).replace("The rules baseline knows English only", "")
        assert "rules" not in printed.lower() and "French" in printed
    assert cli("heads", *scan, "--slice", "pronoun")["slice"]["anaphors"] == 24
    assert "no part-of-speech tags" in cli("heads", *scan, "--slice", "name", fails=True)
    as_english = cli("heads", *scan, "--language", "en")
    assert as_english["run"] != found["run"] and as_english["ranking"]["baseline"] == "rules"


def test_a_language_with_no_tags_and_no_list_offers_no_kinds(cli, tiny, tmp_path):
    scan = ["heads", "--model", tiny(), "--corpus", written(tmp_path, HEBREW)]
    assert "pronoun" not in cli(*scan)["slices"]
    assert "pronouns, names and nominals are not offered" in cli(*scan, "--slice", "pronoun", fails=True)


def test_a_run_that_took_french_for_english_says_so(cli, tiny, tmp_path):
    key = cli("heads", "--model", tiny(), "--corpus", written(tmp_path, FRENCH), "--language", "en")["run"]
    assert "seems to be French" not in cli.stderr
    header, arrays = unpack(path := get_run(key).folder / "scores.npz")
    del header["corpus"]["language"]
    path.write_bytes(pack(header, arrays))
    cli("heads", "--run", key)
    assert "seems to be French, but an earlier Linklens scored it as English" in cli.stderr


def test_a_shipped_run_gets_same_string_on_request_and_keeps_its_winners(cli):
    usual, asked = (cli("heads", "--run", "23471133", *more) for more in ([], ["--baseline", "same-string"]))
    assert not cli.stderr and asked["ranking"]["winners"] == usual["ranking"]["winners"]
    afresh = cli("baselines", "--corpus", "samples")["baselines"]["same-string"]
    assert asked["baselines"] == usual["baselines"] | {"same-string": pytest.approx(afresh)}


def test_labels_are_slices_through_cutting_export_and_memory(cli, tiny, tmp_path, cache):
    labelled = JAPANESE | {"mention_labels": {"type": ["person", [HOSTILE, HOSTILE], "person"]}}
    study = linklens.scan_heads(tiny(), [labelled])
    found = cli("heads", "--model", tiny(), "--corpus", written(tmp_path, labelled), "--slice", "type=person")
    links = cli("links", "--run", found["run"], "--head", "0.0")
    [right] = [link["correct"] for link in links if link["anaphor_text"] == "彼女"]
    [row] = [row for row in found["slice"]["heads"] if row["head"] == "L0 H0"]
    assert (found["slice"]["anaphors"], row["link_f1"]) == (1, right)
    assert "type=person" in cli("heads", "--run", found["run"], "--slice", "type=animal", fails=True)
    study.export(tmp_path / "run.zip")
    again = linklens.import_run(tmp_path / "run.zip").ranking(slice="type=person")
    assert np.array_equal(again.link_f1, [row["link_f1"] for row in found["slice"]["heads"]])
    pieces = cut_long_document(first(tmp_path, labelled), 20)
    assert [len(piece.labels) for piece in pieces] == [2, 3] and pieces[1].labels[pieces[1].mentions[2][:2]] == (
        "type=person",
    )


def test_a_label_with_too_many_values_is_named_and_left_out(tmp_path):
    row = {"tokens": ["a"] * 12, "clusters": [[[n, n] for n in range(12)]], "mention_labels": {"id": [list(range(12))]}}
    assert own_slices([first(tmp_path, row)]) == (
        [],
        ["These labels have too many values to give slices: id (11 values)."],
    )


@pytest.mark.parametrize(
    ("typed", "text", "found"),
    [
        ("東京大学", "は東京\n大学の", "東京\n大学"),
        ("東京 大学", "は東京大学の", "東京大学"),
        ("nhk", "はＮＨＫの", "ＮＨＫ"),
        ("２０１１年", "は2011年に", "2011年"),
        ("ｶﾞｲﾄﾞ", "はガイドの", "ガイド"),
        ('צה"ל', "של צה״ל.", "צה״ל"),
        ("الامام 2019", "في الإمام ٢٠١٩", "الإمام ٢٠١٩"),
        ("كتب", "هو كَتَبَ لها", "كَتَبَ"),
        ("שָׁלוֹם", "אמר שלום לה", "שלום"),
    ],
)
def test_search(typed, text, found):
    assert search_pattern(typed).search(text)[0] == found
