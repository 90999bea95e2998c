"""Before any command starts, what it will write is checked against everything else that it is given."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any, get_args

from typer import Typer

from linklens.citations.task import task_files
from linklens.figures.browser import require_browser
from linklens.figures.printing import is_for_print
from linklens.files import files_at
from linklens.outputs import Formats, check_apart, expanded
from linklens.studies.inputs import corpus_files, run_files

# By parameter. Any other path is read whole, file or folder, and any other text may be the name of a file.
_FILES_BEHIND: dict[str, Callable[[Any], Iterable[Path]]] = {
    **dict.fromkeys(("corpus", "other_corpus", "key", "response", "file"), corpus_files),
    **dict.fromkeys(("run", "source", "versus_run"), run_files),
    "task": task_files,
    "which": lambda _: (),
}


@dataclass(frozen=True)
class Writes:
    """Marks a parameter as an output, as in `Annotated[Path, Option(), Writes(TABLE)]`."""

    formats: Formats | None  # none for a folder
    files: Callable[[Path], Iterable[Path]] = lambda path: [path]  # all that are written, given this path


def outputs_of(command: Callable[..., Any]) -> dict[str, Writes]:
    parameters = inspect.signature(command).parameters.values()
    return {one.name: mark for one in parameters for mark in get_args(one.annotation) if isinstance(mark, Writes)}


def _each(value: Any) -> list[Any]:
    return [one for one in (value if isinstance(value, list | tuple) else [value]) if one]


def _inputs(given: Mapping[str, Any]) -> Iterator[Path]:
    for name, value in given.items():
        for one in _each(value):
            if name in _FILES_BEHIND:
                yield from _FILES_BEHIND[name](one)
            elif isinstance(one, Path):
                yield from files_at(expanded(one))
            elif isinstance(one, str):
                yield expanded(one)


def _guarded(command: Callable[..., Any]) -> Callable[..., Any]:
    outputs = outputs_of(command)

    @wraps(command)
    def wrapper(**given: Any) -> None:
        for name in (name for name in outputs if given[name]):
            given[name] = expanded(given[name]) if isinstance(given[name], Path) else [*map(expanded, given[name])]
        named = [(path, writes) for name, writes in outputs.items() for path in _each(given[name])]
        read = {name: value for name, value in given.items() if name not in outputs}
        check_apart([file for path, writes in named for file in writes.files(path)], _inputs(read))
        for path, writes in named:
            if writes.formats:
                writes.formats.check(path)
                if is_for_print(path):
                    require_browser()  # before a scan that may take hours
        command(**given)

    return wrapper


def guard_commands(app: Typer) -> None:
    for command in app.registered_commands:
        command.callback = command.callback and _guarded(command.callback)
    for group in app.registered_groups:
        if group.typer_instance:
            guard_commands(group.typer_instance)
