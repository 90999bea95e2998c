from linklens.corpora.proposals import propose_mentions


def test_names_and_pronouns_are_proposed_with_their_places(cli, tmp_path):
    text = "Hannah met Marcus. She waved at him."
    (tmp_path / "text.txt").write_text(text)
    found = cli("mentions", tmp_path / "text.txt")
    assert [text[one["start"] : one["end"]] for one in found] == ["Hannah", "Marcus", "She", "him"]
    (tmp_path / "text.txt").write_text(" ")
    assert "empty" in cli("mentions", tmp_path / "text.txt", fails=True)


def test_the_trained_pipeline_finds_phrases_where_rough_rules_do_not(pipeline):
    text = "“Oh, I know,” said the master of\nthe house. Later, Anna's brother left."
    found = [text[start:end] for start, end in propose_mentions(text)]
    assert found == ["I", "the master of\nthe house", "the house", "Anna", "Anna's brother"]
