"""brat, WebAnno, KNP, Stanza and GUM's typed CoNLL."""

import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import linklens
from linklens import LinklensError
from linklens.corpora.corpus_files import read_corpus_text
from linklens.corpora.load import load_corpus
from manuscripts import write_files

STORY = "Zoë 🙂 met her aunt.\nShe had a boat, and its sail was torn.\n"
CHAINS = "#T_CH=de.tudarmstadt.ukp.dkpro.core.api.coref.type.CoreferenceLink|referenceType|referenceRelation"
RELATIONS = "#T_SP=webanno.custom.Referent|entity|infstat\n#T_RL=webanno.custom.Coref|type|BT_webanno.custom.Referent"


def groups(passage):
    found = {}
    for mention, string in zip(passage.mentions, passage.strings, strict=True):
        found.setdefault(mention.entity, []).append(string)
    return sorted(found.values())


def labels(passage):
    return {passage.text[start:end]: list(own) for (start, end), own in passage.labels.items()}


def read(folder, files, name=None):
    corpus = load_corpus(write_files(folder, files) / (name or next(iter(files))))
    return corpus.passages[0], " ".join([*corpus.warnings, *corpus.notes])


def annotation(text=STORY, offset=len):
    marked = [
        ("PER", "Zoë"),
        ("PER", "her"),
        ("PER", "her aunt"),
        ("PER", "She"),
        ("VEH", "a boat"),
        ("VEH", "its sail"),
    ]
    lines = [
        f"T{n}\t{kind} {offset(text[: text.index(words)])} {offset(text[: text.index(words)] + words)}\t{words}"
        for n, (kind, words) in enumerate(marked, start=1)
    ]
    links = ["R1\tCoréférence Anaphor:T2 Antecedent:T1", "*\tCoref T3 T4", "R2\tPart-of Arg1:T6 Arg2:T5"]
    return "\n".join([*lines, *links, "A1\tGender T4 fem", "#1\tAnnotatorNotes T1\tSure?"]) + "\n"


BRAT_GROUPS = [["Zoë", "her"], ["a boat"], ["her aunt", "She"], ["its sail"]]


@pytest.mark.parametrize("name", ["s.ann", "s.txt", "."])
def test_brat_is_read_by_either_file_or_their_folder(tmp_path, name):
    passage, said = read(tmp_path, {"s.ann": annotation(), "s.txt": STORY}, name)
    assert (passage.text, groups(passage)) == (STORY, BRAT_GROUPS)
    assert labels(passage)["She"] == ["Gender=fem", "link=Coref", "type=PER"]
    assert said == "Only identity links between words count as coreference. Left out: “Part-of” links (1)."


@pytest.mark.parametrize("opening", ["", "\ufeff"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "offset", [len, lambda text: len(text.encode("utf-16-le")) // 2, lambda text: len(text.encode())]
)
def test_brats_offsets_however_they_were_counted(tmp_path, opening, line_end, offset):
    text = opening + STORY.replace("\n", line_end)
    assert groups(read(tmp_path, {"s.ann": annotation(text, offset), "s.txt": text})[0]) == BRAT_GROUPS


def test_brat_in_a_zip_and_without_its_text_or_with_another(tmp_path):
    with zipfile.ZipFile(tmp_path / "both.zip", "w") as archive:
        archive.writestr("data/s.ann", annotation())
        archive.writestr("data/s.txt", STORY)
    assert groups(load_corpus(tmp_path / "both.zip").passages[0]) == BRAT_GROUPS
    with pytest.raises(LinklensError, match=r"s\.txt, is not beside it"):
        read(tmp_path, {"s.ann": annotation()})
    with pytest.raises(LinklensError, match="Was the text changed"):
        read(tmp_path, {"s.ann": annotation(), "s.txt": f"A new title\n{STORY}"})


def test_brat_types_that_name_entities_and_a_span_broken_by_a_line(tmp_path):
    lines = "T1\tPROP_PER 0 3;4 7\tOld Tom\nT2\tOld_Tom-0 0 3;4 7\tOld Tom\nT3\tOld_Tom-0 13 15\the\n"
    passage, said = read(tmp_path, {"s.ann": lines, "s.txt": "Old\nTom said he left."})
    assert (groups(passage), passage.entity_names, said) == ([["Old\nTom", "he"]], {0: "Old Tom"}, "")


@pytest.mark.parametrize(
    ("links", "entities", "said"),
    [
        ("R1\tCoref Anaphora:T3 Antecedent:T1 Antecedent2:T2", 3, "links to split antecedents (1)"),
        ("R1\tCoref Arg1:T3 Arg2:T1\nR2\tCoref Arg1:T3 Arg2:T2", 1, "'They' is linked to two earlier mentions"),
        ("R1\tOther-anaphora Arg1:T3 Arg2:T1", 3, "“Other-anaphora” links (1)"),
        ("R1\t共参照 Arg1:T3 Arg2:T1", 2, ""),
    ],
)
def test_what_a_link_joins_is_said(tmp_path, links, entities, said):
    spans = "T1\tP 0 3\tAnn\nT2\tP 8 10\tBo\nT3\tP 12 16\tThey\n"
    passage, warned = read(tmp_path, {"s.ann": spans + links, "s.txt": "Ann met Bo. They left."})
    assert len(groups(passage)) == entities and said in warned and bool(said) == bool(warned)


def webanno(header, *rows):
    return f"#FORMAT=WebAnno TSV 3.3\n{header}\n\n\n#Text=…\n" + "".join(
        row.replace(" ", "\t") + "\t\n" for row in rows
    )


IN_CHAINS = webanno(
    CHAINS,
    "1-1 0-3 Zoë nam[1] coref->1-1",
    "1-2 4-6 🙂 _ _",
    "1-3 7-10 met _ _",
    "1-4 11-14 her pro[1]|*[2] *->1-2|bridging->2-1",
    "1-5 15-19 aunt *[2] bridging->2-1",
    "1-6 19-20 . _ _",
    "2-1 21-26 She's _ _",
    "2-1.1 21-24 She pro[2] *->2-2",
    r"2-2 27-28 \* _ _",
)
IN_RELATIONS = webanno(
    RELATIONS,
    "1-1 0-3 Zoë person new ana 1-3[2_0]",
    "1-2 4-7 met _ _ _ _",
    "1-3 8-11 her person[1]|person[2] new[1]|giv[2] coref|bridge:other 2-1[0_1]|2-3[0_1]",
    "1-4 12-16 aunt person[1] new[1] _ _",
    "1-5 17-18 . _ _ _ _",
    "2-1 19-22 She person giv _ _",
    "2-2 23-27 left _ _ _ _",
    "2-3 28-32 home place acc _ _",
)


def test_webanno_chains_with_stacked_links_and_a_part_of_a_word(tmp_path):
    passage, said = read(tmp_path, {"s.tsv": IN_CHAINS})
    assert passage.text == "Zoë 🙂 met her aunt. She's *"
    assert groups(passage) == [["She"], ["Zoë", "her"], ["her aunt"]] and "“bridging” links (1)" in said
    assert labels(passage)["her"] == ["link=coref", "type=pro"]


def test_a_link_of_an_unknown_kind_counts_only_in_a_layer_for_coreference(tmp_path):
    renamed = IN_CHAINS.replace("bridging", "Wiederaufnahme")
    passage, said = read(tmp_path, {"s.tsv": renamed})
    assert len(groups(passage)) == 2 and "“Wiederaufnahme” (1) are taken for identity" in said
    passage, said = read(tmp_path, {"s.tsv": renamed.replace("CoreferenceLink", "LexicalLink")})
    assert len(groups(passage)) == 3 and "Left out: “Wiederaufnahme” links (1)" in said


def test_webanno_relations(tmp_path):
    passage, said = read(tmp_path, {"s.tsv": IN_RELATIONS})
    assert passage.text == "Zoë met her aunt. She left home"
    assert groups(passage) == [["Zoë", "her"], ["her aunt", "She"], ["home"]] and "“bridge:other” links (1)" in said
    assert labels(passage)["She"] == ["infstat=giv", "link=coref", "type=person"]


def test_webannos_syntax_is_no_coreference(tmp_path):
    api = "de.tudarmstadt.ukp.dkpro.core.api"
    header = f"#T_SP={api}.lexmorph.type.pos.POS|PosValue\n#T_RL={api}.syntax.type.dependency.Dependency|DependencyType"
    table = webanno(f"{header}|BT_{api}.lexmorph.type.pos.POS", "1-1 0-3 Tom NNP _ _", "1-2 4-9 baker NN appos 1-1")
    passage, said = read(tmp_path, {"s.tsv": table})
    assert not passage.mentions and "none of its layers (POS, Dependency)" in said


def stanzas(*words):
    rows = (f"{n}\t{word}\t_\t_\t_\t_\t{n - 1}\t_\t_\t{misc}\n" for n, (word, misc) in enumerate(words, start=1))
    return "# text = …\n# sent_id = 0\n" + "".join(rows) + "\n"


STANZAS = stanzas(
    ("Tom", "start_char=0|end_char=3|coref_chains=unit-repr-id0"),
    ("fed", "start_char=4|end_char=7"),
    ("his", "start_char=8|end_char=11|coref_chains=unit-id0,start-repr-id1"),
    ("old", "start_char=12|end_char=15|coref_chains=middle-repr-id1"),
    ("cat", "start_char=16|end_char=19|coref_chains=end-repr-id1"),
    (".", "start_char=19|end_char=20"),
)
TYPED = "# begin document\n0\tTom\t(person-1-Tom_Ek)\n1\tfed\t_\n2\this\t(animal-2(person-1-Tom_Ek)\n3\told\t_\n"
TYPED += "4\tcat\tanimal-2)\n5\t.\t_\n# end document\n"


def test_stanzas_chains_and_typed_labels_score_as_the_same_clusters(tmp_path):
    write_files(tmp_path, {"a.conllu": STANZAS, "a.conll": TYPED, "two.conllu": STANZAS * 2})
    for name in ("a.conllu", "a.conll"):
        assert linklens.score("[Tom|t] fed [[his|t] old cat|c].", tmp_path / name)["conll_f1"] == 1
    assert labels(load_corpus(tmp_path / "a.conll").passages[0])["his old cat"] == ["type=animal"]
    two = load_corpus(tmp_path / "two.conllu").passages
    assert [(one.text, groups(one)) for one in two] == [("Tom fed his old cat.", [["Tom", "his"], ["his old cat"]])] * 2


def test_a_plain_label_among_typed_ones_is_not_passed_over(tmp_path):
    with pytest.raises(LinklensError, match=r"line 5: \(3\) is not like"):
        read(tmp_path, {"s.conll": TYPED.replace("old\t_", "old\t(3)")})


def test_types_alone_are_no_entities(tmp_path):
    with pytest.raises(LinklensError, match="no numbers that name entities"):
        read(tmp_path, {"s.conllu": stanzas(("Ann", "Entity=(person)"), ("Bo", "Entity=(person)"))})


def test_ontonotes_arabic_words_lose_their_analyses(tmp_path):
    rows = "d 0 0 قال#qAl#qAl#qAl+a VERB -\nd 0 1 الرئيس#r#Alr#Al+r NOUN (1)\n"
    assert read(tmp_path, {"s.conll": f"#begin document (d)\n{rows}#end document\n"})[0].text == "قال الرئيس"


def morpheme(word, tag="名詞 6 普通名詞 1"):
    return f"{word} {word} {word} {tag} * 0 * 0 NIL\n"


def knp(name):
    def rel(kind, target, place):
        return f'<rel type="{kind}" target="{target}" sid="{name}-1" id="{place}"/>'

    particle = morpheme("は", "助詞 9 副助詞 2")
    return (
        f"# S-ID:{name}-1\n* 1D\n+ 1D <NE:PERSON:花子>\n{morpheme('花子', '名詞 6 人名 5')}{particle}"
        f"* -1D\n+ -1D\n{morpheme('船')}{morpheme('長', '接尾辞 14 名詞性名詞接尾辞 2')}EOS\n"
        f"# S-ID:{name}-2\n* 1D\n+ 1D {rel('=', '花子', 0)}\n{morpheme('彼女')}{particle}"
        f"* -1D\n+ -1D {rel('=≒', '船長', 1)}\n{morpheme('漁師')}EOS\n"
        f"# S-ID:{name}-3\n* -1D\n+ -1D {rel('ガ', '花子', 0)}\n{morpheme('泳ぐ', '動詞 2 * 0')}EOS\n"
    )


def test_knp(tmp_path):
    corpus = load_corpus(write_files(tmp_path, {"s.knp": knp("a") + knp("b")}) / "s.knp")
    passage = corpus.passages[0]
    assert [one.id for one in corpus.passages] == ["a", "b"] and corpus.language.code == "ja"
    assert passage.text == "花子は船長彼女は漁師泳ぐ" and len(passage.words) == 8
    assert groups(passage) == [["漁師"], ["船長"], ["花子", "彼女"]]
    assert [passage.kinds[one[:2]] for one in passage.mentions] == ["name", "nominal", "pronoun", "nominal"]
    assert "zero pronouns (2)" in corpus.notes[0] and "inexact or unsure “=” links (2)" in corpus.notes[0]


def test_wikipedia_ja_has_its_counts(corpora):
    corpus = load_corpus("wikipedia-ja")
    assert (len(corpus.passages), corpus.warnings) == (300, ())
    assert sum(len(one.words) for one in corpus.passages) == 17_476
    assert sum(len(one.mentions) for one in corpus.passages) == 7_108


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('<?xml version="1.0"?><xmi:XMI xmlns:cas="x">', "UIMA's CAS XMI"),
        ('<?xml version="1.0"?>\n<markables xmlns="x">', "MMAX2"),
        ('<DOC DOCNO="a">\n<COREF ID="1" TYPE="IDENT">Tom</COREF>', "OntoNotes"),
        ('{M1:head="0" Tom} said {M1:head="0" he} left.', "SACR"),
        ('[[{"id": 1, "text": "Tom"}]]', "Stanza's JSON"),
        ('[{"data": {"text": "Tom"}, "annotations": [{"result": [{"from_name": "label"}]}]}]', "Label Studio"),
    ],
)
def test_a_format_that_is_not_read_is_refused_by_name(tmp_path, text, name):
    for given_as in ("corpus", "."):
        with pytest.raises(LinklensError, match=name):
            read(tmp_path, {"corpus": text}, given_as)


def test_a_file_with_no_mention_is_never_taken_in_silence(cli, tmp_path):
    write_files(tmp_path, {"a.conll": TYPED, "b.conllu": STANZAS.replace("coref_chains", "chains")})
    cli("score", tmp_path / "a.conll", tmp_path / "b.conllu")
    assert "b.conllu: no mention was found" in cli.stderr
    assert "b.conllu: no mention was found" in cli("inspect", tmp_path)["warnings"][0]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.sampled_from([IN_CHAINS, IN_RELATIONS, STANZAS, TYPED, knp("a")]),
    st.integers(0, 700),
    st.integers(0, 12),
    st.text("\t\n |[]()_*->.019\\", max_size=3),
)
def test_a_mangled_file_is_read_or_refused_but_never_crashes(text, at, removed, inserted):
    try:
        passages = read_corpus_text(text[:at] + inserted + text[at + removed :], "f", [])
    except LinklensError as error:
        assert str(error).startswith("f")
    else:
        assert all(0 <= one.start < one.end <= len(passage.text) for passage in passages for one in passage.mentions)


@pytest.mark.parametrize(
    ("outcome", "kinds"),
    [
        ("", "Coref CoRef co-reference COREF_2 IDENT SameAs same_entity refersTo PronominalAnaphora Кореференция ="),
        ("taken for identity", "Coreference_Object 直接照応 Anaphora-far"),
        ("Left out", "Indirect_anaphora indirekte_Anapher anáfora_asociativa Мостовая_анафора Anaphora-Contained"),
        ("Left out", "Nicht_koreferent keine_Koreferenz Не_кореферентны 非共指 Same_time SameSentence Link"),
    ],
)
def test_only_a_name_whose_every_word_is_known_joins_in_silence(tmp_path, outcome, kinds):
    for kind in kinds.split():
        links = f"T1\tP 0 3\tAnn\nT2\tP 9 12\tshe\nR1\t{kind} Arg1:T2 Arg2:T1"
        passage, said = read(tmp_path, {"s.ann": links, "s.txt": "Ann said she left."})
        assert len(groups(passage)) == 1 + (outcome == "Left out") and outcome in said, kind
        assert bool(said) == bool(outcome), kind


def test_a_projects_documents_keep_their_names_and_two_annotators_are_refused(tmp_path):
    stories = {"a": IN_CHAINS, "b": IN_RELATIONS}
    files = {f"curation/{name}.txt/CURATION_USER.tsv": text for name, text in stories.items()}
    files |= {f"annotation/b.txt/{user}.tsv": IN_RELATIONS for user in ("INITIAL_CAS", "first")}
    write_files(tmp_path, files)
    assert [one.id for one in load_corpus(tmp_path / "curation").passages] == ["a", "b"]
    assert linklens.score(tmp_path / "annotation", tmp_path / "curation")["conll_f1"] == 1
    write_files(tmp_path, {"annotation/b.txt/second.tsv": IN_RELATIONS})
    with pytest.raises(LinklensError, match=r"first\.tsv and second\.tsv are two annotators' copies"):
        load_corpus(tmp_path / "annotation")


def test_copies_of_a_text_are_named_with_the_results(tmp_path):
    said = read(tmp_path, {"a.tsv": IN_CHAINS, "b.tsv": IN_RELATIONS, "c.tsv": IN_CHAINS}, ".")[1]
    assert "c has the same text as a (1 such in all)" in said


@pytest.mark.parametrize(
    ("token", "words", "expected"),
    [
        ("dárselo", ["dar VERB _", "se _ Entity=(e1)", "lo _ Entity=(e2)"], [["Ana", "se"], ["lo"]]),
        ("ביתו", ["בית_ NOUN Entity=(e2", "_של_ ADP _", "_הוא PRON Entity=(e1)e2)"], [["Ana", "ו"], ["ביתו"]]),
    ],
)
def test_two_mentions_within_one_token_stay_apart(tmp_path, token, words, expected):
    rows = [("1", "Ana", "PROPN", "Entity=(e1)"), ("2-4", token, "_", "_")]
    rows += [(str(number), *word.split()) for number, word in enumerate(words, start=2)]
    text = "".join(f"{number}\t{form}\t_\t{tag}\t_\t_\t_\t_\t_\t{misc}\n" for number, form, tag, misc in rows)
    passage, said = read(tmp_path, {"s.conllu": text})
    assert (groups(passage), said) == (expected, "")


def test_words_that_stand_before_their_numbers_are_found(tmp_path):
    rows = "#begin document 1\nAnn\t0\t0\t_\t(0)\nsaid\t0\t1\t_\t_\nshe\t0\t2\t_\t(0)\n#end document\n"
    passage, said = read(tmp_path, {"s.conll": rows})
    assert groups(passage) == [["Ann", "she"]] and "column 1 is taken for the words" in said


def test_rucocos_json(tmp_path):
    record = '{"entities": [[[0, 3]], [[6, 10]], [[12, 15], [22, 24]]], "includes": [[], [], [0, 1]], "text": "%s"}'
    passage, said = read(tmp_path, {"s.json": record % "Аня и Боря: они ушли, их нет."})
    assert groups(passage) == [["Аня"], ["Боря"], ["они", "их"]] and "links to split antecedents (2)" in said


def test_scoring_other_text_says_where_it_differs(tmp_path):
    write_files(
        tmp_path, {"key.txt": "[Ann|a] paid 1,000 for [her|a] cat.", "own.txt": "[Ann|a] paid 1000 for [her|a] cat."}
    )
    with pytest.raises(LinklensError, match=r"'Annpaid1,000.*' against 'Annpaid1000"):
        linklens.score(tmp_path / "key.txt", tmp_path / "own.txt")
