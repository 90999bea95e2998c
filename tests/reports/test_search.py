import pytest

from linklens.reports.search import search_pattern

TEXT = "“I don’t think _she_, of all\npeople, is _very_ ill—not now,” said Bo. ``It 's late'' in book_two."
TEXT += " Mr. Darcy met Mrs . Long and Dr Brontë."


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("don't THINK", "don’t think"),
        ('"I don', "“I don"),
        ("think she, of all people", "think _she_, of all\npeople"),
        ("is _very_ ill--not", "is _very_ ill—not"),
        ('now," said', "now,” said"),
        ("\"It's late", " ``It 's late"),
        ("book_two", "book_two"),
        ("Mr Darcy", "Mr. Darcy"),
        ("mrs. long", "Mrs . Long"),
        ("Dr. Bronte", "Dr Brontë"),
        ("she of all", "she_, of all"),
        ("do not", None),
        ("(.*", None),
    ],
)
def test_words_are_found_as_a_keyboard_types_them(typed, found):
    match = search_pattern(typed).search(TEXT)
    assert (match and match[0]) == found


def test_nothing_to_look_for():
    assert search_pattern(" _ ") is None
