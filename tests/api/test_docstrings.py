"""Every public function's example runs and prints what it shows."""

import doctest
import inspect
from operator import attrgetter
from pathlib import Path

import pytest

import linklens
import released
from linklens import settings
from linklens.studies.resolving.sources import usual_source

PUBLIC = [name for name in released.signatures() if name not in ("LinklensError", "__version__")]


@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_runs_and_every_argument_is_explained(name, corpora, hub_model, encoder, tmp_path, monkeypatch):
    if name.lower().startswith("resol"):
        hub_model(settings.SMALL_MODEL, usual_source(settings.SMALL_MODEL).model.revision)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    text = inspect.getdoc(attrgetter(name)(linklens))
    assert [one for one, _, _ in released.signatures()[name] if one != "self" and f"\n    {one}: " not in text] == []
    names = {"linklens": linklens, "Path": Path, "study": linklens.scan_heads(settings.SMALL_MODEL)}
    if "." in name:  # a method's example goes on from its class's
        text = f"{inspect.getdoc(getattr(linklens, name.partition('.')[0]))}\n\n{text}"
    example = doctest.DocTestParser().get_doctest(text, names, name, None, None)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert attempted > ("." in name) and not failed
