"""The arrow view and its saved figure, over text with no spaces and text that runs from right to left."""

from xml.etree import ElementTree

import pytest

import linklens
from saved_arrows import BOXES, assert_nothing_overlaps, save

TEXTS = {
    "ja": "[花子|h]は[古い船|b]を[太郎|t]に売った。[彼女|h]は[その船|b]が好きだったが、[彼|t]は喜んだ。",
    "zh": "[小红|h]把[旧船|b]卖给了[小明|t]。[她|h]很喜欢[那条船|b]，但是[他|t]更高兴。",
    "he": "[IBM|i] מכרה את [הסירה|b] אל [יוסי|y], כי [היא|i] לא אהבה את [הסירה|b] של [יוסי|y]. ",
    "ar": "باعت [ليلى|l] [القارب|b] إلى [أحمد|a]، لأن[ها|l] لم تحب [القارب|b] الذي أراده [أحمد|a]. ",
}
SELECT = """([from, to]) => {
  const [first, last] = [from, to].map((n) => document.querySelector(`[data-mention="${n}"]`));
  getSelection().setBaseAndExtent(first.firstChild, 0, last.nextSibling, 1);
}"""


def show(page, tiny, language):
    study = linklens.scan_heads(tiny(), TEXTS[language] * 4, language=language, use_filter=False)
    page.set_content(study.arrows("0.0").html)
    return page.locator(".prose").text_content()


def words(figure):
    return [node.text.strip("\u202b\u202c") for node in ElementTree.fromstring(figure).find("{*}g[@class='words']")]


@pytest.mark.parametrize("language", TEXTS)
def test_the_text_wraps_in_its_direction_and_is_saved_whole(page, tiny, language):
    page.set_viewport_size({"width": 390, "height": 844})
    text = show(page, tiny, language)
    mentions = page.evaluate(BOXES, "[data-mention]")
    assert all(left >= 0 and right <= 390 for left, _, right, *_ in mentions) and mentions[-1][1] > mentions[0][3]
    assert (mentions[0][0] > mentions[1][0]) == (language in ("he", "ar"))
    figure = save(page, "Whole passage")
    assert "".join(words(figure)) == "".join(text.split())
    if page.context.browser.browser_type.name == "chromium":  # Firefox's boxes are wider than the text that it draws
        assert_nothing_overlaps(page, figure)


def test_an_arabic_word_stays_joined_where_its_ending_is_a_mention(page, tiny):
    show(page, tiny, "ar")
    assert "لأنها" in words(save(page, "Whole passage"))


def test_a_selection_is_saved_to_the_character_and_distances_are_in_words(page, tiny):
    show(page, tiny, "ja")
    page.locator('[data-mention="1"]').scroll_into_view_if_needed()
    page.evaluate(SELECT, [1, 2])
    assert "".join(words(save(page, "Selected text"))).strip("…") == "古い船を太郎に"
    page.locator('[data-mention="3"]').click()
    said = page.locator(".candidate small").all_inner_texts()
    assert set(said) == {"9 words back", "7 words back", "4 words back"}
    assert page.get_by_text("String matching links to").is_visible()
