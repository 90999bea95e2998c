import pytest

from helpers import clusters, typed
from linklens import LinklensError
from linklens.corpora import decoding


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp932", "euc_jp"])
def test_japanese(encoding):
    passage = typed(decoding.decode("[花子|h]は[猫|c]を見た。[それ|c]は[彼女|h]のものだ。".encode(encoding), "f"))
    assert clusters(passage) == [["花子", "彼女"], ["猫", "それ"]]


@pytest.mark.parametrize(
    ("text", "encoding", "named"),
    [
        ("Анна встретила своего брата, и она была очень рада его видеть.", "cp1251", "Windows-1251"),
        ("The café’s roof is “flat”.", "cp1252", "Windows-1252"),
        ("Plain words. " * 30_000 + "The café closed.", "cp1252", "Windows-1252"),
        ("Plain words. " * 30_000 + "The café closed.", "utf-8", None),
        ("Plain words, 1 +AGE- ~{ 2 ~}.", "ascii", None),
        ("Анна", "utf-32", None),
    ],
    ids=lambda value: str(value)[:12],
)
def test_an_encoding_is_named_unless_it_is_unicode(text, encoding, named):
    warnings = []
    assert decoding.decode(text.encode(encoding), "f", warnings.append) == text
    assert [f"read as {named}" in warning for warning in warnings] == [True] * bool(named)


@pytest.mark.parametrize(
    ("data", "message"),
    [(bytes(range(256)), "binary"), (b"Words. " * 50 + b"\0", "binary"), ("a\nZoë é".encode()[:-1], "line 2")],
)
def test_what_is_not_whole_text_is_refused(data, message):
    with pytest.raises(LinklensError, match=message):
        decoding.decode(data, "f")
