"""Running a prompt with some heads' outputs taken from the run of another, and estimating that for every head."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import torch
from torch import Tensor

from linklens.arrays import Floats
from linklens.attention.hardware import memory_advice
from linklens.attention.hook import Observer, watching
from linklens.attention.model import Model
from linklens.attention.replay import recording, replaying, skippable_layers
from linklens.corpora.prompt_pairs import PromptPair
from linklens.errors import LinklensError, first_line, log
from linklens.head import Head

# A batch is sized so that what the backward pass keeps of it stays near this.
_BATCH_BYTES = 2e9
_BATCH_TOKENS = 1024

Tokens = list[int]


class TokenPair(NamedTuple):
    prompt: Tokens  # with the start token
    other_prompt: Tokens
    answers: tuple[Tokens, Tokens]

    @property
    def lines_up(self) -> bool:
        return len(self.prompt) == len(self.other_prompt)

    @property
    def changed(self) -> list[int]:
        return [n for n, (one, other) in enumerate(zip(self.prompt, self.other_prompt, strict=True)) if one != other]

    @property
    def onward(self) -> list[int]:
        """From the first changed token to the prompt's end."""
        return list(range(min(self.changed, default=len(self.prompt)), len(self.prompt)))

    @property
    def endings(self) -> list[Tokens]:
        """What follows a prompt in the input. One row serves both answers if they part only at the last token read."""
        shorter, longer = sorted((answer[:-1] for answer in self.answers), key=len)
        return [longer] if longer[: len(shorter)] == shorter else [answer[:-1] for answer in self.answers]

    @property
    def length(self) -> int:
        return len(self.prompt) + max(map(len, self.endings))


def tokenise(model: Model, pair: PromptPair) -> TokenPair:
    ids = model.aligner.ids
    start = model.aligner.prefix
    prompt = ids(pair.prompt)

    def continuation(answer: str) -> Tokens:
        """Alone, an answer may get the mark that some tokenizers put at the start of a text."""
        whole = ids(pair.prompt + answer)
        return whole[len(prompt) :] if whole[: len(prompt)] == prompt else ids(answer)

    answers = continuation(pair.answer), continuation(pair.other_answer)
    if not all(answers):
        raise LinklensError(f"{pair.where}: the tokenizer finds no token in an answer.")
    tokens = TokenPair(start + prompt, start + ids(pair.other_prompt), answers)
    if tokens.length > model.context:
        raise LinklensError(f"{pair.where} has {tokens.length:,} tokens; {model.ref.name} reads {model.context:,}.")
    return tokens


def in_batches(model: Model, pairs: Sequence[TokenPair]) -> list[list[TokenPair]]:
    """Pairs of about one length together. Alone for an altered model, whose hooks would take padding for tokens."""
    if model.ref.is_altered:
        if any(pair.length > len(pair.prompt) for pair in pairs):
            log.warning(
                "An answer of several tokens is read after its prompt in one padded pass. So a hook that acts on the "
                "last position does not act on the prompt's last token."
            )
        return [[pair] for pair in pairs]
    bytes_a_token = 112 * model.shape[0] * model.config.hidden_size + 6 * model.config.vocab_size
    room = min(_BATCH_TOKENS, _BATCH_BYTES / bytes_a_token)
    rows = 0
    batches: list[list[TokenPair]] = []
    for pair in sorted(pairs, key=lambda pair: pair.length):
        rows += len(pair.endings)
        if not batches or rows * pair.length > room:
            batches.append([])
            rows = len(pair.endings)
        batches[-1].append(pair)
    return batches


class _Outputs(Observer):
    def __init__(self, places: Tensor | None = None) -> None:
        self._places = places
        self.layers: list[Tensor] = []

    def after(self, layer: int, output: Tensor) -> None:
        self.layers.append(output if self._places is None else output[self._places.to(output.device)])


class _DifferentiableOutputs(_Outputs):
    def after(self, layer: int, output: Tensor) -> None:
        # A loaded model's copy has frozen weights, so the graph starts here.
        super().after(layer, output.requires_grad_())


class _Patch(Observer):
    def __init__(self, heads: Sequence[Head], places: Tensor, donated: Sequence[Tensor]) -> None:
        self._heads = heads
        self._places = places
        self._donated = donated

    def after(self, layer: int, output: Tensor) -> None:
        for head in self._heads:
            if head.layer == layer:
                output[self._places.to(output.device), head.head] = self._donated[layer][:, head.head]


def _row_starts(pairs: Sequence[TokenPair]) -> list[list[int]]:
    """For each pair, the place where each of its rows starts. Places count along the rows laid end to end."""
    starts = count(step=max(pair.length for pair in pairs))
    return [[next(starts) for _ in pair.endings] for pair in pairs]


class _AnswerTokens(NamedTuple):
    """A preference is a weighted sum of the log probabilities of its pair's answer tokens."""

    places: Tensor  # where any of them is predicted, each place once
    place: Tensor  # for each token, as an index into those
    token: Tensor
    pair: Tensor
    weight: Tensor

    @classmethod
    def of(cls, pairs: Sequence[TokenPair], row_starts: Sequence[list[int]]) -> "_AnswerTokens":
        found = []
        for number, (pair, starts) in enumerate(zip(pairs, row_starts, strict=True)):
            first, second = pair.answers
            for answer, row_start, sign in ((first, starts[0], 1), (second, starts[-1], -1)):
                end_of_prompt = row_start + len(pair.prompt) - 1
                found += [(end_of_prompt + n, token, number, sign / len(answer)) for n, token in enumerate(answer)]
        predicted_at, tokens, numbers, weights = map(torch.tensor, zip(*found, strict=True))
        places, place = predicted_at.unique(return_inverse=True)
        return cls(places, place, tokens, numbers, weights)


def _patched_places(pairs: Sequence[TokenPair], row_starts: Sequence[list[int]], at: str) -> tuple[Tensor, Tensor]:
    """The places whose heads' outputs are replaced, and the pair that each belongs to."""
    places: list[int] = []
    numbers: list[int] = []
    for number, (pair, starts) in enumerate(zip(pairs, row_starts, strict=True)):
        within_row = pair.onward if at == "onward" else pair.changed
        own = [start + place for start in starts for place in within_row]
        places += own
        numbers += [number] * len(own)
    return torch.tensor(places, dtype=torch.long), torch.tensor(numbers, dtype=torch.long)


class Batch:
    """Pairs as rows of input. A pair's two prompts have the same length, so their tokens have the same places."""

    @torch.inference_mode(False)  # a caller's would keep these tensors out of the backward pass
    def __init__(self, model: Model, pairs: Sequence[TokenPair], at: str) -> None:
        self._model = model
        self._pairs = pairs
        self._own = model.as_input(*(pair.prompt + ending for pair in pairs for ending in pair.endings))
        self._other = model.as_input(*(pair.other_prompt + ending for pair in pairs for ending in pair.endings))
        row_starts = _row_starts(pairs)
        self._answers = _AnswerTokens.of(pairs, row_starts)
        self._patched, self._patched_pair = _patched_places(pairs, row_starts, at)

    def _logits(self, ids: Tensor) -> Tensor:
        """Only where an answer is predicted: the rest would be much of the time and most of the memory."""
        network = self._model.network

        def at_answers(states: Tensor) -> Tensor:
            return states.flatten(0, 1)[self._answers.places.to(states.device)]

        if self._model.ref.is_altered:  # a hook may expect every token's
            return at_answers(network(ids, use_cache=False).logits)
        with network.get_output_embeddings().register_forward_pre_hook(lambda _, inputs: at_answers(inputs[0])[None]):
            return network(ids, use_cache=False).logits[0]

    def _preferences(self, ids: Tensor) -> Tensor:
        logits = self._logits(ids).float()
        rows = self._answers.place.to(logits.device)
        tokens = self._answers.token.to(logits.device)
        chosen = (logits[rows, tokens] - logits.logsumexp(dim=-1)[rows]).cpu()
        preferences = torch.zeros(len(self._pairs)).index_add(0, self._answers.pair, chosen * self._answers.weight)
        self._model.require_finite(preferences.detach().numpy(), "these prompts")
        return preferences

    def _run(self, ids: Tensor, *observers: Observer, first_layer: int = 0) -> Tensor:
        with (
            memory_advice("patching", self._model.dtype),
            watching(*observers, first_layer=first_layer, mode=torch.no_grad),
            self._model.quick_kernels(),
        ):
            return self._preferences(ids)

    @torch.inference_mode(False)
    def estimate(self) -> tuple[Floats, Floats, Floats]:
        """Each prompt's preference, each other prompt's, and the (pairs, heads) falls that the gradient predicts."""
        donor = _Outputs(self._patched)
        outputs = _DifferentiableOutputs()
        other = self._run(self._other, donor)
        try:
            with memory_advice("patching", self._model.dtype), watching(outputs, mode=torch.enable_grad):
                own = self._preferences(self._own)
                gradients = torch.autograd.grad(own.sum(), outputs.layers)
        except RuntimeError as error:  # as when a hook detaches a tensor, or a quantised layer has no backward pass
            name = self._model.ref.name
            raise LinklensError(f"{name} gives no gradients, which patching needs: {first_line(error)}") from error
        own = own.detach()
        by_layer = []
        for output, donated, gradient in zip(outputs.layers, donor.layers, gradients, strict=True):
            places = self._patched.to(output.device)
            change = output.detach()[places].float() - donated.float()
            by_layer.append((change * gradient[places].float()).sum(dim=-1).cpu())
        by_token = torch.cat(by_layer, dim=1)
        falls = torch.zeros(len(own), by_token.shape[1]).index_add(0, self._patched_pair, by_token)
        self._model.require_finite(falls.numpy(), "these prompts' gradients")
        # The two passes use different kernels, whose rounding is not to pass for a gap.
        other = torch.where(torch.tensor([not pair.changed for pair in self._pairs]), own, other)
        return own.numpy(), other.numpy(), falls.numpy()

    def exact_falls(self, head_sets: Sequence[Sequence[Head]], *, skip_layers: bool = True) -> Floats:
        """(pairs, sets). Each set takes one pass, from its lowest layer up."""
        donor = _Outputs(self._patched)
        layers = skippable_layers(self._model) if skip_layers else []
        falls = []
        self._run(self._other, donor)
        with recording(layers) as outputs:
            intact = self._run(self._own)
        for heads in head_sets:
            below = layers[: min((head.layer for head in heads), default=0)]
            with replaying(below, outputs[: len(below)]):
                patch = _Patch(heads, self._patched, donor.layers)
                falls.append(intact - self._run(self._own, patch, first_layer=len(below)))
        return torch.stack(falls, dim=1).numpy()
