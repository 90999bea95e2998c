"""The citation task as files, for scoring with a ranker of one's own."""

import json
from collections.abc import Sequence
from pathlib import Path

from linklens.corpora.scisumm import SETS, Topic
from linklens.files import write_atomically


def write_task(topics: Sequence[Topic], folder: Path) -> None:
    """The citances and sentences under the ids that a run file uses, with the targets as TREC qrels."""
    scored = [topic for topic in topics if topic.set in SETS]
    citances = [{"id": c.id, "topic": t.id, "set": t.set, "text": c.text} for t in scored for c in t.citances]
    sentences = [{"topic": t.id, **sentence._asdict()} for t in scored for sentence in t.paper.sentences]
    qrels = [f"{c.id} 0 {t.paper.sentences[n].sid} 1\n" for t in scored for c in t.citances for n in c.targets]
    for name, rows in (("citances.jsonl", citances), ("sentences.jsonl", sentences)):
        write_atomically(folder / name, "".join(json.dumps(row) + "\n" for row in rows).encode())
    write_atomically(folder / "qrels.txt", "".join(qrels).encode())
