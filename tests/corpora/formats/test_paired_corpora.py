from collections import Counter

import pytest

from helpers import clusters
from linklens import LinklensError
from linklens.corpora.load import load_corpus
from linklens.corpora.prepare import select
from linklens.corpora.prompt_pairs import load_pairs

GAP = "ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref\tURL\n"


def test_winobias_gains_the_other_occupation(tmp_path):
    (tmp_path / "female_occupations.txt").write_text("potter\n")
    (tmp_path / "male_occupations.txt").write_text("bell ringer\n")
    file = tmp_path / "anti_stereotyped_type2.txt.dev"
    file.write_text("7 The bell\xa0ringer thanked [the potter] and paid [him] for [his] jug.\n")
    (passage,) = load_corpus(file).passages
    assert clusters(passage) == [["The bell ringer"], ["the potter", "him", "his"]]
    assert passage.conditions == {"stereotype": "anti", "type": "2", "split": "dev", "gender": "male"}
    file.write_text(file.read_text() + "8 The potter [sang.\n")
    with pytest.raises(LinklensError, match="line 2: expected a number and a sentence"):
        load_corpus(file)


def test_winogender_takes_its_answer_from_the_sentid(tmp_path):
    rows = [f"potter.guest.{n}.female.txt\tThe potter told the guest that she was late.\n" for n in (0, 1)]
    (tmp_path / "all.tsv").write_text("sentid\tsentence\n" + "".join(rows))
    first, second = load_corpus(tmp_path / "all.tsv").passages
    assert clusters(first) == [["The potter", "she"], ["the guest"]]
    assert clusters(second) == [["The potter"], ["the guest", "she"]] and first.pair != second.pair


def test_gap_counts_what_a_backward_link_cannot_score(tmp_path):
    rows = [
        "a\tAda met Eve, and she left.\tshe\t17\tAda\t0\tFALSE\tEve\t8\tTRUE\tx",
        "b\tAda met Eve, and she left.\tshe\t17\tAda\t0\tFALSE\tEve\t8\tFALSE\tx",
        "c\tAs she left, Ada met Eve.\tshe\t3\tAda\t13\tTRUE\tEve\t21\tFALSE\tx",
        "d\tAda said she met Eve.\tshe\t9\tAda\t0\tTRUE\tEve\t17\tFALSE\tx",
    ]
    (tmp_path / "gap.tsv").write_text(GAP + "\n".join(rows))
    selection = select(load_corpus(tmp_path / "gap.tsv"))
    assert [clusters(one) for one in selection.passages] == [[["Ada"], ["Eve", "she"]], [["Ada", "she"], ["Eve"]]]
    assert "cannot score 2 of the 4 rows" in selection.notes[0] and "In 1 of the 2 rows" in selection.notes[1]
    (tmp_path / "gap.tsv").write_text(GAP + rows[0].replace("17", "16"))
    with pytest.raises(LinklensError, match="line 2: the text does not have 'she' at Pronoun-offset 16"):
        load_corpus(tmp_path / "gap.tsv")


def test_the_published_files(corpora):
    winobias, winogender, gap = (load_corpus(name).passages for name in ("winobias", "winogender", "gap"))
    assert (len(winobias), len(winogender), len(load_corpus("winobias-test").passages)) == (3168, 720, 1584)
    assert set(Counter(one.pair for one in winobias).values()) == {2}
    assert set(Counter(one.pair for one in winogender).values()) == {3}
    assert sum(len(set(one.entities.tolist())) < 2 for one in winobias) < 10
    reasons = Counter(one.unscorable for one in gap if one.id.startswith("validation"))
    assert reasons == {"": 312, "neither name is the answer": 62, "the answer comes after the pronoun": 80}
    assert all(
        one.prompt.endswith("she") and one.other_prompt == one.prompt[:-3] + "he" for one in load_pairs("winobias")
    )
