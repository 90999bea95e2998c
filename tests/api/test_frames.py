import csv

import pytest

import linklens

GPT2 = "openai-community/gpt2"
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEYS = ["layer", "head_index"]


def assert_joins(labelled, numbered):
    joined = labelled.merge(numbered, on=KEYS, suffixes=("", "_number"), validate="1:1")
    assert len(joined) == len(labelled) > 0
    assert joined["head"].tolist() == [f"L{row.layer} H{row.head_number}" for row in joined.itertuples()]


def test_every_frame_of_heads_joins_on_the_same_two_columns():
    novels, litbank = (linklens.scan_heads(SMOL, corpus) for corpus in ("bookcoref-predicted", "litbank"))
    assert_joins(novels.ranking(), novels.heads())
    assert_joins(linklens.citation_heads(SMOL).heads(), novels.kinds())
    assert_joins(linklens.compare(novels, litbank)[0], novels.heads())
    assert_joins(linklens.patch(GPT2, "gender").heads(), linklens.scan_heads(GPT2, "litbank").heads())


def test_chance_is_no_head_and_joins_none():
    study = linklens.scan_heads(GPT2, "winobias")
    groups = study.groups("stereotype")
    assert groups.loc[groups["head"] == "chance", KEYS].isna().all(axis=None)
    assert len(groups.merge(study.heads(), on=KEYS)) == len(groups) - 1 == 144
    assert groups.attrs["source"].startswith("Link F1")


def test_a_part_of_a_frame_is_saved_with_its_source_and_its_text_as_text(tmp_path):
    frame = linklens.scan_heads(SMOL).ranking().head(2)[["head", "conll_f1", "low", "layer"]]
    frame.loc[0, "head"] = "=1+1 & 5%"
    linklens.save_table(frame, tmp_path / "best.csv")
    linklens.save_table(frame, tmp_path / "best.tex")
    first, _ = csv.DictReader((tmp_path / "best.csv").read_text().splitlines())
    assert (first["head"], first["low"], float(first["conll_f1"])) == ("'=1+1 & 5%", "", frame.conll_f1[0])
    assert first["source"] == frame.attrs["source"] and SMOL in first["source"]
    assert rf"=1+1 \& 5\% & {frame.conll_f1[0]:.3f} & – &" in " ".join((tmp_path / "best.tex").read_text().split())
    for table, name, cause in (
        (frame, "a.xlsx", "must end in"),
        ([], "a.csv", "a data frame"),
        (frame[:0], "a.csv", "row"),
    ):
        with pytest.raises(linklens.LinklensError, match=cause):
            linklens.save_table(table, tmp_path / name)
