import pytest

from linklens.corpora.prompt_pairs import read_pairs
from linklens.errors import LinklensError

HEADER = "prompt,answer,other_prompt,other_answer"
TEXTS = ("Ida hurt", " herself", "Leo hurt", " himself")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",base,source\n0,a,b", "lacks prompt, answer, other_prompt, other_answer. It has 'base', 'source'"),
        ("\nPrompt;answer;other prompt;other_answer\na;b;c;d", "line 2: the header lacks other_prompt\\. It has"),
        ("prompt\na", "lacks answer, other_prompt, other_answer"),
        ("Some notes", "neither JSON Lines nor"),
        (f'{HEADER}\nIda hurt, " herself", Leo hurt, " himself"', "line 2: .* spaces after the commas"),
        (f'{HEADER}\n"Oh, Ida hurt", herself, "Oh, Leo hurt", himself', "5 columns.* spaces after the commas"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(text, message):
    with pytest.raises(LinklensError, match=message):
        read_pairs(text, "pairs.csv")


@pytest.mark.parametrize(
    "text",
    [
        "prompt, answer, other_prompt, other_answer\nIda hurt, herself, Leo hurt, himself",
        f"{HEADER}\nIda hurt,  herself, Leo hurt,  himself",
        "id; prompt; other_prompt; answer; other_answer\n1; Ida hurt; Leo hurt; herself; himself",
    ],
)
def test_spaces_after_commas_are_no_part_of_a_prompt(text, caplog):
    assert [pair.texts for pair in read_pairs(text, "pairs.csv")] == [TEXTS]
    assert "line 2: spaces follow the commas" in caplog.text


def test_other_spaces_are_kept(caplog):
    assert read_pairs(f"{HEADER}\n{','.join(TEXTS)}", "pairs.csv")[0].texts == TEXTS and not caplog.text
    assert read_pairs(f"{HEADER}\n A 1, a, A 2, b", "pairs.csv")[0].texts == (" A 1", " a", " A 2", " b")
    assert read_pairs(f"{HEADER}\n A 1, a,A 2, b", "pairs.csv")[0].prompt == " A 1"
    assert "only one of the prompts starts with a space" in caplog.text
