"""Spreading a model's work over a Dask cluster. Texts go out and arrays come back; only the client writes results."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from linklens.attention.hardware import choose_device, has_bfloat16
from linklens.attention.model import Model
from linklens.errors import LinklensError, first_line, log
from linklens.models import ModelRef, model_files, resolve
from linklens.version import __version__

Item = TypeVar("Item")
Result = TypeVar("Result")

_CHUNK_BYTES = 64_000_000
_QUEUED_PER_THREAD = 2

# State of a worker process. Its threads share one model and take turns, since torch uses every core itself.
_turn = threading.Lock()
_loaded: dict[tuple[ModelRef, str, str | None], Model] = {}


@contextmanager
def _connect(address: str, dtype: str | None = None) -> Iterator[Any]:
    try:
        import distributed
    except ImportError as error:
        raise LinklensError('--scheduler needs Dask: pip install "dask[distributed]".') from error
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LinklensError(f"No Dask scheduler answers at {address}: {first_line(error)}") from error
    with client:
        if not client.nthreads():
            log.warning(f"Waiting for a worker to join {address}.")
        try:
            yield client
        except distributed.KilledWorker as error:
            raise LinklensError(
                "Several workers died on the same passage, most likely for lack of memory. Finished passages are "
                f"kept. Give the workers more memory{', or try --dtype bfloat16' if dtype == 'float32' else ''}."
            ) from error
        except distributed.CancelledError as error:
            raise LinklensError(f"The scheduler at {address} went away. Finished passages are kept.") from error


def _has_bfloat16(device: str | None) -> bool:
    return has_bfloat16(choose_device(device))


def workers_have_bfloat16(address: str, device: str | None) -> bool:
    with _connect(address) as client:
        return client.submit(_has_bfloat16, device, pure=False).result()


def on_cluster(
    address: str, model: Model, device: str | None, work: Callable[[Model, Item], Result], items: Sequence[Item]
) -> Iterator[tuple[Item, Result, str]]:
    """In the order they finish, each with the device used. Dask hands a dead worker's items to the others."""
    ref = model.ref
    dtype = model.dtype
    with _connect(address, dtype) as client:
        from distributed import as_completed

        waiting = iter(items)
        running = {}
        supplied = set()
        finished = as_completed(loop=client.loop)

        def submit(item: Item) -> None:
            future = client.submit(_work, __version__, ref, dtype, device, work, item, pure=False)
            running[future.key] = item
            finished.add(future)

        def top_up() -> None:
            # Few tasks are out at once, so results never pile up in the workers' memory.
            room = _QUEUED_PER_THREAD * max(1, sum(client.nthreads().values())) - len(running)
            for item in islice(waiting, max(0, room)):
                submit(item)

        top_up()
        for future in finished:
            item = running.pop(future.key)
            result, where = future.result()
            if result is None:
                if where not in supplied:
                    _send_model(client, where, ref)
                    supplied.add(where)
                submit(item)
            else:
                yield item, result, where
            top_up()


def _work(
    version: str, ref: ModelRef, dtype: str, device: str | None, work: Callable[[Model, Item], Result], item: Item
) -> tuple[Result | None, str]:
    """The result and the device used; or None and this worker's address, if it has to be sent the model."""
    from distributed import get_worker

    if version != __version__:
        raise LinklensError(f"A worker has Linklens {__version__} and the client {version}. Install the same on both.")
    with _turn:
        key = (ref, dtype, device)
        if key not in _loaded:
            here = _find_model(ref, get_worker()) if ref.is_folder else ref
            if here is None:
                return None, get_worker().address
            _loaded.clear()
            _loaded[key] = Model(here, dtype=dtype, device=choose_device(device))
        return work(_loaded[key], item), _loaded[key].device


def _received_folder(ref: ModelRef, worker: Any) -> Path:
    return Path(worker.local_directory) / "linklens-models" / ref.revision


def _find_model(ref: ModelRef, worker: Any) -> ModelRef | None:
    """The folder at the client's path, if this machine has it with the same contents, or the copy it was sent."""
    received = _received_folder(ref, worker)
    if received.is_dir():
        return ModelRef(str(received), ref.revision)
    try:
        return ref if resolve(ref.name) == ref else None
    except LinklensError:
        return None


def _send_model(client: Any, worker: str, ref: ModelRef) -> None:
    try:
        for path in model_files(Path(ref.name)):
            with path.open("rb") as file:
                for offset in range(0, path.stat().st_size + 1, _CHUNK_BYTES):
                    client.run(_receive, ref, path.name, offset, file.read(_CHUNK_BYTES), workers=[worker])
        client.run(_finish_receiving, ref, workers=[worker])
    except OSError as error:
        if worker in client.nthreads():  # otherwise it died meanwhile, and the others go on
            raise LinklensError(f"Could not send {ref.name} to the worker {worker}: {first_line(error)}") from error


def _receive(ref: ModelRef, name: str, offset: int, chunk: bytes, dask_worker: Any) -> None:
    folder = _received_folder(ref, dask_worker).with_suffix(".part")
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / name).open("ab" if offset else "wb") as file:
        file.write(chunk)


def _finish_receiving(ref: ModelRef, dask_worker: Any) -> None:
    folder = _received_folder(ref, dask_worker)
    folder.with_suffix(".part").rename(folder)
