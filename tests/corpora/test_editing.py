from helpers import typed
from linklens.corpora.editing import carry_links, carry_mentions


def test_an_edit_keeps_labels_and_carries_links():
    old = typed("[Ada|a] met [Bo|b] and Cy. [She|a] waved.")
    new = "Today Ada met Eve and Cy. She waved."
    mentions = carry_mentions(old.text, old.mentions, new, [(6, 9), (14, 17), (22, 24)])
    assert mentions == [(6, 9, 0), (14, 17, 3), (26, 29, 0)]  # Cy, which the user left out, stays out
    assert carry_links(old.text, old.mentions, [-1, 0, 1], new, mentions) == [None, None, (2, -1)]
