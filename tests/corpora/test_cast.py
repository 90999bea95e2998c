import pytest

from linklens import LinklensError
from linklens.corpora.cast import Cast, read_cast

CAST = Cast((("Ida Penn", "Ida", "Miss Penn"), ("Mr. Penn", "Penn"), ("Zoë",)))


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "cast.txt").write_bytes(text.encode(encoding))
    return read_cast(tmp_path / "cast.txt")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "# Who is who\nIda Penn: Ida, Miss Penn\n\nMr. Penn = Penn\nZoë\n",
        'name,aliases\r\nIda Penn,"Ida, Miss Penn"\r\nMr. Penn,Penn\r\nZoë,\r\n',
        "Name;Alias 1;Alias 2\nIda Penn;Ida;Miss Penn\nMr. Penn;Penn;\nZoë;;",
        "Ida\u00a0Penn\tIda\tMiss Penn\nMr. Penn\tPenn\nZoë",
        "```\nIda Penn - Ida or Miss Penn\nMr. Penn a.k.a. Penn\nZoë\n```",
        'Cast of The Ferry\nage,aliases,name\n19,"Ida; Miss Penn",Ida Penn\n50,Penn,Mr. Penn\n19,,Zoë',
        "- Ida Penn: [Ida, Miss Penn]\n- Mr. Penn (Penn)\n- Zoë",
        '{"Ida Penn": ["Ida", "Miss Penn"], "Mr. Penn": "Penn", "Zoë": []}',
    ],
)
def test_a_cast_is_read_however_it_was_saved(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == CAST


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Ida: Miss Penn\nUna: Miss Penn", "line 2: 'Miss Penn' already stands for Ida"),
        ("Ida: she", "line 1: 'she' is a pronoun"),
        ("# nobody\n", "the cast is empty"),
        ('{"Ida": [1]}', "must be a list of names"),
        ('{"Ida":\n[', "line 2: this is not valid JSON"),
        ('["Ida"]', "is an object"),
        ("Ida:\n  - Miss Penn", "line 2: an indented line"),
        ("\n".join(f"N{number}" for number in range(5001)), "limited to 5,000"),
    ],
    ids=range(8),
)
def test_a_cast_that_is_unclear_is_refused(tmp_path, text, cause):
    with pytest.raises(LinklensError, match=cause):
        read(tmp_path, text)


def test_a_name_is_found_as_a_whole_and_not_after_another_title():
    text = "_Ida_ met Mr\nPenn, Mrs. Penn, Idaho and Ida Penn's Zoë."
    assert [text[start:end] for start, end in CAST.spans_in(text)] == ["Ida", "Mr\nPenn", "Ida Penn", "Zoë"]
    assert CAST.members(["MISS PENN", "Penn's", "Mrs. Penn", "Ida, who rowed", "Ida's boat"]).tolist() == [
        0,
        1,
        -1,
        0,
        -1,
    ]


def test_a_common_noun_is_not_the_name_that_is_spelled_like_it():
    cast = Cast((("Mr. Penn", "Father", "The miller"), ("Rose", "mother")))
    strings = ["father", "Father", "FATHER", "the miller", "rose", "mother", "Mother"]
    assert cast.members(strings).tolist() == [-1, 0, 0, 0, -1, 1, 1]
