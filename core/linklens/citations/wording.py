"""Cleaning a citance: it was written about several papers, and its markers say nothing about this one."""

import re
from functools import cache, lru_cache

_NAME = r"(?:(?:van|von|de|der) )?[A-Z][\w'’-]+"
_AUTHORS = rf"{_NAME}(?:\s+et\.?\s*al\s*\.?|,?\s+(?:and|&)\s+{_NAME})?"
_YEAR = r"(?:19|20)\d\d[a-f]?\b"
_MARKER = re.compile(
    rf"{_AUTHORS},?\s*[(\[]\s*{_YEAR}[^()\[\]]{{0,30}}[)\]]"
    rf"|[(\[][^()\[\]]{{0,300}}?{_YEAR}[^()\[\]]{{0,300}}[)\]]"
    rf"|{_AUTHORS},\s*{_YEAR}"
    rf"|{_NAME}\s+et\.?\s*al\b\.?"
    r"|\[\d+(?:\s*[,–-]\s*\d+)*\]"
)
_CLAUSE_WORDS = 12


def stems(text: str) -> list[str]:
    """Five letters of each word: a stemmer that needs no language and forgives the corpus's OCR."""
    return [word[:5] for word in re.findall(r"\w\w+", text.lower()) if word not in _stop_words()]


@cache
def _stop_words() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return ENGLISH_STOP_WORDS


def marker_spans(text: str) -> list[tuple[int, int]]:
    return [marker.span() for marker in _MARKER.finditer(text)]


def marker_count(text: str) -> int:
    return max(len(_MARKER.findall(text)), len(re.findall(_YEAR, text)))


@lru_cache(maxsize=32768)
def without_markers(text: str) -> str:
    """The text itself, if nothing else is left."""
    stripped = " ".join(_MARKER.sub(" ", text.replace("\xad ", "")).split())
    return stripped if re.search(r"\w", stripped) else text


def own_clauses(citances: list[str]) -> list[str]:
    """The words around the marker that cites this paper.

    Nobody says which marker that is. But the citances all cite the same paper, so it is the marker whose names
    and year recur most among them. A citance with one marker, or none that recurs, is kept whole.
    """
    markers = [list(_MARKER.finditer(text)) for text in citances]
    cited = [{work for marker in found for work in _works(marker[0])} for found in markers]
    clauses = []
    for text, found in zip(citances, markers, strict=True):
        support = [max((sum(work in works for works in cited) for work in _works(m[0])), default=0) for m in found]
        if len(found) < 2 or max(support) < 2:
            clauses.append(without_markers(text))
            continue
        own = support.index(max(support))
        before = text[found[own - 1].end() if own else 0 : found[own].start()].split()
        after = text[found[own].end() : found[own + 1].start() if own + 1 < len(found) else None].split()
        # "Smith (2001) showed…" says its piece after the marker, "… parsing (Smith, 2001)" before it.
        narrative = found[own][0][0] not in "(["
        words = before[-_CLAUSE_WORDS // 3 :] + after if narrative else before + after[: _CLAUSE_WORDS // 3]
        clauses.append(" ".join(words) if len(words) > 2 else without_markers(text))
    return clauses


def _works(marker: str) -> list[tuple[str, str]]:
    return [(name[:4].lower(), year) for name, year in re.findall(r"([A-Z][\w-]+)[^;\d]{0,60}((?:19|20)\d\d)", marker)]
