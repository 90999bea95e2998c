"""The field's terms, and the markup that explains one on hover, focus or tap."""

import html
import re

TERMS = {
    "head": "One of the model's units of attention. L14 H16 is head 16 of layer 14, both counted from 0.",
    "mention": "Words that refer to someone or something, such as “Ada” or “she”.",
    "antecedent": "An earlier mention of the same person or thing: “Ada”, for “she”.",
    "anaphor": "A mention that refers back to an earlier one, as “she” does to “Ada”.",
    "entity": "The person or thing that mentions refer to.",
    "link F1": "For a head, the share of anaphors linked to a right antecedent. A wrong link costs more than none.",
    "CoNLL F1": "The usual coreference score, from 0 to 1: how well the links group the mentions of each entity.",
    "simple rules": (
        "A baseline: the nearest mention with the same last word or, for a pronoun, number and gender. "
        "They may make no link, so their score, link F1, is above their share of right answers."
    ),
    "nearest mention": "A baseline with no model, which always links to the mention just before.",
    "string matching": "The baseline same-string: the nearest mention with the same characters, if any.",
    "baseline": "Linking with no model: by simple rules or the same string, to the nearest mention, or at random.",
    "clearly": "By more than resampling the data would explain. Where many are tested, that is corrected for.",
    "resolver": "A small model that groups mentions from the heads' links and the words.",
    "oracle": "It sees the answer, and takes a right link whenever any of the heads has one. A ceiling, not a system.",
    "patch": "To run the model on one prompt, with a head's output taken from its run on the other.",
    "change of mind": "How far the model's preference between two answers moves when a word of the prompt changes.",
    "induction": "An induction head finds an earlier copy of the current word, and attends to the word after it.",
    "string matcher": "A head that attends to an earlier copy of the current word, even in random text.",
    "loss": "How surprised the model is by the next word, in nats. Higher is worse.",
    "citance": "A sentence that cites a paper.",
    "ranker": "A method that orders a cited paper's sentences, the likeliest to be meant first.",
    "MRR": "Mean reciprocal rank: 1 if a right sentence always comes first, and 0.5 if always second.",
    "XTS": "The extended target span. At XTS ±2 a sentence counts as right within two sentences of the true one.",
}
_BY_LOWER_CASE = {term.lower(): term for term in TERMS}
_TERM = re.compile(rf"\b({'|'.join(TERMS)})(?:e?s|ed|ing)?\b", re.IGNORECASE | re.ASCII)
_HEAD_LABEL = re.compile(r"\bL\d+ H\d+\b")


def marked(text: str, explained: set[str]) -> str:
    """The text as HTML. A term that is not yet in `explained` gets its meaning, and is added."""

    def explain(found: re.Match[str]) -> str:
        term = _BY_LOWER_CASE[found[1].lower()]
        if term in explained:
            return found[0]
        explained.add(term)
        return f'<span class="ll-term" tabindex="0" data-means="{html.escape(TERMS[term])}">{found[0]}</span>'

    unbroken = _HEAD_LABEL.sub(r'<span class="ll-name">\g<0></span>', html.escape(text))
    return _TERM.sub(explain, unbroken)


def meaning_in(title: str) -> str:
    """Of the first term in a column's title; empty if it has none."""
    found = _TERM.search(title)
    return TERMS[_BY_LOWER_CASE[found[1].lower()]] if found else ""
