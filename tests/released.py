"""What a release promises, as plain data. The same functions describe a release once and today's code in every test."""

import inspect

import typer.main

import linklens
from linklens.cli import app


def signatures():
    """Every public function and method, with each parameter's name, kind and default."""
    found = {}
    for name in linklens.__all__:
        public = getattr(linklens, name)
        members = {f"{name}.{key}": one for key, one in vars(public).items()} if inspect.isclass(public) else {}
        for path, member in ({name: public} | members).items():
            if inspect.isfunction(member) and "._" not in path:
                parameters = inspect.signature(member).parameters.values()
                found[path] = [[one.name, one.kind.name, repr(one.default)] for one in parameters]
            elif "._" not in path:
                found[path] = []
    return found


def flags(command=None, path="linklens"):
    """Every command's options by flag and arguments by place, each with its default and the values that it takes."""
    command = command or typer.main.get_command(app)
    arguments = [one for one in command.params if not one.opts[0].startswith("-")]
    found = {
        path: {
            f"argument {arguments.index(one)}" if one in arguments else flag: [
                repr(one.default).rpartition("/")[2],
                getattr(one, "is_flag", False),
                one.multiple,
            ]
            for one in command.params
            for flag in one.opts
        }
    }
    for name, child in getattr(command, "commands", {}).items():
        found |= flags(child, f"{path} {name}")
    return found


def differences(old, new, path=""):
    """Where `new` lacks something that `old` has, or has another value. Additions are no difference."""
    if isinstance(old, dict) and isinstance(new, dict):
        lost = [f"{path}/{key} is gone" for key in old if key not in new]
        return lost + [line for key in old if key in new for line in differences(old[key], new[key], f"{path}/{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [line for n, pair in enumerate(zip(old, new, strict=True)) for line in differences(*pair, f"{path}/{n}")]
    is_close = isinstance(old, float) and isinstance(new, int | float) and abs(old - new) < 1e-5
    return [] if old == new or is_close else [f"{path} was {old!r:.80} and is {new!r:.80}"]
