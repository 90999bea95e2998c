"""A command's options, read from the fields of the request that it takes."""

import inspect
from collections.abc import Callable, Collection, Iterator
from dataclasses import MISSING, Field, fields, is_dataclass
from functools import wraps
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from typer import Argument, Option

from linklens.coreference.measures import counted_measures
from linklens.coreference.slices import SLICES
from linklens.studies.requests import Flag

MeasureName = Annotated[str, Option(help=", ".join(counted_measures()))]
Slice = Annotated[str, Option("--slice", help=f"{', '.join(SLICES)}, or a label such as type=person.")]


def _described(request: Any) -> Iterator[tuple[Field[Any], Any, Flag | None]]:
    """The fields that have a flag, and those that are requests themselves, each with its plain type."""
    hints = get_type_hints(request, include_extras=True)
    for field in fields(request):
        hint = hints[field.name]
        if is_dataclass(hint):
            yield field, hint, None
        elif get_origin(hint) is Annotated:
            kind, flag = get_args(hint)
            yield field, kind, flag


def _parameters(request: Any) -> Iterator[inspect.Parameter]:
    for field, kind, flag in _described(request):
        if flag is None:
            yield from _parameters(kind)
            continue
        default = inspect.Parameter.empty if field.default is MISSING else field.default
        if get_origin(kind) is tuple:  # typer takes a repeated option as a list
            kind, default = list[get_args(kind)[0]], default or None  # type: ignore[misc]
        if flag.positional:
            declared = Argument(help=flag.help)
        else:
            declared = Option(flag.name or f"--{field.name.replace('_', '-')}", help=flag.help, min=flag.minimum)
        yield inspect.Parameter(
            field.name,
            inspect.Parameter.KEYWORD_ONLY,
            default=False if flag.negated else default,
            annotation=Annotated[kind, declared],
        )


def _build(request: Any, given: dict[str, Any], left_out: Collection[str]) -> Any:
    """Takes the request's values out of `given`."""
    values = {}
    for field, kind, flag in (one for one in _described(request) if one[0].name not in left_out):
        value = _build(kind, given, left_out) if flag is None else given.pop(field.name)
        if get_origin(kind) is tuple:
            value = tuple(value or ())
        values[field.name] = not value if flag and flag.negated else value
    return request(**values)


def takes_request(command: Callable[..., None]) -> Callable[..., None]:
    """The command's first parameter is a request. Its flags join the command's own, which replace any of their name."""
    first, *own = inspect.signature(command).parameters.values()
    own_names = {one.name for one in own}

    @wraps(command)
    def wrapper(**given: Any) -> None:
        request = _build(first.annotation, given, own_names)
        command(request, **given)

    of_request = (one for one in _parameters(first.annotation) if one.name not in own_names)
    parameters = [*of_request, *(one.replace(kind=one.KEYWORD_ONLY) for one in own)]
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper
