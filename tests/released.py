"""What a release promises, as plain data. The same functions describe a release once and today's code in every test."""

import inspect
import json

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


def differences(old, new, path="", tolerance=1e-5):
    """Where `new` lacks something that `old` has, or has another value. Additions are no difference."""

    def within(keys):
        return [line for key in keys for line in differences(old[key], new[key], f"{path}/{key}", tolerance)]

    if isinstance(old, dict) and isinstance(new, dict):
        return [f"{path}/{key} is gone" for key in old if key not in new] + within(key for key in old if key in new)
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return within(range(len(old)))
    is_close = isinstance(old, float) and isinstance(new, int | float) and abs(old - new) < tolerance
    return [] if old == new or is_close else [f"{path} was {old!r:.80} and is {new!r:.80}"]


def frame_differences(old, frame, path=""):
    """`old` is a data frame as JSON, split into columns and data. New columns may follow the released ones."""
    new = frame.iloc[:, : len(old["columns"])].to_json(orient="split", index=False)
    return differences(old, json.loads(new), path)
