"""The time and memory that running a model takes. `linklens estimate` and every button's note come from here."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from linklens.store.schema import ModelSize

_START_SECONDS = 10  # for a new process and its libraries
_LOADED_A_SECOND = 100e6  # parameters
_EFFICIENCY = 0.75  # of a whole pass, against a bare matrix product
_LIBRARY_BYTES = 600e6
_HELD_FOR_A_TOKEN = 24  # vectors of the model's width, at the peak of a pass
_USUAL_HEAD_WIDTH = 64  # heads are seldom narrower
_TIMED_SIDE = 1024
_TIMINGS = 4


@dataclass(frozen=True)
class Architecture:
    """What a model's cost depends on."""

    parameters: int
    in_layers: int  # looking up an embedding takes no arithmetic
    layers: int
    width: int

    @classmethod
    def of(cls, size: ModelSize, layers: int, heads: int) -> "Architecture":
        return cls(size.parameters, size.in_layers or size.parameters, layers, size.width or _USUAL_HEAD_WIDTH * heads)


def guessed_size(layers: int, heads: int) -> ModelSize:
    parameters = 12 * layers * (_USUAL_HEAD_WIDTH * heads) ** 2
    return ModelSize(parameters=parameters, file_bytes=2 * parameters)


@dataclass(frozen=True)
class Workload:
    tokens: float
    usual_length: float  # of the input that a token lies in; attention's share of the work grows with it
    longest: float

    @classmethod
    def of(cls, lengths: Sequence[float]) -> "Workload":
        """From the tokens of each input."""
        tokens = sum(lengths)
        return cls(tokens, sum(length**2 for length in lengths) / max(tokens, 1), max(lengths, default=0))

    def with_tokens(self, tokens: float) -> "Workload":
        """More or fewer inputs like these."""
        return replace(
            self, tokens=tokens, usual_length=min(self.usual_length, tokens), longest=min(self.longest, tokens)
        )


@dataclass(frozen=True)
class Cost:
    seconds: float
    memory_bytes: int


def running_seconds(model: Architecture, work: Workload, operations_a_second: float) -> float:
    """Once it is loaded."""
    for_a_token = 2 * model.in_layers + 3 * model.layers * model.width * work.usual_length
    return work.tokens * for_a_token / (_EFFICIENCY * operations_a_second)


def cost_of(model: Architecture, work: Workload, dtype: str, operations_a_second: float) -> Cost:
    running = running_seconds(model, work, operations_a_second)
    starting = _START_SECONDS + model.parameters / _LOADED_A_SECOND
    numbers_held = model.parameters + _HELD_FOR_A_TOKEN * model.width * work.longest
    bytes_a_number = 4 if dtype == "float32" else 2
    return Cost(
        seconds=starting + running if work.tokens else 0,
        memory_bytes=int(numbers_held * bytes_a_number + _LIBRARY_BYTES),
    )


@cache
def operations_a_second(device: str = "cpu", dtype: str = "float32") -> float:
    """In a matrix product. The default needs no torch, so a page can ask for it."""
    multiply = _numpy_product() if (device, dtype) == ("cpu", "float32") else _torch_product(device, dtype)
    timings = []
    for _ in range(_TIMINGS):
        started = time.perf_counter()
        multiply()
        timings.append(time.perf_counter() - started)
    return 2 * _TIMED_SIDE**3 / min(timings)


def _numpy_product() -> Callable[[], object]:
    left, right = np.ones((2, _TIMED_SIDE, _TIMED_SIDE), dtype=np.float32)
    return lambda: left @ right


def _torch_product(device: str, dtype: str) -> Callable[[], object]:
    import torch

    left, right = torch.randn(2, _TIMED_SIDE, _TIMED_SIDE, device=device).to(getattr(torch, dtype))
    return lambda: (left @ right).sum().item()  # reading the sum waits for a GPU
