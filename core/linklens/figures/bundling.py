"""A script and all that it imports, joined into one module, so that nobody needs a build step.

The files come to share one scope. So each top-level name must be unique, and be imported as it was declared.
Comments and spare spaces are left out, since a script travels with every new page.
"""

import re
from dataclasses import dataclass
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from linklens.figures.script_text import ScriptText

ASSETS = Path(__file__).with_name("assets")

_NAME = r"[\w$]+"
_NAMES = rf"\{{\s*(?:{_NAME}\s*,\s*)*(?:{_NAME}\s*)?\}}"
_IMPORT = re.compile(rf"^import\s+(?P<names>{_NAME}|{_NAMES})\s+from\s+(?P<file>\S+);", re.MULTILINE)
_EXPORT = re.compile(r"^export\s+(?P<default>default\s+)?(?=(?:async|function|class|const|let)\b)", re.MULTILINE)
_OTHER_IMPORT_OR_EXPORT = re.compile(r"(?<![\w$.])(?:import|export)(?![\w$]|\s*:).*")
_INNERMOST_BRACKETS = re.compile(r"[(\[{][^()\[\]{}]*[)\]}]")
_FUNCTION_OR_CLASS = re.compile(rf"^(?:async\s+)?(?:function\b[\s*]*|class\s+)({_NAME})", re.MULTILINE)
_VARIABLE = re.compile(r"(?<![\w$.])(?:const|let|var)\s+([^;]*)")
_ONE_VARIABLE = re.compile(rf"({_NAME})[^,]*")
_SPARE_SPACE = re.compile(r" (?:(?=[ ,:={}])|(?<=[,:={}] ))")
_STYLE_COMMENT_OR_STRING = re.compile(r"""/\*[\s\S]*?\*/|("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')""")


class CannotJoin(Exception):
    """A fault in the scripts, not in anything that a user gave."""


@dataclass(frozen=True)
class _Module:
    imports: dict[Path, list[str]]
    declared: list[str]
    code: str


@cache
def script(entry: Path) -> str:
    """Only the entry's default export is left, which is what Streamlit calls."""
    modules = _reachable(entry.resolve())
    _check_names(modules)
    try:
        order = list(TopologicalSorter({path: one.imports for path, one in modules.items()}).static_order())
    except CycleError as error:
        circle = " → ".join(path.name for path in reversed(error.args[1]))
        raise CannotJoin(f"These import each other: {circle}.") from None
    return "\n".join(modules[path].code for path in order)


@cache
def style(*files: Path) -> str:
    joined = "\n".join(file.read_text(encoding="utf-8") for file in files)
    return _trimmed(_STYLE_COMMENT_OR_STRING.sub(lambda found: found[1] or "", joined))


def _trimmed(code: str) -> str:
    return "\n".join(filter(None, map(str.strip, code.split("\n"))))


def _reachable(entry: Path) -> dict[Path, _Module]:
    modules: dict[Path, _Module] = {}
    waiting = [entry]
    while waiting:
        path = waiting.pop()
        if path in modules:
            continue
        try:
            modules[path] = _read(path, is_entry=path == entry)
        except ValueError as error:
            raise CannotJoin(f"{path.name}: {error}.") from None
        waiting += modules[path].imports
    return modules


def _read(path: Path, *, is_entry: bool) -> _Module:
    text = ScriptText(path.read_text(encoding="utf-8"))
    imports: dict[Path, list[str]] = {}
    for found in _IMPORT.finditer(text.code):
        imported = _imported_file(path, text.restore(found["file"])[1:-1])
        imports.setdefault(imported, []).extend(re.findall(_NAME, found["names"]))
    body = _IMPORT.sub("", text.code)
    bare = _EXPORT.sub("", body)
    if other := _OTHER_IMPORT_OR_EXPORT.search(bare):
        raise ValueError(
            f"cannot join `{text.restore(other[0])}`; import names as they are, and export them where they are declared"
        )
    kept = _EXPORT.sub(lambda found: found[0] if is_entry and found["default"] else "", body)
    return _Module(imports, _declared(bare), text.restore(_SPARE_SPACE.sub("", _trimmed(kept))))


def _imported_file(importer: Path, written: str) -> Path:
    path = (importer.parent / written).resolve()
    if not written.startswith(".") or not path.is_file():
        raise ValueError(f"it imports {written}, which is not the relative path of a file")
    return path


def _declared(code: str) -> list[str]:
    top_level = code
    while (shorter := _INNERMOST_BRACKETS.sub("…", top_level)) != top_level:
        top_level = shorter
    names = _FUNCTION_OR_CLASS.findall(top_level)
    for declaration in _VARIABLE.findall(top_level):
        variable = _ONE_VARIABLE.fullmatch(declaration)
        if variable is None:
            raise ValueError("a top-level `const` or `let` must declare one plain name")
        names.append(variable[1])
    return names


def _check_names(modules: dict[Path, _Module]) -> None:
    owners: dict[str, Path] = {}
    for path, module in modules.items():
        for name in module.declared:
            if owners.setdefault(name, path) != path:
                raise CannotJoin(f"{owners[name].name} and {path.name} both declare `{name}`.")
        for imported, names in module.imports.items():
            for name in names:
                if name not in modules[imported].declared:
                    raise CannotJoin(f"{path.name} imports `{name}`, which {imported.name} does not declare.")
