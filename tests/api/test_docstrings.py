"""Every public function's example runs and prints what it shows."""

import doctest
import inspect
from operator import attrgetter
from pathlib import Path

import pytest

import linklens
import released
from linklens import settings

PUBLIC = [name for name in released.signatures() if name not in ("LinklensError", "__version__")]


@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_runs_and_every_argument_is_explained(name, corpora, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    text = inspect.getdoc(attrgetter(name)(linklens))
    assert [one for one, _, _ in released.signatures()[name] if one != "self" and f"\n    {one}: " not in text] == []
    names = {"linklens": linklens, "Path": Path, "study": linklens.scan_heads(settings.SMALL_MODEL)}
    if name.startswith("CitationStudy."):
        names["citations"] = linklens.evaluate_citations(rankers="fusion,bm25")
    example = doctest.DocTestParser().get_doctest(text, names, name, None, None)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert attempted and not failed
