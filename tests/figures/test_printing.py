"""Figures saved by a command or a function, with no click."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import pypdfium2
import pytest
from PIL import Image

import linklens
from helpers import read_pdf
from linklens import settings
from saved_arrows import assert_nothing_overlaps, save

SAMPLES = ("--model", settings.SMALL_MODEL, "--corpus", "samples")
NOVELS = ("--model", settings.DEFAULT_MODEL, "--corpus", "bookcoref-predicted")
PAIRS = ("--model", "openai-community/gpt2", "--pairs", "indirect-object")


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def study():
    return linklens.scan_heads(settings.SMALL_MODEL, "samples")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (("heads", *SAMPLES), "CoNLL F1 minus rules"),
        (("heads", *SAMPLES, "--which", "layers"), "median head"),
        (("heads", "--model", "openai-community/gpt2", "--corpus", "winobias", "--by", "stereotype"), "stereotype"),
        (("profile", *SAMPLES), "this head"),
        (("profile", *SAMPLES, "--which", "weights"), "Share right"),
        (("kinds", *SAMPLES, "--which", "induction"), "Induction"),
        (("combine", *SAMPLES, "--method", "max"), "strongest link"),
        (("combine", *SAMPLES, "--method", "max", "--curve", "--top", "2"), "Number of heads"),
        (("combine", *SAMPLES, "--method", "max", "--which", "errors"), "either wrong"),
        (("combine", *NOVELS, "--method", "resolver"), "resolver with no attention"),
        (("ablate", *NOVELS, "--sample", "20"), "Change in loss"),
        (("ablate", *NOVELS, "--sample", "20", "--which", "link_f1"), "Change in link F1"),
        (("patch", *PAIRS, "--circuit"), "path to a query"),
        (("patch", *PAIRS), "Whether it matters"),
        (("patch", *PAIRS, "--which", "heatmap"), "the rest are estimates"),
        (("patch", *PAIRS, "--which", "pairs"), "Gap (nats)"),
        (("citations", "--rankers", "bm25,tfidf", "--which", "topics"), "Difference in MRR"),
        (("citation-heads",), "leads on novels"),
        (("citation-heads", "--which", "links"), "Coreference: link F1"),
    ],
)
def test_each_command_saves_the_chart_that_is_asked_for(cli, corpora, command, words):
    cli(*command, "--chart", "chart.html")
    assert words in Path("chart.html").read_text().rpartition("Plotly.newPlot")[2]


@pytest.mark.parametrize(("columns", "millimetres"), [(1, 85), (2, 175)])
def test_a_pdf_is_one_page_of_the_columns_width_whose_text_is_text(browser, cli, study, columns, millimetres):
    assert cli("heads", *SAMPLES, "--chart", "heads.pdf", "--columns", columns)["heads"]
    width, text = read_pdf("heads.pdf")
    assert width == millimetres and "Layer" in text and settings.SMALL_MODEL in text


def test_a_png_is_the_svg_at_three_times_its_size_also_from_a_notebook(browser, study):
    async def cell():
        for name in ("heads.svg", "heads.PNG"):
            linklens.save_chart(study.heatmap(), name, columns=1)

    with ThreadPoolExecutor() as kernel:
        kernel.submit(asyncio.run, cell()).result()
    svg = ElementTree.parse("heads.svg").getroot()
    picture = Image.open("heads.PNG").convert("RGB")
    assert picture.size == (3 * int(svg.get("width")), 3 * int(svg.get("height")))
    assert any(red > 200 and blue < 80 for _, (red, _, blue) in picture.getcolors(10**6))


def test_arrows_are_the_file_that_the_button_saves(browser, cli, study):
    cli("export", *SAMPLES, "--head", "17.0", "--stretch", ":", "--output", "arrows.svg", as_json=False)
    with browser.new_page() as page:
        page.set_content(study.arrows("17.0").html)
        assert Path("arrows.svg").read_text() == save(page, "Whole passage")


def test_a_narrow_figure_has_the_chosen_mention_and_slice_and_nothing_overprints(browser, study):
    error = study.examples("17.0").query("anaphor in ('he', 'she', 'her', 'his')").iloc[0]
    study.arrows("17.0", error.passage).save("arrows.svg", mention=error.mention, slice="pronoun", columns=1)
    figure = Path("arrows.svg").read_text()
    caption = ElementTree.fromstring(figure).find("{*}desc").text
    assert f"Selected and outlined: “{error.anaphor}”" in caption and "limited to: pronouns" in caption
    with browser.new_page() as page:
        assert_nothing_overlaps(page, figure)


def test_the_caption_can_be_left_out_and_a_png_knows_its_width(browser, cli):
    for name in ("bare.pdf", "bare.png"):
        cli("heads", *SAMPLES, "--chart", name, "--columns", 1, "--no-caption")
    _, words = read_pdf(Path("bare.pdf"))
    assert "CoNLL F1 minus rules" in words and "Linklens" not in words
    picture = Image.open("bare.png")
    assert picture.width / picture.info["dpi"][0] * 25.4 == pytest.approx(85, abs=0.1)


def test_arrows_in_one_column_fit_a_page_or_get_a_warning(browser, study, caplog):
    study.arrows().save("usual.pdf", columns=1)
    assert pypdfium2.PdfDocument("usual.pdf")[0].get_height() / 72 * 25.4 < 200 and "tall" not in caplog.text
    study.arrows().save("whole.svg", columns=1, stretch=(0, None))
    assert "more than a page holds" in caplog.text


def test_a_users_markup_stays_text_and_a_stretch_takes_whole_words(browser, tiny):
    corpus = [{"text": "Ada </svg><b> $x$ fed her cat again today.", "clusters": [[[0, 3], [22, 25]]]}]
    view = linklens.scan_heads(tiny(), corpus, use_filter=False).arrows()
    view.save("arrows.pdf", stretch=(1, 32))
    assert read_pdf("arrows.pdf")[1].startswith("Ada </svg><b> $x$ fed her cat again …")


def test_letters_that_no_font_has_get_a_warning(browser, study, caplog):
    chart = study.heatmap()
    linklens.save_chart(chart, "plain.png")
    assert "no font" not in caplog.text
    linklens.save_chart(chart.update_layout(title="Zoë \U00031000"), "rare.png")  # of CJK's Extension G
    assert "no font here has letters such as \U00031000." in caplog.text


def test_a_chart_that_needs_two_columns_is_shrunk_whole_with_a_warning(browser, corpora, caplog):
    citations = linklens.evaluate_citations(rankers="bm25,tfidf")
    linklens.save_chart(citations.curves(set="pooled"), "one.svg", columns=1)
    assert "two columns" not in caplog.text
    linklens.save_chart(citations.curves(), "all.svg", columns=1)
    assert "needs two columns" in caplog.text
    one, four = (int(ElementTree.parse(name).getroot().get("width")) for name in ("one.svg", "all.svg"))
    assert one < 500 < four


def test_a_saved_page_opens_on_the_mention_and_follows_dark_mode(either_browser, study):
    study.arrows("17.0").save("arrows.html", mention=7)
    with either_browser.new_page(color_scheme="dark") as page:
        page.set_content(Path("arrows.html").read_text())
        assert page.locator('[data-mention][aria-pressed="true"]').get_attribute("data-mention") == "7"
        if either_browser.browser_type.name == "chromium":  # Firefox is not told the scheme
            assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(26, 25, 23)"


def test_with_no_browser_it_says_what_to_do_before_any_scan(cli, monkeypatch):
    monkeypatch.setenv("LINKLENS_BROWSER", "absent")
    error = cli("heads", "--model", "not/scanned", "--chart", "heads.pdf", fails=True)
    assert "LINKLENS_BROWSER names absent" in error and "Install Chrome" in error and not list(Path().iterdir())


def test_a_program_that_is_no_browser_leaves_the_old_figure(study, monkeypatch):
    Path("heads.svg").write_text("earlier")
    monkeypatch.setenv("LINKLENS_BROWSER", "true")
    with pytest.raises(linklens.LinklensError, match="could not draw the figure"):
        linklens.save_chart(study.heatmap(), "heads.svg")
    assert Path("heads.svg").read_text() == "earlier"


def test_a_paper_is_not_replaced_by_a_figure(cli):
    with pypdfium2.PdfDocument.new() as paper:
        for _ in range(2):
            paper.new_page(600, 800)
        paper.save("paper.pdf")
    assert "a document of several pages" in cli("heads", *SAMPLES, "--chart", "paper.pdf", fails=True)


def test_a_page_with_no_suffix_may_be_called_after_its_chart(cli):
    for _ in range(2):
        cli("heads", *SAMPLES, "--chart", "heatmap")
    assert Path("heatmap").read_text().startswith("<!doctype html>")


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("a.svg", {"mention": 9999}, "and no 9999"),
        ("a.svg", {"slice": "nouns"}, "has no slice 'nouns'"),
        ("a.svg", {"stretch": (50, 20)}, "holds no words"),
        ("a.svg", {"columns": 3}, "1 or 2 columns"),
        ("a.html", {"stretch": (0, 20)}, "a page has the whole passage"),
    ],
)
def test_what_cannot_be_drawn_is_named(study, name, options, cause):
    with pytest.raises(linklens.LinklensError, match=cause):
        study.arrows().save(name, **options)
