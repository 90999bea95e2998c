"""The example script makes what the walk-through lists, and the pictures that the README shows."""

import base64
import csv
import io
import re
import runpy
import sys

import pytest
from lxml import etree
from PIL import Image
from playwright.sync_api import expect

import sites
from helpers import ROOT, read_pdf


@pytest.fixture
def script(corpora, browser, tmp_path, monkeypatch):
    def run(*options):
        monkeypatch.setattr("linklens.studies.models.open_model", lambda *_, **__: pytest.fail("ran the model"))
        monkeypatch.setattr(sys, "argv", ["study.py", str(tmp_path / "made"), *options])
        runpy.run_path(str(ROOT / "examples" / "study.py"), run_name="__main__")
        return tmp_path / "made"

    return run


def test_the_walk_through_and_its_site(script, browser, capsys):
    made = script()
    rows = re.findall(r"^\| (`.*?) \|", (ROOT / "docs" / "walkthrough.md").read_text(), re.MULTILINE)
    listed = re.findall(r"`(.*?)`", " ".join(rows))
    assert all((made / name).is_file() for name in listed)
    assert {name.partition("/")[0] for name in listed} == {one.name for one in made.iterdir()}
    head = capsys.readouterr().out.partition(" links ")[0]
    (wide, arrows), (narrow, heatmap) = read_pdf(made / "error.pdf"), read_pdf(made / "pronouns.pdf")
    assert (wide, narrow) == (175, 85) and head in arrows and "pronoun" in heatmap
    assert head in (made / "pronouns.tex").read_text()

    site = made / "site"
    assert sum(one.stat().st_size for one in site.rglob("*") if one.is_file()) <= 40e6
    assert "Licence: CC BY-NC-SA 4.0" in sites.tree(site / "index.html").xpath("string(//footer)")
    assert {"combined", "patching", "ablation", "citations"} < {one.name.partition("-")[0] for one in site.iterdir()}
    assert str(ROOT) not in sites.everything(site)
    error = next(csv.DictReader((made / "examples.csv").read_text().splitlines()))
    page = browser.new_page()
    page.goto((site / "index.html").as_uri())
    page.get_by_text("All anaphors").first.click()
    page.get_by_role("link", name="Pronouns").click()
    page.get_by_role("link", name=f"See the links of {head}").click()
    page.locator("#examples").scroll_into_view_if_needed()
    page.locator("[data-example]").first.click()
    expect(page.locator("[name=passage]")).to_have_value(error["passage"])
    expect(page.locator(f'[data-mention="{error["mention"]}"]')).to_have_attribute("aria-pressed", "true")
    page.close()


def cells(url):
    """The colour in the middle of each of the model's 24 by 32."""
    picture = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))
    return picture.resize((24, 32), Image.Resampling.NEAREST).tobytes()


def shown(path):
    """What a picture says, without what depends on this machine's fonts."""
    svg = etree.parse(path)
    lines = [re.findall(r"[\d.]+", one) for one in svg.xpath("//*[@class='js-line']/@d")]
    heights = [[float(height) for height in line[1::2]] for line in lines]
    return {
        "caption": svg.xpath("string(//*[local-name()='desc'])"),
        "links": sorted(svg.xpath("//*[@data-link]/@data-link")),
        "labels": svg.xpath("//*[@class='ytick' or @class='infolayer']//text()"),
        "cells": list(map(cells, svg.xpath("//*[local-name()='image']/@*[local-name()='href']"))),
        "curves": [[round(height) for height in line] for line in heights],
    }


def test_the_readmes_pictures_are_todays(script):
    made = script("--pictures")
    pictures = re.findall(r"!\[.*?\]\(docs/(.*?)\)", (ROOT / "README.md").read_text())
    assert sorted(pictures) == sorted(one.name for one in made.iterdir())
    for name in pictures:
        today = shown(made / name)
        assert today["links"] or today["cells"] or today["curves"]
        assert shown(ROOT / "docs" / name) == today, "Run: python examples/study.py docs --pictures"
