"""What a run's language means for its figures."""

from linklens.coreference.metrics import LINK_COUNTS
from linklens.corpora.language import Language, identify_together
from linklens.corpora.load import BUILT_IN
from linklens.corpora.prepare import evenly_spaced
from linklens.store.runs import Run
from linklens.studies.texts import passages_of

_TOLD_BY = {
    "corpus": "as the corpus says",
    "option": "as asked",
    "text": "judged from the text",
    "default": "by default",
}
_WORDS = {
    "corpus": "Words are the corpus's own.",
    "tokenizer": "Words are cut by spaCy.",
    "characters": "Each character counts as a word.",
}
_ENGLISH_ONLY = "Pronouns, names and nominals are told apart by rules for English only, as is the rules baseline."
# English prose has ten times this.
_FEW_PRONOUNS = 0.03


def language_note(language: Language) -> str:
    said = f"The language is {language.name}, {_TOLD_BY[language.told_by]}."
    if language.is_english:
        return said
    kinds = {"tags": "Part-of-speech tags tell pronouns, names and nominals apart."}.get(language.kinds)
    return (
        f"{said} The rules baseline knows English only, so same-string takes its place. {_WORDS[language.words]} "
        f"{kinds or why_not_offered(language)}"
    )


def on_slices(language: Language) -> str:
    return _ENGLISH_ONLY if language.is_english else language_note(language)


def why_not_offered(language: Language) -> str:
    """Of the slices by kind of mention. Empty if all are offered."""
    if language.is_english or language.kinds == "tags":
        return ""
    listed = " come from a word list, and" if language.kinds else ","
    return f"The corpus has no part-of-speech tags, so pronouns{listed} names and nominals are not offered."


def language_warning(run: Run) -> str:
    """For a run from a release that took every text to be English."""
    if run.meta.corpus.language or run.corpus in BUILT_IN:
        return ""
    pronouns = run.scores.counts_in("pronoun")[LINK_COUNTS.index("anaphors"), :, 0].sum()
    if pronouns >= _FEW_PRONOUNS * run.anaphors:
        return ""
    language = Language(identify_together([one.text for one in evenly_spaced(passages_of(run), 40)]))
    said = (
        f"This run's text seems to be {language.name}, but an earlier Linklens scored it as English, so its winners "
        "and slices mislead. Scan the corpus again: the stored links are reused."
    )
    return "" if language.is_english else said
