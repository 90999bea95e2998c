from dataclasses import replace

import numpy as np
import pytest

from helpers import made_up_links, typed
from linklens import LinklensError
from linklens.coreference.combination import combined_links
from linklens.coreference.entities import first_mentions, without_lone_things
from linklens.coreference.features import Features
from linklens.coreference.links import NO_LINK
from linklens.coreference.resolving import resolver
from linklens.coreference.resolving.training import fit_resolver
from linklens.coreference.resolving.word_cues import WordCues


def story(seed):
    """The words say nothing, and one head says everything: it attends strongly only to a true antecedent."""
    entities = np.random.default_rng(seed).integers(0, 12, 30).tolist()
    passage = typed(" ".join(f"[it|{entity}]" for entity in entities))
    true = [max((m for m in range(n) if entities[m] == entity), default=NO_LINK) for n, entity in enumerate(entities)]
    chosen = [n - 1 if one == NO_LINK else one for n, one in enumerate(true)]
    return passage, made_up_links([chosen], [[0.01 if one == NO_LINK else 0.8 for one in true]]), true


def test_it_learns_when_to_start_an_entity_and_never_reads_the_labels():
    examples = [story(seed)[:2] for seed in range(20)]
    fitted = fit_resolver([(resolver.make_choices(WordCues(one), links), one.entities) for one, links in examples])
    passage, links, true = story(99)
    found, confidence = combined_links("resolver", passage, links, fitted)
    assert first_mentions(found).tolist() == first_mentions(np.array(true)).tolist()
    assert confidence[0] == 1 and 0.5 < confidence.min() <= confidence.max() <= 1
    blind = replace(passage, mentions=tuple(one._replace(entity=0) for one in passage.mentions))
    np.testing.assert_array_equal(combined_links("resolver", blind, links, fitted), (found, confidence))


def test_an_entity_has_its_commonest_name_and_a_lone_thing_is_dropped():
    marked = "[England|a] saw [the dog|d]. [He|a] was [Mr. Lee|a], and [Mr Lee's|a] [hat|h]. [It|d], [Bo|b]"
    named = without_lone_things(replace(typed(marked), entity_names={}))
    assert named.entity_names == {0: "Mr. Lee", 1: "the dog", 2: "Bo"}


def reordered(choices, columns):
    names, values = choices.features.names, choices.features.values
    return replace(choices, features=Features(tuple(names[n] for n in columns), values[:, columns]))


def test_weights_meet_their_features_by_name():
    examples = [story(seed)[:2] for seed in range(5)]
    fitted = fit_resolver([(resolver.make_choices(WordCues(one), links), one.entities) for one, links in examples])
    passage, links, _ = story(99)
    choices = resolver.make_choices(WordCues(passage), links)
    assert fitted.features == choices.features.names and len(set(fitted.features)) == len(fitted.hidden)
    expected = resolver.link(choices, fitted)

    shuffled = reordered(choices, np.random.default_rng(0).permutation(len(fitted.features)))
    np.testing.assert_allclose(resolver.link(shuffled, fitted), expected, atol=1e-4)
    newer = Features.side_by_side(Features.of({"newer": choices.candidate}), choices.features)
    np.testing.assert_allclose(resolver.link(replace(choices, features=newer), fitted), expected, atol=1e-4)
    with pytest.raises(LinklensError, match="need the feature 'new_entity'"):
        resolver.link(reordered(choices, list(range(1, len(fitted.features)))), fitted)
