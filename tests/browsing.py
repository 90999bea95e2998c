import os
import re
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from linklens import settings

SMALL = f"model={settings.SMALL_MODEL}"
WINDOWS = [{"width": 1280, "height": 800}, {"width": 1920, "height": 1080}, {"width": 390, "height": 844}]


def environment(folder, **more):
    places = {"LINKLENS_DATA": str(folder / "data"), "LINKLENS_CACHE": str(folder / "cache")}
    return os.environ | places | {"HF_HUB_OFFLINE": "1", "LINKLENS_MIRROR": "http://127.0.0.1:9"} | more


def address(page):
    return {name: values[0] for name, values in parse_qs(urlsplit(page.url).query).items()}


def choose(page, label, option):
    box = page.get_by_role("combobox", name=re.compile(f"^{label}")).first
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option).first.click()


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path().read_bytes()


def settle(page):
    """Waits until the server has answered, and the page has taken in the answer."""
    for _ in range(2):
        page.wait_for_timeout(400)
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def sidebar(page, name):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=name).click()


def write(page, label, text):
    page.get_by_role("textbox", name=label).fill(text)
    page.get_by_role("textbox", name=label).blur()
    settle(page)
