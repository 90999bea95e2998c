import pytest

from linklens.reports import strongest_links as search
from linklens.reports.examples import examples_among
from linklens.reports.passage_facts import facts_of
from linklens.store.runs import get_run
from linklens.studies.heads.systems import links_of
from linklens.studies.texts import passages_of


@pytest.mark.parametrize("at_once", [1, 10**6])
def test_many_heads_at_once_give_what_sorting_each_ones_links_does(cli, scan, monkeypatch, at_once):
    monkeypatch.setattr(search, "_LINKS_AT_ONCE", at_once)
    run = get_run(cli(*scan)["run"])
    passages = passages_of(run)
    found = search.strongest_links(run, passages, run.heads, 3, ["all", "name"])
    for row, head in enumerate(run.heads):
        for name in found.by_slice:
            every = {kind: [] for kind in search.CRITERIA}
            for number, passage in enumerate(passages):
                facts = facts_of(passage)
                links, weights = links_of(run, head, passage)
                for mention in facts.members(name).nonzero()[0].tolist():
                    if passage.entities[links[mention]] != passage.entities[mention]:
                        every["confident-errors"].append((-weights[mention], number, mention))
                        continue
                    every["longest-right"].append((-facts.words_back(links)[mention], number, mention))
                    every["beats-rules"] += [(-weights[mention], number, mention)] * bool(facts.rules_fail[mention])
            for kind, examples in examples_among(run, passages, head, name, found, row).by_kind.items():
                expected = [(passages[number].id, mention) for _, number, mention in sorted(every[kind])[:3]]
                assert [(one.passage.id, one.mention) for one in examples] == expected
