"""A text as words, each with its state in a frozen encoder."""

import re
from dataclasses import dataclass

import numpy as np
import torch
import transformers

from linklens.arrays import Floats, Ints
from linklens.errors import LinklensError, first_line
from linklens.hub_kernels import NO_HUB_KERNELS, without_hub_kernels
from linklens.models import ModelRef

LAYERS = (5, 9)
_WINDOW_TOKENS = 384
_CONTEXT_TOKENS = 32  # on each side of a window
# A run of letters with their accents, or one mark. An underscore only marks emphasis.
_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+|--+|[^\s_]")


class EncoderError(LinklensError):
    """It cannot be loaded."""


@dataclass(frozen=True)
class Words:
    spans: Ints  # (words, 2): characters
    states: Floats  # (words, LAYERS * width): of each word's last token


def word_spans(text: str) -> Ints:
    return np.array([match.span() for match in _WORD.finditer(text)], dtype=np.int64).reshape(-1, 2)


def _on_one_line(text: str, spans: Ints) -> tuple[str, Ints]:
    """The words with one space wherever the text has any, and where each of them then ends."""
    parts = []
    previous_end = 0
    for start, end in spans.tolist():
        is_apart = previous_end == 0 or bool(text[previous_end:start].strip("_"))
        parts.append(" " * is_apart + text[start:end])
        previous_end = end
    return "".join(parts), np.cumsum([len(part) for part in parts])


class Encoder:
    """Only its layers up to the highest that is read."""

    def __init__(self, ref: ModelRef, device: str = "cpu") -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.ref = ref
        self.device = device
        name, source = ref.name, ref.source
        try:
            config = transformers.AutoConfig.from_pretrained(name, num_hidden_layers=max(LAYERS), **source)
            network, report = transformers.AutoModel.from_pretrained(
                name,
                config=without_hub_kernels(config, name),
                add_pooling_layer=False,
                output_loading_info=True,
                **NO_HUB_KERNELS,
                **source,
            )
            if report["missing_keys"]:
                raise ValueError(f"it lacks the weight {min(report['missing_keys'])}.")
            self._network = network.float().to(device).eval()
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name, **source)
        except Exception as error:  # the hub and each architecture raise their own kinds
            raise EncoderError(f"Its encoder, {name}, cannot be loaded: {first_line(error)}") from error

    def read(self, text: str) -> Words:
        spans = word_spans(text)
        if not len(spans):
            return Words(spans, np.zeros((0, len(LAYERS) * self._network.config.hidden_size), dtype=np.float16))
        line, ends = _on_one_line(text, spans)
        tokens = self._tokenizer(
            line, add_special_tokens=False, return_offsets_mapping=True, split_special_tokens=True, verbose=False
        )
        token_starts = np.maximum.accumulate([start for start, _ in tokens["offset_mapping"]])
        last_tokens = (np.searchsorted(token_starts, ends) - 1).clip(0)
        ids = tokens["input_ids"]
        states = np.concatenate([self._window(ids, first) for first in range(0, len(ids), _WINDOW_TOKENS)])
        return Words(spans, states[last_tokens])

    def _window(self, ids: list[int], first: int) -> Floats:
        tokenizer, network = self._tokenizer, self._network
        seen_from = max(first - _CONTEXT_TOKENS, 0)
        seen_until = first + _WINDOW_TOKENS + _CONTEXT_TOKENS
        seen = [tokenizer.bos_token_id, *ids[seen_from:seen_until], tokenizer.eos_token_id]
        with torch.inference_mode(), torch.autocast(self.device.partition(":")[0], enabled=False):
            layers = network(torch.tensor([seen], device=self.device), output_hidden_states=True).hidden_states
        states = torch.cat([layers[layer][0, 1:-1] for layer in LAYERS], dim=1)
        return states[first - seen_from :][:_WINDOW_TOKENS].half().cpu().numpy()
