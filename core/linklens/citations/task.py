"""A citation task as three files: CL-SciSumm's, for a ranker of one's own, or a labelled set of one's own."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from linklens.corpora.decoding import read_bytes, read_text
from linklens.corpora.formats import jsonl
from linklens.corpora.papers.paper import MAX_SENTENCES, Paper, Sentence
from linklens.corpora.public.scisumm import EXTRA, Citance, Topic
from linklens.errors import LinklensError
from linklens.files import write_atomically

TASK_FILES = CITANCES, SENTENCES, QRELS = "citances.jsonl", "sentences.jsonl", "qrels.txt"
POOLED = "pooled"
_USUAL_SET = "all"


def task_files(folder: Path) -> list[Path]:
    return [folder / name for name in TASK_FILES]


def write_task(topics: Sequence[Topic], folder: Path) -> None:
    for name, data in _contents(topics).items():
        write_atomically(folder / name, data)


def require_no_other_task(topics: Sequence[Topic], folder: Path) -> None:
    """A labelled set of one's own has the same names, and may have begun as a copy of this one."""
    for name, data in _contents(topics).items():
        if os.path.isfile(folder / name) and read_bytes(folder / name) not in (data, b""):  # noqa: PTH113
            raise LinklensError(f"{folder / name} holds another task, which would be lost. Choose another folder.")


def _contents(topics: Sequence[Topic]) -> dict[str, bytes]:
    """The citances and sentences under the ids that a run file uses, with the targets as TREC qrels."""
    scored = [topic for topic in topics if topic.set != EXTRA]
    citances = [{"id": c.id, "topic": t.id, "set": t.set, "text": c.text} for t in scored for c in t.citances]
    sentences = [
        {"topic": t.id, "sid": sid, "text": text, "section": section}
        for t in scored
        for sid, text, section, _ in t.paper.sentences
    ]
    qrels = [f"{c.id} 0 {t.paper.sentences[n].sid} 1\n" for t in scored for c in t.citances for n in c.targets]
    lines = [[json.dumps(row) + "\n" for row in rows] for rows in (citances, sentences)]
    return {name: "".join(own).encode() for name, own in zip(TASK_FILES, [*lines, qrels], strict=True)}


def read_task(folder: Path) -> list[Topic]:
    return read_labels(folder)[0]


def left_out_note(unlabelled: Sequence[str]) -> str:
    if len(unlabelled) == 1:
        return f"The citance {unlabelled[0]} has no target in {QRELS} and is left out."
    return f"{len(unlabelled):,} citances have no target in {QRELS} and are left out, such as {unlabelled[0]}."


def read_labels(folder: Path) -> tuple[list[Topic], list[str]]:
    """The topics, and the ids of the citances that are left out of them for having no target."""
    for name in TASK_FILES:
        if not os.path.isfile(folder / name):  # noqa: PTH113
            raise LinklensError(f"{folder} has no {name}. A task is a folder with {', '.join(TASK_FILES)}.")
    papers = _read_papers(folder / SENTENCES)
    rows: dict[str, tuple[str, str]] = {}
    sets: dict[str, str] = {}
    for where, row in _rows(folder / CITANCES):
        citance, topic, text = (_field(row, name, where) for name in ("id", "topic", "text"))
        set_name = _USUAL_SET if row.get("set") in (None, "") else _field(row, "set", where)
        if citance in rows or len(citance.split()) > 1:
            raise LinklensError(f"{where}: the id {citance!r} is given twice, or has a space in it.")
        if topic not in papers:
            raise LinklensError(f"{where}: {SENTENCES} has no sentence of the topic {topic!r}.")
        if sets.setdefault(topic, set_name) != set_name:
            raise LinklensError(f"{where}: the topic {topic!r} is in the set {sets[topic]!r} already.")
        if set_name in (POOLED, EXTRA) or "," in set_name:
            raise LinklensError(f"{where}: a set cannot be called {POOLED} or {EXTRA}, or have a comma in its name.")
        rows[citance] = topic, text
    targets = _read_targets(folder / QRELS, {citance: papers[topic] for citance, (topic, _) in rows.items()})
    if not targets:
        raise LinklensError(f"{folder / QRELS}: no citance has a target.")
    by_topic: dict[str, list[Citance]] = {}
    for citance, (topic, text) in rows.items():
        if citance in targets:
            by_topic.setdefault(topic, []).append(Citance(citance, text, "", tuple(sorted(targets[citance]))))
    topics = [
        Topic(Paper(topic, tuple(papers[topic].values())), tuple(citances), sets[topic])
        for topic, citances in by_topic.items()
    ]
    return topics, [citance for citance in rows if citance not in targets]


def _rows(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    if not (text := read_text(path)).strip():
        raise LinklensError(f"{path}: the file is empty.")
    return jsonl.records(text, str(path))


def _field(row: Mapping[str, Any], name: str, where: str) -> str:
    value = row.get(name)
    if isinstance(value, bool) or not isinstance(value, str | int | float) or not str(value).strip():
        raise LinklensError(f'{where}: "{name}" is missing, empty or not text.')
    return value.strip() if isinstance(value, str) else str(value).removesuffix(".0")


def _read_papers(path: Path) -> dict[str, dict[str, Sentence]]:
    """By topic, then by sid. They are in the order of their sids, which is what a width counts along."""
    papers: dict[str, dict[str, Sentence]] = {}
    for where, row in _rows(path):
        paper = papers.setdefault(_field(row, "topic", where), {})
        sid = _field(row, "sid", where)
        if not re.fullmatch("[0-9]{1,9}", sid) or str(int(sid)) in paper:
            raise LinklensError(f"{where}: the sid {sid[:20]!r} is not a whole number, or is given twice in its topic.")
        if len(paper) == MAX_SENTENCES:
            raise LinklensError(f"{where}: over the limit of {MAX_SENTENCES:,} sentences for a paper.")
        text = "" if row.get("text") == "" else _field(row, "text", where)
        paper[str(int(sid))] = Sentence(int(sid), text, str(row.get("section") or "").strip())
    return {topic: dict(sorted(paper.items(), key=lambda item: item[1].sid)) for topic, paper in papers.items()}


def _read_targets(path: Path, paper_of: Mapping[str, Mapping[str, Sentence]]) -> dict[str, set[int]]:
    targets: dict[str, set[int]] = {}
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        fields = line.split()
        where = f"{path}, line {number}"
        if not fields or (fields[0].startswith("#") and fields[0] not in paper_of):
            continue
        if len(fields) != 4 or not re.fullmatch(r"-?[0-9]{1,9}(\.[0-9]+)?", fields[3]):
            raise LinklensError(f"{where}: expected CITANCE 0 SID RELEVANCE, as in paper:1 0 17 1.")
        citance, _, sid, relevance = fields
        if citance not in paper_of:
            raise LinklensError(f"{where}: {CITANCES} has no citance {citance!r}.")
        if sid not in paper_of[citance]:
            raise LinklensError(f"{where}: the paper that {citance} cites has no sentence with sid {sid!r}.")
        if float(relevance) > 0:
            targets.setdefault(citance, set()).add(list(paper_of[citance]).index(sid))
    return targets
