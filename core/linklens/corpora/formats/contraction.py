"""A token such as "can't" or "dárselo", which CoNLL-U writes once, and then again as its words."""

import unicodedata
from dataclasses import dataclass

from linklens.corpora.spans import Span


def _without_accents(text: str) -> str:
    """As long as it was."""
    return "".join(unicodedata.normalize("NFD", letter)[0] for letter in text)


@dataclass
class Contraction:
    form: str
    start: int
    words_left: int
    _used: int = 0  # letters, by the words that are spelled in it
    _is_spelled: bool = True

    def next_word(self, form: str, *, is_pronoun: bool) -> Span:
        """A word that is not spelled in the token stands for all of it.

        But a pronoun takes the letters that are left, or "his" and "his house" would be one span.
        """
        self.words_left -= 1
        form = form.strip("_") or form  # Hebrew marks where a word is joined on
        rest = _without_accents(self.form[self._used :])
        fits = rest.startswith(_without_accents(form)) and (self.words_left or len(form) == len(rest))
        self._is_spelled = self._is_spelled and bool(fits)
        start = self.start + self._used
        if self._is_spelled:
            self._used += len(form)
            return start, start + len(form)
        return start if is_pronoun and rest else self.start, self.start + len(self.form)
