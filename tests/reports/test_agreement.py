from answers import brief
from linklens.reports.agreement import Agreement
from linklens.store.runs import get_run


def test_multilingual_berts_leaders_in_two_languages_with_string_matchers_marked(cli):
    found = cli("compare", "--run", "8d7cd76d", "--with-corpus", "litbank")
    shared = [row for row in found["leaders"] if row["rank_there"] <= 10]
    assert len(shared) == len(found["shared_leaders"]) == 3 and all(row["string_matcher"] for row in shared)
    assert not all(row["string_matcher"] for row in found["leaders"])
    assert brief(found["answer"]).startswith("In part. 3 of the top 10 heads on wikipedia-ja (Japanese)")


def test_no_agreement_is_claimed_where_no_head_links():
    untrained = get_run("622d3fa2")
    assert Agreement.of(untrained, untrained, "link_f1").answer().startswith("No head is above chance")
