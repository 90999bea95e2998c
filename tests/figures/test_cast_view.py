from dataclasses import replace

from playwright.sync_api import expect

from answers import in_view
from helpers import HOSTILE, typed
from linklens.coreference.entities import entity_names
from linklens.figures import cast_view
from linklens.studies.resolving.reading import ResolvedText
from linklens.studies.resolving.text import Resolved


def resolved(marked, confidence, **names):
    passage = replace(typed(marked), entity_names={})
    named = {entity: names.get(name, name) for entity, name in entity_names(passage).items()}
    return ResolvedText(replace(passage, entity_names=named), confidence)


def test_the_saved_page_opens_on_the_cast_and_leads_to_mentions(browser, tmp_path):
    first = resolved(
        "[Ada|a] met [Bo|b]. " + "It rained. " * 900 + "[She|a] left [him|a].", [1, 0.9, 0.6, 0.25], Bo=HOSTILE
    )
    second = resolved("[Cy|c] said [he|c] won.", [0.9, 0.8])
    cast_view.save(Resolved([first, second], "Model-labelled"), tmp_path / "cast.html")
    with browser.new_page() as page:
        page.goto((tmp_path / "cast.html").as_uri())
        expect(page.locator(".cast button")).to_contain_text(["Ada · 3", "Cy · 2", "</script><img"])
        expect(page.locator(".doubt")).to_have_text(["himis Ada?25%", "Sheis Ada?60%"])
        page.locator(".doubt button").first.click()
        in_view(page.locator('[data-mention="3"][aria-pressed=true]'))
        page.keyboard.press("Escape")
        page.get_by_role("button", name="Cy · 2").click()
        expect(page.locator(".mention:not(.faded)")).to_have_text(["Cy", "he"])
        page.locator(".of-entity button").last.click()
        in_view(page.locator('[data-mention="5"][aria-pressed=true]'))
        assert not page.locator("img").count()
