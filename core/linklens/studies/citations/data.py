"""What a citation experiment is run on: CL-SciSumm, or a labelled set of the user's own."""

from functools import cached_property
from pathlib import Path
from typing import Annotated

from linklens.citations.ranker import Remember
from linklens.citations.task import left_out_note, read_labels
from linklens.corpora.public.download import is_downloaded
from linklens.corpora.public.scisumm import EXTRA, SETS, Topic, load_topics
from linklens.errors import log
from linklens.store.schema import TopicMeta
from linklens.store.steps import Steps
from linklens.store.tasks import Task, data_key, keep_task
from linklens.studies.requests import Flag
from linklens.warning import warn_once_each

TaskFolder = Annotated[Path | None, Flag("Your own labelled set: a folder with the files that citation-task writes.")]


class CitationData:
    """CL-SciSumm is read only if something needs it, so that shipped results open without it."""

    def __init__(self, folder: Path | None) -> None:
        self.task: Task | None = None
        self.sets = list(SETS)
        if folder:
            self.topics, unlabelled = read_labels(folder)
            self.task = keep_task(self.topics, folder.resolve().name)
            if unlabelled:
                log.warning(left_out_note(unlabelled))
                self.task.keep_left_out(unlabelled)
            self.sets = list(dict.fromkeys(topic.set for topic in self.topics))

    @cached_property
    def topics(self) -> list[Topic]:
        return read_topics()

    @property
    def scored(self) -> list[Topic]:
        return [topic for topic in self.topics if topic.set != EXTRA]

    @cached_property
    def key(self) -> str:
        return data_key(self.topics)

    def fits(self, key: str) -> bool:
        """With the corpus at hand, only a result on those very files will do."""
        return key == self.key if self.task or is_downloaded("scisumm") else True


def read_topics() -> list[Topic]:
    topics, warnings = load_topics()
    warn_once_each(warnings)
    return topics


def describe_topic(topic: Topic) -> TopicMeta:
    return TopicMeta(
        id=topic.id,
        sentences=len(topic.paper.sentences),
        citing_papers=len({citance.citing_paper for citance in topic.citances}),
        citances=len(topic.citances),
        targets=sum(len(citance.targets) for citance in topic.citances),
        triplets=topic.triplets,
    )


def remembering(*, force: bool = False) -> Remember:
    """Keeps a model's scores on disk: they are most of the cost of the rankers that share them."""
    return Steps("meaning", force=force).find_or_compute
