"""The library's side of patching."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from linklens.api.frames import head_frame
from linklens.api.given import Given, model_and_revision, pairs_name
from linklens.api.head_study import HeadList, HeadStudy
from linklens.errors import LinklensError
from linklens.figures.patching import effect_against_links, effect_heatmap
from linklens.head import write_heads
from linklens.reports import patching as reports
from linklens.studies.causal.patching import Patched, PatchRequest

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go


class PatchStudy:
    """How much of a model's change of mind each head carries. The methods' examples use this one, which is shipped:

    >>> patched = linklens.patch("openai-community/gpt2", "gender", heads="3.0,0.5,0.1,1.11,5.10")
    """

    def __init__(self, patched: Patched) -> None:
        self._whole, self._chosen = patched

    def __repr__(self) -> str:
        return f"<{self.finding()}>"

    def finding(self) -> str:
        """Whether the model does the task at all, and then which heads carry it.

        >>> print(patched.finding())
        gpt2 does the task on these 48 pairs: ...
        """
        return " ".join([*reports.findings(self._whole, self._chosen), *reports.notes(self._whole)])

    def heads(self) -> pd.DataFrame:
        """Every head's effect with its 95% interval, the largest first. It is empty where the task is not done.

        >>> int(patched.heads().exact.sum())
        16
        """
        return head_frame(reports.head_table(self._whole))

    def chosen(self) -> pd.DataFrame:
        """The exact effect of the heads that were named, and of each draw of random heads.

        >>> patched.chosen().set.tolist()[:2]
        ['chosen', 'random 1']
        """
        if self._chosen is None:
            raise LinklensError("No heads were chosen. Name them with patch(…, heads=…).")
        return reports.set_table(self._whole, self._chosen).to_frame()

    def heatmap(self) -> go.Figure:
        """Each head's effect, by layer and head.

        >>> patched.heatmap().write_html("effects.html")
        """
        return effect_heatmap(self._whole, self._chosen.meta.heads if self._chosen else ())

    def against_links(self, study: HeadStudy) -> go.Figure:
        """Each head's effect against its link F1: which heads look, and which matter.

        Args:
            study: A scan of the same model.

        >>> patched.against_links(linklens.scan_heads("openai-community/gpt2", "litbank")).write_html("both.html")
        """
        return effect_against_links(self._whole, study._run)


def patch(
    model: Any,
    pairs: Given = "gender",
    *,
    tokenizer: Any = None,
    heads: HeadList | None = None,
    at: str = "onward",
    exact: bool = False,
    sample: int | None = None,
    draws: int = 5,
    seed: int = 0,
    dtype: str | None = None,
    device: str | None = None,
    revision: str | None = None,
    force: bool = False,
) -> PatchStudy:
    """Run each prompt with a head's output taken from the other prompt of its pair, and see how the answer moves.

    Args:
        model: A decoder's Hugging Face id, a folder, or a loaded model with its language-model head.
        pairs: gender, same-gender, winobias or a file. Or dictionaries or a data frame, with prompt, answer,
            other_prompt and other_answer.
        tokenizer: A loaded model's.
        heads: Also patch these together, beside random heads of the same layers.
        at: onward patches from the first differing token to the prompt's end, and changed only the differing ones.
        exact: Patch every head. Otherwise all but the 16 largest effects are estimated from gradients.
        sample: Only so many pairs, evenly spaced.
        draws: How many sets of random heads.
        seed: For drawing them.
        dtype: As in `scan_heads`.
        device: As in `scan_heads`.
        revision: A branch, tag or commit of the model.
        force: Compute it again, whatever is stored or shipped.

    >>> len(linklens.patch("openai-community/gpt2", "winobias").heads())
    144
    """
    name, revision = model_and_revision(model, tokenizer, revision)
    request = PatchRequest(
        model=name,
        pairs=pairs_name(pairs),
        heads=None if heads is None else write_heads(heads),
        at=at,
        exact=exact,
        sample=sample,
        draws=draws,
        seed=seed,
        dtype=dtype,
        device=device,
        revision=revision,
        force=force,
    )
    return PatchStudy(request.perform())
