"""The methods of ablation, patching and paths."""

from linklens.coreference.patching import MIN_PAIRS_TO_TEST
from linklens.corpora.prompt_pairs import BUILT_IN_PAIRS
from linklens.corpora.public.credits import CREDITS
from linklens.intervals import DRAWS
from linklens.models import short_name
from linklens.reports.ablation import MIN_PASSAGES_TO_JUDGE
from linklens.reports.methods import runs
from linklens.reports.methods.paragraph import Methods, Sentence, heads_named, many, model_in, software
from linklens.reports.patching.task import OnPairs
from linklens.store.attachments import Ablation
from linklens.store.patching import HeadPaths
from linklens.store.runs import Run
from linklens.studies.causal.ablation import TOKENS_AFTER
from linklens.studies.causal.patching import Patched
from linklens.studies.heads.leaders import run_on_novels

_PLACES = {"onward": "from the first token that differs onward", "changed": "at the tokens that differ"}
_PREFERENCE = (
    "A prompt's preference is the mean log probability of the first answer's tokens minus that of the other answer's, "
    "and a pair's gap is the difference between its two prompts' preferences."
)


def of_ablation(run: Run, ablation: Ablation) -> Methods:
    meta = ablation.meta
    replacement = "zero" if meta.mode == "zero" else "its mean over the passages used"
    cut = f", each cut to its first {meta.max_tokens:,} tokens" if meta.max_tokens else ""
    intervals = f"We give no intervals, since there were fewer than {MIN_PASSAGES_TO_JUDGE} passages to resample."
    if len(meta.passages) >= MIN_PASSAGES_TO_JUDGE:
        intervals = (
            f"The 95% intervals are percentile intervals from {DRAWS:,} bootstrap draws of the passages and of the "
            "random sets."
        )
    measure = runs.ranked_first(run, meta.heads)
    return Methods(
        f"In {model_in(run.meta.model, run.options.dtype)} we switched off {heads_named(meta.heads)}, by "
        f"replacing a head's output with {replacement}.",
        f"No other head scored higher by {measure} on the corpus." * bool(measure),
        runs.corpus(run),
        runs.passages(run),
        f"The ablation used {len(meta.passages):,} of them{cut}.",
        "None was held out, so heads that were picked by their scores on this corpus had seen these passages.",
        f"We measured the next-token loss on anaphors, on the {TOKENS_AFTER} tokens after each and elsewhere, and the "
        "link F1 of the heads in later layers.",
        f"The controls were {many(len(meta.controls), 'random set')} of as many heads from the same layers "
        f"(seed {meta.seed}).",
        intervals,
        software([meta.provenance]),
    )


def _pairs(found: OnPairs) -> list[Sentence]:
    meta = found.meta
    used = f"We used {many(len(found.own), 'pair')} of prompts from "
    sampled = ", an evenly spaced sample" * bool(meta.sample)
    source: Sentence = f"{used}{short_name(meta.pairs)}{sampled}."
    if credit := CREDITS.get(meta.pairs):
        source = f"{used}the type 1 sentences of {credit.title}", credit, f"{sampled}."
    elif described := BUILT_IN_PAIRS.get(meta.pairs):
        source = (
            f"{used}Linklens's model-written templates “{meta.pairs}” ({described[0].lower()}{described[1:]}){sampled}."
        )
    after = "They follow the task of Wang et al. (2022)." * (meta.pairs == "indirect-object")
    unequal = f"We left out {many(meta.left_out, 'pair')} whose prompts differ in length." * bool(meta.left_out)
    return [source, after, unequal, _PREFERENCE]


def _effects(found: OnPairs, exact: str) -> list[Sentence]:
    if not found.does_the_task:
        return ["The gaps did not show that the model does the task, so we give no effects."]
    estimated = not found.exact.all()
    how = (
        f"Effects were estimated from gradients, and {int(found.exact.sum()):,} of the {len(found.exact):,} {exact}, "
        "the largest among them, were run exactly."
    )
    intervals = "The 95% intervals are t intervals over pairs, by the delta method."
    if len(found.own) < MIN_PAIRS_TO_TEST:
        intervals = f"We give no intervals, since there were fewer than {MIN_PAIRS_TO_TEST} pairs."
    return [
        "An effect is the mean fall in preference over the mean gap.",
        how if estimated else "Every effect was run exactly.",
        intervals,
        "No pairs were held out, so the largest effects were picked on the pairs that they describe.",
    ]


def of_patching(patched: Patched) -> Methods:
    whole, chosen, cut, circuit = patched
    more: list[Sentence] = []
    if chosen and chosen.meta.controls:
        more.append(
            f"We also patched {heads_named(chosen.meta.heads)} as one set, beside "
            f"{many(len(chosen.meta.controls), 'random set')} from the same layers (seed {chosen.meta.seed})."
        )
        novels = run_on_novels(whole.meta.model.ref)
        if novels and (measure := runs.ranked_first(novels, chosen.meta.heads)):
            credit = CREDITS[novels.corpus]
            more.append((f"No other head linked better by {measure} on {credit.title}", credit, "."))
    if cut and whole.does_the_task:
        more.append(
            "To cut their link, we moved the attention that the anaphor gives to its antecedent to the start token, in "
            "these heads, in the random sets and in all heads."
        )
    if circuit:
        paths = ", and the strongest direct paths among them" * bool(circuit.paths)
        more.append(
            f"The circuit shows {many(len(circuit.meta.heads), 'head')} with large effects{paths}; it is a summary, "
            "and was not tested for being complete."
        )
    return Methods(
        f"We patched the attention heads of {model_in(whole.meta.model, whole.meta.dtype)}.",
        *_pairs(whole),
        f"A patch ran one prompt with a head's output taken from its run on the other, {_PLACES[whole.meta.at]}.",
        *_effects(whole, "heads"),
        *more,
        software(one.meta.provenance for one in patched if one),
    )


def of_paths(found: HeadPaths) -> Methods:
    meta = found.meta
    return Methods(
        f"We patched the direct paths to and from {meta.head.label} in {model_in(meta.model, meta.dtype)}.",
        *_pairs(found),
        "A patch recomputed one head's query, key or value with an earlier head's output taken from its run on the "
        f"other prompt, {_PLACES[meta.at]}; everything after that ran freely.",
        *_effects(found, "paths"),
        software([meta.provenance]),
    )
