"""What a site holds, what its maker is told first, and the writing of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from plotly.offline import get_plotlyjs

from linklens.corpora.load import BUILT_IN
from linklens.errors import LinklensError, log
from linklens.models import short_name
from linklens.progress import working_on
from linklens.publishing import causal_pages, head_pages
from linklens.publishing.citation_pages import citation_pages
from linklens.publishing.combination_pages import combination_pages, families
from linklens.publishing.folder import checked_folder, write_site
from linklens.publishing.frame import Frame, assets
from linklens.publishing.page import Page, short_key
from linklens.publishing.passage_files import PassageFiles
from linklens.reports import plain
from linklens.reports.passages import opening_words
from linklens.reports.public_names import without_folders
from linklens.store.runs import Run
from linklens.studies.downloads import in_bytes
from linklens.studies.heads.slicing import can_add_slices, with_every_slice
from linklens.studies.texts import passages_of
from linklens.warning import warning_once_each

INDEX = "index.html"
_NAMED_PAIRS = 5


@dataclass(frozen=True)
class Published:
    start: Path  # its index.html
    files: list[Path]

    @property
    def size(self) -> int:
        return sum(file.stat().st_size for file in self.files)

    @property
    def summary(self) -> str:
        return (
            f"Wrote {len(self.files):,} files ({in_bytes(self.size)}). Open {self.start}, or upload the whole folder."
        )


@dataclass(frozen=True)
class Site:
    """Only what is stored is published, so no model is run. It opens on the first run."""

    runs: Sequence[Run]
    citations: bool = False
    own_pairs: bool = False
    credit: str | None = None  # the makers and licence of the user's own corpus

    @cached_property
    def _distinct_runs(self) -> list[Run]:
        return list({run.key: run for run in self.runs}.values())

    @property
    def own_corpora(self) -> list[str]:
        return list(dict.fromkeys(short_name(run.corpus) for run in self.runs if run.corpus not in BUILT_IN))

    @property
    def own_prompts(self) -> list[str]:
        """Each set of the user's pairs that could be included, by its file and its first words."""
        maps = (one for run in self.runs for one in causal_pages.patch_maps(run, own_pairs=True))
        named = ((short_name(one.meta.pairs), one.meta.example) for one in maps if causal_pages.is_on_own_pairs(one))
        return list(dict.fromkeys(name + (f" (“{opening_words(pair[0])}”)" if pair else "") for name, pair in named))

    def what_becomes_public(self) -> list[str]:
        said = []
        if corpora := self.own_corpora:
            said.append(
                f"The site will hold the text and labels of {plain.listed(corpora)}, in full. They will be public: "
                "anyone who can open the site can read and copy them, and the names given to documents and entities. "
                "They are as they were scanned, without any later edit to the file."
            )
        if self.credit and len(corpora) > 1:
            said.append("The one credit is put on each of those corpora.")
        if self.own_pairs and (prompts := self.own_prompts):
            more = [f"{len(prompts) - _NAMED_PAIRS} more"] * (len(prompts) > _NAMED_PAIRS)
            listed = plain.listed([*prompts[:_NAMED_PAIRS], *more])
            said.append(f"Words from the prompts that you patched this model on will be public: {listed}.")
        return said

    def what_is_missing(self) -> list[str]:
        return [
            f"{run.title} has every head's links on {mapped} of its {len(run.ids)} passages, and the site shows only "
            f"those that are stored. `linklens runs fill {run.key}` computes the rest, which runs the model."
            for run in self._distinct_runs
            if (mapped := len(run.passages_holding(run.heads))) < len(run.ids)
        ]

    def what_is_replaced(self, output: str | Path, shown: Sequence[str]) -> list[str]:
        """`shown` are the runs of the site that is there."""
        kept = {short_key(run) for run in self.runs}
        return [
            f"The site in {output} shows the run {key}. Links to its pages will break, unless it is published too."
            for key in shown
            if key not in kept
        ]

    def publish(self, output: str | Path) -> Published:
        folder, shown = checked_folder(output)
        if not self.runs:
            raise LinklensError("A site needs a run to show.")
        if self.credit and not self.own_corpora:
            log.warning("The credit is not used. It is for a corpus of your own, and a built-in one has its own.")
        if not self.own_pairs and self.own_prompts:
            log.warning("Patching on your own prompts is left out. --own-pairs makes it public too.")
        for text in (*self.what_becomes_public(), *self.what_is_missing(), *self.what_is_replaced(output, shown)):
            log.warning(text)
        with warning_once_each():
            return Published(folder / INDEX, write_site(folder, self._files()))

    def _files(self) -> Iterator[tuple[str, bytes]]:
        pages: list[Page] = []
        for stored in self._distinct_runs:
            sliced = with_every_slice(stored) if can_add_slices(stored) else stored
            run, passages = without_folders(sliced, passages_of(stored, download=True))
            combined = families(run)
            with working_on(f"Drawing the pages of {run.title}"):
                pages += [
                    *head_pages.heatmap_pages(run),
                    head_pages.passage_page(run),
                    *combination_pages(run, combined),
                    *head_pages.condition_pages(run),
                    *causal_pages.patching_pages(run, causal_pages.patch_maps(run, own_pairs=self.own_pairs)),
                    *causal_pages.ablation_pages(run),
                ]
            for name, contents in PassageFiles(run, passages, [one for family in combined for one in family.shown]):
                yield f"data/{short_key(run)}/{name}.js", contents
        pages += citation_pages() if self.citations else ()
        frame = Frame(pages, self.credit)
        texts = assets() | {"plotly.min.js": get_plotlyjs()} | {page.file: frame.around(page) for page in pages}
        for name, text in (texts | {INDEX: texts[pages[0].file]}).items():
            yield name, text.encode(errors="replace")
