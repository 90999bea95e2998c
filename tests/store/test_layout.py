"""A run keeps its meaning when the lists of slices, baselines and measures have changed since it was made."""

import numpy as np
import pytest

import linklens
from linklens.files import pack, unpack


def restored(path, axis, keep):
    """Writes the run as a Linklens would have whose list for this axis was `keep` of today's."""
    header, arrays = unpack(path)
    labels = header["labels"][axis]
    for name, axes in header["axes"].items():
        if axis in axes:
            unnamed = arrays[name].shape[axes.index(axis)] - len(labels)
            places = [*range(unnamed), *(unnamed + labels.index(label) for label in keep(labels))]
            arrays[name] = np.take(arrays[name], places, axes.index(axis))
    header["labels"][axis] = keep(labels)
    path.write_bytes(pack(header, arrays))


@pytest.fixture
def stored(cli, scan, cache):
    run = cli(*scan)["run"]
    return ["--run", run], cache / "runs" / run / "scores.npz"


def test_the_order_of_a_stored_axis_does_not_matter(cli, stored):
    run, path = stored
    commands = (["heads", *run, "--slice", "pronoun", "--baseline", "nearest"], ["profile", *run])
    before = [cli(*command) for command in commands]
    for axis in unpack(path)[0]["labels"]:
        restored(path, axis, lambda labels: labels[::-1])
    assert [cli(*command) for command in commands] == before


@pytest.mark.parametrize(
    ("axis", "label", "said", "asking"),
    [
        ("system", "nearest", "the baseline nearest", ["--baseline", "nearest"]),
        ("correlation", "spearman", "the measure spearman", ["--measure", "spearman"]),
    ],
)
def test_an_older_run_opens_and_says_what_it_lacks(cli, stored, scan, axis, label, said, asking):
    run, path = stored
    rest = ["heads", *run, "--slice", "name", "--baseline", "random"]
    before = cli(*rest)
    restored(path, axis, lambda labels: [one for one in labels if one != label])
    after = cli(*rest)
    assert said in cli.stderr and said in after["notes"][0]
    assert after["ranking"] == before["ranking"] and after["baselines"]["random"] == before["baselines"]["random"]
    if axis == "system":  # a baseline needs only the text
        assert cli("heads", *run, *asking)["baselines"] == before["baselines"]
    else:
        assert said in cli("heads", *run, *asking, fails=True)
    assert linklens.scan_heads(scan[2], scan[4]).heatmap().data[0].z
    assert cli(*scan, "--force", *asking)["notes"] == []


def test_a_slice_that_a_run_lacks_is_made_from_its_links(cli, stored, cache):
    run, path = stored
    asking = ["heads", *run, "--slice", "unseen"]
    before = cli(*asking)
    restored(path, "slice", lambda labels: [one for one in labels if one != "unseen"])
    assert cli(*asking)["ranking"] == before["ranking"]
    next(cache.glob("links/*/*.npz")).unlink()
    restored(path, "system", lambda labels: labels[::-1])  # so that the run is opened afresh
    assert "linklens runs fill" in cli(*asking, fails=True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda header, _: header["model"].update(layers="many"), "model.layers"),
        (lambda header, _: header["passages"][1].pop("book"), "passages.1.book"),
        (lambda header, _: header["axes"]["counts"].reverse(), "counts has the axes system, passage, count"),
        (lambda header, _: header["passages"].pop(), "the passage axis of counts"),
        (lambda _, arrays: arrays.pop("habits"), "it lacks habits"),
    ],
)
def test_a_file_that_breaks_the_schema_names_the_field(cli, stored, change, message):
    run, path = stored
    header, arrays = unpack(path)
    change(header, arrays)
    path.write_bytes(pack(header, arrays))
    assert message in cli("heads", *run, fails=True)
