def test_names_and_pronouns_are_proposed_with_their_places(cli, tmp_path):
    text = "Hannah met Marcus. She waved at him."
    (tmp_path / "text.txt").write_text(text)
    found = cli("mentions", tmp_path / "text.txt")
    assert [text[one["start"] : one["end"]] for one in found] == ["Hannah", "Marcus", "She", "him"]
    (tmp_path / "text.txt").write_text(" ")
    assert "empty" in cli("mentions", tmp_path / "text.txt", fails=True)
