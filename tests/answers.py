"""What an opening answer must be: short, and with few figures."""

import re

from playwright.sync_api import expect

_NAMES = re.compile(r"L\d+ H\d+|\b[A-Za-z]+\d[\w.-]*")


def figures_in(text):
    """Numbers in digits, apart from those in names such as L14 H16, F1 and BM25."""
    return re.findall(r"\d+(?:[.,]\d+)*", _NAMES.sub("", text))


def brief(text):
    assert 0 < len(text.split()) <= 40, text
    assert len(figures_in(text)) <= 4, text
    return text


def in_view(locator):
    expect(locator).to_be_in_viewport(ratio=0.99)
