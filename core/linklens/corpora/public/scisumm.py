"""The CL-SciSumm topics: a cited paper, and citances with the sentences that annotators linked them to."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from linklens.corpora.decoding import read_text
from linklens.corpora.papers.paper import Paper
from linklens.corpora.papers.scisumm_xml import plain, xml_sentences
from linklens.corpora.public.download import require
from linklens.errors import LinklensError, log
from linklens.keys import digest

SETS = {"tac2014": "Training-Set-2016", "dsa2016": "Development-Set-Apr8", "srd2016": "Test-Set-2016"}
EXTRA = "extra"
_EXTRA_FOLDER = "From-Training-Set-2018"

_RECORD = re.compile(r"(?=Cita(?:nce|tion) Number\s*:)")
# Fields are found by name, since their text may hold the pipe that separates them.
_FIELD = re.compile(
    r"\|\s*(Reference (?:Article|Offset|Text)|Citing Article|Citation (?:Marker Offset|Marker|Offset|Text)"
    r"|Discourse Facet|Annotator)\s*:"
)


@dataclass(frozen=True)
class Citance:
    id: str  # the topic and the record's place in its file, since citance numbers repeat
    text: str
    citing_paper: str
    targets: tuple[int, ...]  # positions in the paper's sentences


@dataclass(frozen=True)
class Topic:
    paper: Paper
    citances: tuple[Citance, ...]
    set: str

    @property
    def id(self) -> str:
        return self.paper.id

    @cached_property
    def queries(self) -> list[str]:
        return [citance.text for citance in self.citances]

    @cached_property
    def key(self) -> str:
        return digest(self.id, self.paper.key, [(citance.text, citance.targets) for citance in self.citances])

    @property
    def triplets(self) -> int:
        """(citance, target, other sentence)."""
        return sum(len(c.targets) * (len(self.paper.sentences) - len(c.targets)) for c in self.citances)


def load_topics(*, download: bool = True) -> tuple[list[Topic], list[str]]:
    """The three sets, then the 2018 topics that are in none of them; and what could not be used."""
    files = require("scisumm", download=download)
    warnings: list[str] = []
    topics: dict[str, Topic] = {}
    for name, folder in (SETS | {EXTRA: _EXTRA_FOLDER}).items():
        for xml in files:
            if xml.suffix == ".xml" and xml.parents[2].name == folder and xml.stem not in topics:
                topics[xml.stem] = read_topic(xml.parents[1], name, warnings)
    return list(topics.values()), warnings


def _read_published(path: Path) -> str:
    """Some are Windows-1252. Their bytes are pinned and the tests check how they read, so users need no warning."""
    return read_text(path, log.debug)


def read_topic(folder: Path, set_name: str, warnings: list[str]) -> Topic:
    xml = next(folder.glob("Reference_XML/*.xml"))
    paper = Paper(xml.stem, tuple(xml_sentences(_read_published(xml), xml.name, warnings)))
    # Beside an .annv3.txt, an .ann.txt has obsolete character offsets.
    annotations = [*folder.glob("annotation/*.annv3.txt"), *folder.glob("annotation/*.ann.txt")]
    if not annotations:
        raise LinklensError(f"{folder}: there is no annotation file.")
    position = {sentence.sid: index for index, sentence in reversed(list(enumerate(paper.sentences)))}
    citances = []
    for number, record in enumerate(_RECORD.split(_read_published(annotations[0]))[1:], start=1):
        parts = _FIELD.split(record)
        fields = dict(reversed(list(zip(parts[1::2], parts[2::2], strict=True))))  # the first of a repeated field
        sids = [int(sid) for sid in re.findall(r"\d+", fields.get("Reference Offset", ""))]
        text = plain(fields.get("Citation Text", ""))
        where = f"{annotations[0].name}, record {number}"
        if unknown := [sid for sid in sids if sid not in position]:
            warnings.append(f"{where}: the paper has no sentence {unknown}, so that target is left out.")
        targets = tuple(sorted({position[sid] for sid in sids if sid in position}))
        if targets and text:
            citing = fields.get("Citing Article", "").strip().removesuffix(".xml").removesuffix(".txt")
            citances.append(Citance(f"{paper.id}:{number}", text, citing, targets))
        else:
            warnings.append(f"{where}: it has no {'target' if text else 'citation text'}, and is left out.")
    return Topic(paper, tuple(citances), set_name)
