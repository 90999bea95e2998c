"""The ways that coreference tools lay out a document in JSON. Another tool is one more row."""

from typing import Any, Literal, NamedTuple

from linklens.corpora.formats.document import FOR_SCORING, Role
from linklens.errors import LinklensError


class Layout(NamedTuple):
    tools: str
    content: str  # the key of the words, or of the text
    # [first, last] word; [first, end) word; [sentence, first, end) word; or [start, end) character
    spans: Literal["inclusive", "exclusive", "by sentence", "characters"]
    clusters: tuple[str, ...]  # the true ones first, a system's last


# The first that fits is taken.
LAYOUTS = (
    Layout("PreCo", "sentences", "by sentence", ("mention_clusters",)),
    Layout("wl-coref", "cased_words", "exclusive", ("clusters", "span_clusters")),
    Layout(
        "e2e-coref, Maverick", "sentences", "inclusive", ("clusters", "predicted_clusters", "clusters_token_offsets")
    ),
    Layout("fastcoref, Maverick", "tokens", "inclusive", ("clusters", "predicted_clusters", "clusters_token_offsets")),
    Layout("Linklens, fastcoref", "text", "characters", ("clusters", "predicted_clusters")),
)
# Given words in place of a text, fastcoref writes them under the same key.
_WORDS_AS_TEXT = Layout("fastcoref", "text", "exclusive", ("clusters", "predicted_clusters"))
# In other files "entities" are named ones.
_RUCOCO = Layout("RuCoCo", "text", "characters", ("entities",))


def find_layout(record: dict[str, Any], role: Role, where: str, warnings: list[str]) -> tuple[Layout, str]:
    """The layout, and the key of the clusters that this role asks for."""
    if "includes" in record and record.get("entities") is not None and "text" in record:
        return _RUCOCO, "entities"
    with_content = [layout for layout in LAYOUTS if record.get(layout.content) is not None]
    fitting = [layout for layout in with_content if any(record.get(key) is not None for key in layout.clusters)]
    if not with_content:
        raise LinklensError(f'{where}: a document needs "sentences" (lists of words), "tokens" or "text" (a string).')
    if not fitting:
        raise LinklensError(f'{where}: a document needs "clusters", a list of lists of [start, end] spans.')
    layout = _WORDS_AS_TEXT if fitting[0].content == "text" and isinstance(record["text"], list) else fitting[0]
    keys = [key for key in layout.clusters if record.get(key) is not None]
    key = keys[-1] if role == "response" else keys[0]
    if role not in FOR_SCORING and any(record[other] != record[key] for other in keys):
        warnings.append(f'{where}: of "{keys[0]}" and "{keys[-1]}", the first is taken for the labels.')
    if layout.content == "tokens" and isinstance(record.get("text"), str) and key != "clusters_token_offsets":
        return _words_or_characters(record, key, layout, where, warnings), key
    return layout, key


def _words_or_characters(record: dict[str, Any], key: str, by_words: Layout, where: str, warnings: list[str]) -> Layout:
    try:
        fits_words = all(int(end) < len(record["tokens"]) for cluster in record[key] for _, end in cluster)
    except (TypeError, ValueError, OverflowError):
        return by_words  # reading it will say what is wrong
    counted = "tokens, end included" if fits_words else "characters, end excluded"
    warnings.append(f'{where}: there are both "tokens" and "text". The spans are taken to count {counted}.')
    return by_words if fits_words else LAYOUTS[-1]
