import pytest

import linklens


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["heads"], lambda value: f"leads with CoNLL F1 {max(head['conll_f1'] for head in value['heads']):.3f}"),
        (["heads", "--slice", "hard"], lambda value: f"on the {value['slice']['anaphors']} anaphors of this slice"),
        (["links"], lambda value: f"{value[-1]['weight']:.3f}"),
        (["examples"], lambda value: value[-1]["context"]),
        (["profile"], lambda value: f"picks the nearest mention {value['habits'][0]['this_head']:.0%}"),
        (["combine", "--curve", "--top", 2], lambda value: f"{value[-1]['conll_f1']:.3f} with learned weights"),
        (["ablate", "--heads", "0.1", "--draws", 2], lambda value: f"{value['effects'][0]['excess']['change']:+.3f}"),
        (["estimate"], lambda value: f"{value['pending']} of {value['passages']} passages to scan"),
        (["compare", "--with-corpus", "samples"], lambda value: f"correlate at {value['spearman']:.2f}"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_people_and_scripts_are_told_the_same_figures(cli, tiny, stories, arguments, expected):
    command = [*arguments, "--model", tiny(), "--corpus", stories]
    assert expected(cli(*command)) in cli(*command, as_json=False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["heads", "--model", "/no/such/folder"], "neither a hub id nor a folder"),
        (["heads", "--model", "nobody/nothing"], "'nobody/nothing' is not a folder"),
        (["heads", "--corpus", "nowhere"], "is not a file, a folder or one of"),
        (["heads", "--dtype", "int4"], "--dtype must be"),
        (["heads", "--device", "abacus"], "'abacus' cannot be used"),
        (["heads", "--limit", 0], "--limit must be"),
        (["heads", "--shard", "3/2"], "--shard takes"),
        (["links", "--head", "best"], "LAYER.HEAD"),
        (["links", "--head", "3.0"], "layers 0 to 2"),
        (["combine", "--method", "mean"], "oracle, max, learned"),
        (["combine", "--baseline", "best"], "rules, nearest, random, same-string, best-head"),
        (["combine", "--measure", "spearman"], "no measure 'spearman'"),
        (["heads", "--baseline", "oracle"], "no baseline 'oracle'"),
        (["links", "--heads", "0.1,0.2"], "needs --method"),
        (["links", "--head", "0.1", "--method", "max"], "either --head"),
        (["export", "--output", "two.conll", "--versus", "0.1"], "must end in .html"),
        (["ablate", "--draws", 1], "at least 2"),
    ],
)
def test_bad_options_name_their_cause(cli, tiny, stories, monkeypatch, arguments, message):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert message in cli(arguments[0], "--model", tiny(), "--corpus", stories, *arguments[1:], fails=True)


def test_the_version(cli):
    assert cli("--version", as_json=False) == f"linklens {linklens.__version__}\n"
