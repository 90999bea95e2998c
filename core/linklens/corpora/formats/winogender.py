"""Winogender's all_sentences.tsv. A `sentid` such as technician.customer.1.male.txt says who is who."""

import re
from collections.abc import Iterator

from linklens.corpora.formats import delimited
from linklens.corpora.formats.document import Document, Source
from linklens.corpora.passage import make_passage
from linklens.errors import LinklensError
from linklens.keys import digest

_ANSWERS = ("occupation", "participant")
_PRONOUNS = {"male": "he|him|his", "female": "she|her", "neutral": "they|them|their"}
_SENTID = re.compile(rf"([^.]+)\.([^.]+)\.([01])\.({'|'.join(_PRONOUNS)})(?:\.txt)?")


def recognises(text: str) -> bool:
    return delimited.has_columns(text, ("sentid", "sentence"))


def _find(pattern: str, what: str, text: str, where: str) -> tuple[int, int]:
    if match := re.search(rf"\b(?:{pattern})\b", text, re.IGNORECASE):
        return match.span()
    raise LinklensError(f"{where}: the sentence lacks the {what} that its sentid names.")


def read(source: Source) -> Iterator[Document]:
    for number, (line, row) in enumerate(delimited.rows(source.text, source.name), start=1):
        where = f"{source.name}, line {line}"
        text = " ".join(row["sentence"].split())
        named = _SENTID.match(row["sentid"].strip())
        if named is None:
            raise LinklensError(
                f"{where}: the sentid {row['sentid'][:60]!r} is not OCCUPATION.PARTICIPANT.0or1.GENDER."
            )
        *people, answer, gender = named.groups()
        clusters = [
            [_find(rf"(?:(?:the|an?) )?{re.escape(person)}", role, text, where)]
            for role, person in zip(_ANSWERS, people, strict=True)
        ]
        clusters[int(answer)].append(_find(_PRONOUNS[gender], f"{gender} pronoun", text, where))
        # Ids are stored with results, and a sentid would give away the answer.
        passage = make_passage(
            f"{source.default_id}_{number}",
            text,
            dict(enumerate(clusters)),
            where=where,
            warnings=source.warnings,
            conditions={"gender": gender, "answer": _ANSWERS[int(answer)]},
            pair=digest(people, answer)[:10],
        )
        yield Document.of(passage)
