"""What the readers of JATS and TEI share."""

import html
import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element, ParseError, fromstring

from linklens.errors import LinklensError

# Those that only a DTD defines, which is never fetched.
_NAMED_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)[A-Za-z]\w{1,30};")


def tree_of(text: str, name: str, form: str) -> Element:
    """With no namespace on a tag or an attribute."""
    try:
        root = fromstring(_NAMED_ENTITY.sub(lambda entity: html.escape(html.unescape(entity[0])), text.lstrip()))
    except ParseError as error:
        raise LinklensError(f"{name}: this {form} is not well formed ({error}). Is it cut short?") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {key.rpartition("}")[2]: value for key, value in element.attrib.items()}
    return root


def text_of(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


def words_of(elements: Iterable[Element]) -> str:
    """Of those whose parts have no spaces between them, such as a name."""
    return " ".join(" ".join(text for element in elements for text in element.itertext()).split())
