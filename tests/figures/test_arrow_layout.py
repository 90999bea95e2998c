"""Where the arrow view puts its lines, arrows and answers, in a page of its own."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

import linklens
from answers import in_view
from figures.test_saved_arrows import BOXES, save
from helpers import typed
from linklens import settings
from linklens.figures import arrows
from linklens.store.runs import list_runs

IN_VIEW = """() => {
  const frame = document.querySelector(".scroller").getBoundingClientRect();
  return [...document.querySelectorAll("[data-link]")].flatMap((link) => {
    const mention = document.querySelector(`[data-mention="${parseInt(link.dataset.link)}"]`);
    const { top, bottom } = mention.getClientRects()[0];
    return top >= frame.top && bottom <= frame.bottom ? [[link.matches(".wrong"), mention.style.cssText]] : [];
  });
}"""
LETTERS = """labels => labels.map((label) => {
  const { x, width } = label.getBBox();
  const baseline = Number(label.getAttribute("y"));
  return [x, baseline - 9, x + width, baseline + 3, label.textContent];
})"""
MIDDLES = "paths => paths.map(path => path.getPointAtLength(path.getTotalLength() / 2).y)"


def show(page, text, *links):
    passage = replace(typed(text), id="story")
    systems = [
        arrows.system(name, np.array(one), np.full(len(one), 0.3)) for name, one in zip("XY", links, strict=False)
    ]
    page.set_content(arrows.standalone_html(arrows.view_data(passage, systems, "")))


@pytest.fixture(scope="module")
def study():
    return linklens.HeadStudy(
        next(run for run in list_runs() if (run.model.name, run.corpus) == (settings.SMALL_MODEL, "samples"))
    )


def test_it_opens_on_several_people_with_right_and_wrong_links(page):
    rain = "It rained.\n" * 25
    text = f"{rain}[Cy|c] said [he|c] knew.\n{rain}[Ada|a] met [Bo|b]. [She|a] left [him|b].\n{rain}"
    show(page, text, [-1, 0, 1, 2, 2, 4])
    seen = page.evaluate(IN_VIEW)
    assert sorted(is_wrong for is_wrong, _ in seen) == [False, True] and len({hue for _, hue in seen}) == 2


def test_arrows_to_one_mention_keep_apart(page):
    text = "[Adelaide|a] came home.\nLater on that same day [she|a] said that [she|a] had lost [her|a] way."
    show(page, text, [-1, 0, 0, 0])
    tips = sorted((left + right) / 2 for left, _, right, _, _ in page.evaluate(BOXES, "[data-link] .head"))
    lanes = sorted(page.locator("[data-link] .line").evaluate_all(MIDDLES))
    assert len(tips) == 3 and min(np.diff(tips)) > 8 and min(np.diff(lanes)) > 4


def test_two_heads_labels_do_not_overprint(page, study):
    page.set_content(study.arrows("17.0", versus="3.4").html)
    labels = page.locator(".short text").evaluate_all(LETTERS)
    assert {"A", "B"} <= {text[0] for *_, text in labels}
    for one, other in itertools.combinations(labels, 2):
        across, down = (min(one[n + 2], other[n + 2]) - max(one[n], other[n]) for n in (0, 1))
        assert min(across, down) < 2.5, (one, other)


def test_the_lines_in_view_are_saved_with_whole_mentions(page):
    rain = "It rained.\n" * 20
    show(page, f"[Ada|a] met [Bo|b].\n{rain}She saw [[her|a]\nuncle|b] go.\n{rain}", [-1, 0, 1, 0])
    page.get_by_text("her", exact=True).evaluate("node => node.scrollIntoView({ block: 'end' })")
    page.locator(".scroller").evaluate("node => node.scrollTop += 10")
    figure = save(page, "Lines in view")
    assert ">uncle<" in figure and ">go.<" not in figure


@pytest.mark.parametrize("window", [{"width": 1280, "height": 800}, {"width": 390, "height": 600}])
def test_a_mention_is_in_view_with_all_three_answers(page, study, window):
    page.set_viewport_size(window)
    page.set_content(study.arrows("17.0", versus="3.4").html)
    page.keyboard.press("n")
    rows = page.locator(".answers .candidate, .answers .note").all()
    assert len(rows) == 3
    for part in (*rows, page.locator('[aria-pressed="true"]')):
        in_view(part)
