import os
from urllib.parse import parse_qs, urlsplit

from linklens import settings

SMALL = f"model={settings.SMALL_MODEL}"


def environment(folder, **more):
    places = {"LINKLENS_DATA": str(folder / "data"), "LINKLENS_CACHE": str(folder / "cache")}
    return os.environ | places | {"HF_HUB_OFFLINE": "1", "LINKLENS_MIRROR": "http://127.0.0.1:9"} | more


def address(page):
    return {name: values[0] for name, values in parse_qs(urlsplit(page.url).query).items()}


def choose(page, label, option):
    box = page.get_by_role("combobox", name=label).first
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option).first.click()


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path().read_bytes()
