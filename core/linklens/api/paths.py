"""The library's side of path patching."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from linklens.api.frames import head_frame
from linklens.api.given import Given, model_and_revision, pairs_name
from linklens.head import HeadLike, parse_head
from linklens.reports.methods.causal import of_paths
from linklens.reports.methods.paragraph import Methods
from linklens.reports.patching import paths as reports
from linklens.reports.patching import task
from linklens.store.patching import HeadPaths
from linklens.studies.causal.paths import PathsRequest

if TYPE_CHECKING:
    import pandas as pd


class PathStudy:
    """What feeds one head, and what reads it. The methods' examples use this one, which is shipped:

    >>> followed = linklens.paths("openai-community/gpt2", "indirect-object", head="9.9")
    """

    def __init__(self, found: HeadPaths) -> None:
        self._found = found

    def __repr__(self) -> str:
        return f"<{self.finding()}>"

    def finding(self) -> str:
        """Whether the model does the task at all, and then the strongest path on each side of the head.

        >>> print(followed.finding())
        gpt2 does the task on these 48 pairs: ... L9 H9 is fed most by L8 H6, through its query, ...
        """
        advice = [task.next_step(self._found)] if task.is_too_few(self._found) else []
        return " ".join([*reports.paths_findings(self._found), *advice])

    def senders(self) -> pd.DataFrame:
        """Each earlier head's effect `through` this head's query, key and value, the largest first.

        >>> followed.senders().through[0]
        'query'
        """
        return head_frame(reports.side_table(self._found, "senders"))

    def readers(self) -> pd.DataFrame:
        """This head's effect `through` each later head's query, key and value, the largest first.

        >>> len(followed.readers())
        72
        """
        return head_frame(reports.side_table(self._found, "readers"))

    def methods(self) -> Methods:
        """A paragraph for a paper, as in `HeadStudy.methods`.

        >>> print(followed.methods())
        We patched the direct paths to and from L9 H9 in ...
        """
        return of_paths(self._found)

    def gaps(self) -> pd.DataFrame:
        """Each pair's two preferences, and the gap between them.

        >>> len(followed.gaps())
        48
        """
        return task.gap_table(self._found).to_frame()


def paths(
    model: Any,
    pairs: Given = "gender",
    *,
    head: HeadLike,
    tokenizer: Any = None,
    sample: int | None = None,
    dtype: str | None = None,
    device: str | None = None,
    revision: str | None = None,
    force: bool = False,
) -> PathStudy:
    """Find the earlier heads that feed a head's query, key or value, and the later heads that read it.

    Every path is estimated from one backward pass, and the largest are run exactly.

    Args:
        model: As in `patch`, of a tested family and with no hooks.
        pairs: As in `patch`.
        head: As in "9.9" or (9, 9).
        tokenizer: A loaded model's.
        sample: Only so many pairs, evenly spaced.
        dtype: As in `scan_heads`.
        device: As in `scan_heads`.
        revision: A branch, tag or commit of the model.
        force: Compute it again, whatever is stored or shipped.

    >>> linklens.paths("openai-community/gpt2", "indirect-object", head="9.9").senders()["head"][0]
    'L8 H6'
    """
    name, revision = model_and_revision(model, tokenizer, revision)
    request = PathsRequest(
        model=name,
        pairs=pairs_name(pairs),
        head=str(parse_head(head)),
        sample=sample,
        dtype=dtype,
        device=device,
        revision=revision,
        force=force,
    )
    return PathStudy(request.perform())
