import numpy as np

from helpers import made_up_links, typed
from linklens.coreference import learned
from linklens.coreference.anaphors import is_anaphor, is_right
from linklens.coreference.combination import combined_links, shared_errors


def test_oracle_max_and_shared_errors_by_hand():
    passage = typed("[Ada|a] [Bo|b] [she|a] [he|b] [her|a]")
    links = made_up_links([[-1, 0, 1, 0, 0], [-1, 0, 0, 2, 2]], [[0, 1, 0.9, 0.2, 0.3], [0, 1, 0.1, 0.4, 0.5]])
    assert combined_links("max", passage, links, None)[0][2:].tolist() == [1, 2, 2]
    assert combined_links("oracle", passage, links, None)[0][2:].tolist() == [0, 2, 2]
    assert shared_errors(passage, links).tolist() == [[2, 1], [1, 1]]


def test_learned_trusts_a_quiet_right_head_over_a_loud_wrong_one():
    generator = np.random.default_rng(0)

    def example():
        entities = [0, 1, 2, *generator.integers(0, 3, 30)]
        passage = typed(" ".join(f"[w|e{entity}]" for entity in entities))
        good = [-1, 0, 0, *entities[3:]]
        bad = [-1, *(generator.integers(0, n) for n in range(1, len(entities)))]
        return passage, made_up_links([bad, good], [[0.9] * len(entities), [0.1] * len(entities)])

    training = [example() for _ in range(4)]
    coefficients = learned.fit([(learned.make_pairs(links, is_anaphor(p)), p.entities) for p, links in training])
    passage, links = example()
    accuracy = {
        m: is_right(passage, combined_links(m, passage, links, coefficients)[0])[3:].mean() for m in ("max", "learned")
    }
    assert accuracy["learned"] == 1 and accuracy["max"] < 0.6
