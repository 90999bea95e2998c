"""Picking some neighbouring words of a prompt by clicking them."""

from collections.abc import Sequence

import streamlit as st

from linklens.corpora.pair_links import Span, occurrences
from linklens.dashboard import address, callbacks, widgets

_NONE = "-"  # no word; in the address it differs from never having chosen, which the saved work would fill in


def _runs(prompt: str, words: Sequence[Span], phrase: str | None) -> list[range]:
    """The words of each place where the phrase stands."""
    found = (
        [n for n, word in enumerate(words) if start <= word[0] and word[1] <= end]
        for start, end in (occurrences(prompt, phrase) if phrase and phrase != _NONE else [])
    )
    return [range(run[0], run[-1] + 1) for run in found if run]


def after_a_click(runs: Sequence[range], word: int) -> range:
    """A word beside the picked ones joins them, one at their end leaves them, and any other starts anew."""
    for run in runs:
        if word in (run[0] - 1, run[-1] + 1):
            return range(min(word, run[0]), max(word, run[-1]) + 1)
        if word in (run[0], run[-1]):
            return run[1:] if word == run[0] else run[:-1]
    return range(word, word + 1)


def pick(label: str, name: str, prompt: str, words: Sequence[Span]) -> str | None:
    """The address holds the phrase, which is marked wherever it stands."""
    runs = _runs(prompt, words, address.get(name))
    marked = sorted({word for run in runs for word in run})
    key = f"words-{name}"

    def clicked(now: Sequence[int]) -> None:
        for word in sorted(set(now).symmetric_difference(marked))[:1]:
            run = after_a_click(runs, word)
            address.put(**{name: prompt[words[run[0]][0] : words[run[-1]][1]] if run else _NONE})

    def shown(word: int) -> str:
        """Streamlit tells options apart by their labels, so a repeated word gets unseen marks."""
        texts = [prompt[start:end] for start, end in words[: word + 1]]
        return widgets.literal(texts[-1]) + "\u2060" * (texts.count(texts[-1]) - 1)

    changed = callbacks.showing(key, marked, clicked)
    st.pills(label, range(len(words)), selection_mode="multi", format_func=shown, key=key, on_change=changed)
    return address.get(name) if runs else None
