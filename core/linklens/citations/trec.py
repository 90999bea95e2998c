"""A user's own scores, as a TREC run file: `CITANCE Q0 SID RANK SCORE TAG` on each line."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from linklens.arrays import Floats
from linklens.corpora.decoding import read_text
from linklens.corpora.public.scisumm import Topic
from linklens.errors import LinklensError


def read_run(path: Path, topics: Sequence[Topic]) -> tuple[str, dict[str, Floats]]:
    """The run's tag, and each topic's (citances, sentences) scores, -inf where it gives none.

    Fields after the tag are ignored, as in trec_eval.
    """
    scores = {topic.id: np.full((len(topic.citances), len(topic.paper.sentences)), -np.inf) for topic in topics}
    rows = {citance.id.upper(): (topic.id, row) for topic in topics for row, citance in enumerate(topic.citances)}
    columns = {(t.id, str(sentence.sid)): n for t in topics for n, sentence in enumerate(t.paper.sentences)}
    tag = None
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        fields = line.split()
        where = f"{path}, line {number}"
        if not fields or fields[0].startswith("#"):
            continue
        if len(fields) < 6:
            raise LinklensError(f"{where}: expected CITANCE Q0 SID RANK SCORE TAG, found {len(fields)} fields.")
        if fields[0].upper() not in rows:
            raise LinklensError(f"{where}: there is no citance {fields[0]!r}. Ids look like {next(iter(rows))}.")
        topic, row = rows[fields[0].upper()]
        if (topic, fields[2]) not in columns:
            raise LinklensError(f"{where}: {topic} has no sentence with sid {fields[2]!r}.")
        if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", fields[4]) or not math.isfinite(float(fields[4])):
            raise LinklensError(f"{where}: the score {fields[4]!r} is not a finite number such as 0.25.")
        cell = (row, columns[topic, fields[2]])
        if np.isfinite(scores[topic][cell]):
            raise LinklensError(f"{where}: sentence {fields[2]} is scored twice for {fields[0]}.")
        if (tag := tag or fields[5]) != fields[5]:
            raise LinklensError(f"{where}: the tag changes from {tag!r}. Give each run a file of its own.")
        scores[topic][cell] = float(fields[4])
    if tag is None:
        raise LinklensError(f"{path}: the run file is empty.")
    return tag, scores
