"""The library's side of patching."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from linklens.api.frames import head_frame
from linklens.api.given import Given, model_and_revision, pairs_name
from linklens.api.head_study import HeadList, HeadStudy
from linklens.errors import LinklensError
from linklens.figures.circuit import circuit_picture
from linklens.figures.patching import effect_against_links, effect_heatmap, preferences
from linklens.head import HeadLike, parse_head, write_heads
from linklens.reports.methods.causal import of_patching
from linklens.reports.methods.paragraph import Methods
from linklens.reports.patching import cutting, summary, task
from linklens.reports.patching import heads as reports
from linklens.reports.patching.circuit import CircuitView
from linklens.studies.causal.patching import Patched, PatchRequest
from linklens.studies.heads.leaders import run_on_novels

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go


class PatchStudy:
    """How much of a model's change of mind each head carries. The methods' examples use this one, which is shipped:

    >>> patched = linklens.patch("openai-community/gpt2", "indirect-object", cut=True, circuit=True)
    """

    def __init__(self, patched: Patched) -> None:
        self._patched = patched
        self._whole = patched.whole
        self._chosen = patched.chosen

    def __repr__(self) -> str:
        return f"<{self.finding()}>"

    def finding(self) -> str:
        """Whether the model does the task at all, and then which heads carry it.

        >>> print(patched.finding())
        gpt2 does the task on these 48 pairs: ...
        """
        whole = self._whole
        advice = task.next_step(whole) if summary.needs_more_pairs(self._patched) else ""
        where = reports.what_it_lacks(whole) or reports.where_finding(whole, None)
        return " ".join(filter(None, [*summary.findings(self._patched), where, *task.notes(whole), advice]))

    def methods(self) -> Methods:
        """A paragraph for a paper, as in `HeadStudy.methods`.

        >>> print(patched.methods())
        We patched the attention heads of openai-community/gpt2 (revision ...
        """
        return of_patching(self._patched)

    def gaps(self) -> pd.DataFrame:
        """Each pair's two preferences, and the gap between them. Look here when the pairs are too few to tell.

        >>> len(patched.gaps())
        48
        """
        return task.gap_table(self._whole).to_frame()

    def heads(self) -> pd.DataFrame:
        """Every head's effect with its 95% interval, the largest first. It is empty where the task is not done.

        `at_changed`, `between` and `at_last` say where in the prompt it acts, and add up to its `estimate`.

        >>> patched.heads().exact[:10].all().item()
        True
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

    def cut(self) -> pd.DataFrame:
        """The effect of cutting the link to the antecedent: in the chosen heads, in random ones, and in all.

        >>> patched.cut().set.tolist()[-2:]
        ['random 5', 'all']
        """
        if self._patched.cut is None:
            raise LinklensError("No link was cut. Ask for it with patch(…, cut=True).")
        return cutting.cut_table(self._whole, self._patched.cut).to_frame()

    def circuit(self, head: HeadLike | None = None) -> go.Figure:
        """The heads that matter most, each at the word where it acts, and the strongest paths among them.

        Args:
            head: One of those heads, to show what it attends to.

        >>> patched.circuit("9.9").write_html("circuit.html")
        """
        view = self._circuit()
        selected = None if head is None else parse_head(head)
        if selected is not None and selected not in view.nodes:
            raise LinklensError(f"{selected} is not in the circuit, which has {write_heads(view.nodes)}.")
        return circuit_picture(view, together=self._chosen.meta.heads if self._chosen else (), selected=selected)

    def circuit_paths(self) -> pd.DataFrame:
        """Every path among the circuit's heads, the strongest first.

        >>> patched.circuit_paths().columns.tolist()
        ['sender', 'receiver', 'through', 'effect', 'low', 'high', 'exact']
        """
        return self._circuit().path_table().to_frame()

    def _circuit(self) -> CircuitView:
        if not self._whole.does_the_task:
            raise LinklensError(task.task_finding(self._whole))
        if self._patched.circuit is None:
            raise LinklensError("No circuit was followed. Ask for it with patch(…, circuit=True).")
        return CircuitView(
            self._whole, self._patched.circuit, run_on_novels(self._whole.meta.model.ref), self._patched.cut
        )

    def heatmap(self) -> go.Figure:
        """Each head's effect, by layer and head.

        >>> patched.heatmap().write_html("effects.html")
        """
        return effect_heatmap(self._whole, self._chosen.meta.heads if self._chosen else ())

    def gap_chart(self) -> go.Figure:
        """Each pair's gap, which shows whether the model does the task.

        >>> patched.gap_chart().write_html("gaps.html")
        """
        return preferences(self._whole)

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
    cut: bool = False,
    antecedent: str | None = None,
    circuit: bool = False,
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
        pairs: gender, same-gender, winobias, indirect-object or a file. Or dictionaries or a data frame, with prompt,
            answer, other_prompt and other_answer, and for `cut` an antecedent.
        tokenizer: A loaded model's.
        heads: Also patch these together, beside random heads of the same layers.
        cut: Also cut those heads' link from the changed word to its antecedent. By default, the best five on novels.
        antecedent: For `cut`: these words of every prompt, whatever its pair names.
        circuit: Also follow the paths among the heads that matter most.
        at: onward patches from the first differing token to the prompt's end, and changed only the differing ones.
        exact: Patch every head. Otherwise the 16 largest and any that are named are, and the rest are estimated.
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
        cut=cut,
        antecedent=antecedent,
        circuit=circuit,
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
