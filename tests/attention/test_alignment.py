from hypothesis import given
from hypothesis import strategies as st

import tiny_models
from linklens.attention.alignment import Aligner
from linklens.corpora.passage import make_passage


@given(st.text("ab é猫🙂\n,<s>/", min_size=1, max_size=40), st.data())
def test_a_mention_gets_exactly_the_tokens_that_overlap_it(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    tokenizer = tiny_models.tokenizer()
    encoded = Aligner.of(tokenizer, causal=True).encode(
        make_passage("p", text, {0: [(start, end)]}, where="", warnings=[])
    )
    offsets = tokenizer(text, add_special_tokens=False, split_special_tokens=True, return_offsets_mapping=True)[
        "offset_mapping"
    ]
    assert list(range(*encoded.tokens[0])) == [n + 1 for n, (a, b) in enumerate(offsets) if a < end and b > start]
    assert encoded.ids[0] == 0 and not {0, 2} & set(encoded.ids[1:])
