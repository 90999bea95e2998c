"""The small English dictionary behind the `rules` baseline, the resolver and the kinds of mention."""

import re
from functools import lru_cache


def _table(**classes: str) -> dict[str, str]:
    return {word: name for name, words in classes.items() for word in words.split()}


PRONOUNS = _table(
    speaker="i me my mine myself",
    speakers="we us our ours ourselves",
    addressee="you your yours yourself yourselves thou thee thy thine thyself ye",
    male="he him his himself",
    female="she her hers herself",
    neuter="it its itself",
    plural="they them their theirs themselves 'em ’em",
)
POSSESSIVES = ("my", "your", "his", "her", "our", "their", "its")
_TITLES = _table(male="mr sir lord king uncle", female="mrs ms miss lady madam queen aunt")
_NOUNS = _table(
    male="man boy gentleman father son brother husband uncle nephew king master",
    female="woman girl lady mother daughter sister wife aunt niece queen mistress",
    plural="men women boys girls ladies gentlemen people children parents sons daughters brothers sisters friends",
)
_AFTER_HEAD = re.compile(r",|\s(?:of|in|on|at|with|from|to|who|whom|whose|which|that)\s", re.IGNORECASE)
_DETERMINERS = {"the", "a", "an", "this", "that", "these", "those", "some", "every", "all", "no", "each", *PRONOUNS}


@lru_cache(maxsize=4096)
def words(string: str) -> list[str]:
    """Without punctuation or a possessive ending."""
    return re.findall(r"\w+", re.sub(r"(?<=\w)['’][sS]\b", "", string))


def pronoun_class(string: str) -> str | None:
    return PRONOUNS.get(string.strip().casefold())


def _head_phrase(string: str) -> list[str]:
    return words(_AFTER_HEAD.split(string)[0])


@lru_cache(maxsize=4096)
def agreement_class(string: str) -> str | None:
    """The pronouns that could stand for a mention, where the dictionary knows."""
    phrase = [word.casefold() for word in _head_phrase(string)] or [""]
    if "and" in phrase:
        return "plural"
    return pronoun_class(string) or _NOUNS.get(phrase[-1]) or _TITLES.get(phrase[0])


@lru_cache(maxsize=4096)
def mention_kind(string: str) -> str:
    """A name is a mention whose head word is capitalised; what is neither that nor a pronoun is a nominal."""
    if pronoun_class(string):
        return "pronoun"
    head = (_head_phrase(string) or [""])[-1]
    return "name" if head[:1].isupper() and head.casefold() not in _DETERMINERS else "nominal"


def head_word(string: str) -> str:
    return (_head_phrase(string) or [""])[-1].casefold()


def head_end(string: str) -> int:
    """Where in a mention its head word ends."""
    return len(_AFTER_HEAD.split(string)[0].rstrip())


def name_key(string: str) -> str:
    """Equal for “Mr. Holt”, “Mr Holt's” and “MR. HOLT”."""
    return " ".join(words(string)).casefold()


def is_title(word: str) -> bool:
    return word.casefold() in _TITLES


def name_words(string: str) -> frozenset[str]:
    """Of a name, its capitalised words without titles and articles."""
    capitalised = {word.casefold() for word in _head_phrase(string) if word[0].isupper()}
    return frozenset(capitalised - _DETERMINERS - _TITLES.keys() if mention_kind(string) == "name" else ())


def is_named_or_human(string: str) -> bool:
    return mention_kind(string) == "name" or agreement_class(string) not in (None, "neuter")
