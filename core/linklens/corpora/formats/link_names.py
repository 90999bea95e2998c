"""Whether a kind of link says that two mentions are the same thing, judged by the name that its annotators gave it."""

import re
import unicodedata

_OTHER_THAN_IDENTITY = re.compile(
    r"bridg|part|sub|set|member|element|instan|split|aggr|group|plural|near|quasi|ass?o[cz]|poss|meto|mero|expl"
    r"|other|compar|hyp(?:er|o)|anton|sense|contain|indire[ck]t|teil|橋渡|桥接|部分|[间間]接|非|част|ассоц|мостов"
    r"|(?<![^\W_])(?:no[nt]|nicht|kein|не)"
)
_COREFERENCE = r"[ck]o[-_ ]?re[fr]|ana(?:ph|f)|共参照|共指|指代|照[応應应]|상호참조|кореф|анафор"
_ONLY_OF_COREFERENCE = re.compile(rf"{_COREFERENCE}|[ck]ata(?:ph|f)|antec")
_IDENTITY_WORD = re.compile(
    rf"(?:{_ONLY_OF_COREFERENCE.pattern}|ident|app?os|equiv|alias|refer|同一|pron)\w*|[ck]ata|ana|ref|same|pred|disc"
    r"|bound|cop(?:ula)?|="
)
# These do not change what a name means.
_OTHER_WORD = re.compile(r"[ck]o|link|rel(?:ation)?|chain|entity|mention|direct|nominal|is|has|as|of|to")


def _plain(name: str) -> str:
    letters = (one for one in unicodedata.normalize("NFD", name.lower()) if not unicodedata.combining(one))
    return unicodedata.normalize("NFC", "".join(letters))


def names_coreference(layer: str) -> bool:
    return bool(re.search(_COREFERENCE, _plain(layer))) and not names_another_link(layer)


def names_another_link(kind: str) -> bool:
    return bool(_OTHER_THAN_IDENTITY.search(_plain(kind)))


def is_identity(kind: str) -> bool:
    """Every word must be known, since any other may turn it into something else, as in Same_time."""
    words = re.findall(r"[^\W\d_]+|=", _plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", kind)))
    telling = [word for word in words if not _OTHER_WORD.fullmatch(word)]
    return bool(telling) and all(map(_IDENTITY_WORD.fullmatch, telling)) and not names_another_link(kind)


def may_be_identity(kind: str) -> bool:
    return bool(_ONLY_OF_COREFERENCE.search(_plain(kind))) and not names_another_link(kind)
