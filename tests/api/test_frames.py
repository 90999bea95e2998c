import linklens

GPT2 = "openai-community/gpt2"
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEYS = ["layer", "head_index"]


def test_every_frame_of_heads_joins_on_the_same_two_columns():
    novels, litbank = (linklens.scan_heads(SMOL, corpus) for corpus in ("bookcoref-predicted", "litbank"))
    labelled = [
        novels.ranking(),
        linklens.patch(GPT2, "gender").heads(),
        linklens.citation_heads(SMOL).heads(),
        linklens.compare([novels, litbank])[0],
    ]
    every_head = novels.heads()
    assert len(every_head.merge(novels.kinds(), on=KEYS, validate="1:1").query("head_x == head_y == head_index")) == 270
    for frame in labelled:
        joined = frame.merge(every_head, on=KEYS, suffixes=("", "_number"), validate="1:1")
        assert len(joined) == len(frame) > 0
        assert joined["head"].tolist() == [f"L{row.layer} H{row.head_number}" for row in joined.itertuples()]


def test_chance_is_no_head_and_joins_none():
    study = linklens.scan_heads(GPT2, "winobias")
    groups = study.groups("stereotype")
    assert groups.loc[groups["head"] == "chance", KEYS].isna().all(axis=None)
    assert len(groups.merge(study.heads(), on=KEYS)) == len(groups) - 1 == 144
    assert groups.attrs["source"].startswith("Link F1")
