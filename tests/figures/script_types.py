"""Writes the scripts' types from the Python ones. Run it with `npm run types`.

A written file starts with a digest of the schema and of its own text. So a test can tell that either has changed,
and needs no Node to do so.
"""

import hashlib
import json
import subprocess
from pathlib import Path
from types import ModuleType

from pydantic import ConfigDict, TypeAdapter
from typing_extensions import is_typeddict

from linklens.dashboard import payloads
from linklens.figures import view_data
from linklens.publishing import site_data

ROOT = Path(__file__).parents[2]
SCHEMAS = (view_data, payloads, site_data)


def _for_json2ts(node):
    for field in node.get("properties", {}).values():
        field.pop("title", None)  # or each field would get a type of its own
    # It reads tuples as JSON Schema wrote them before 2020. A named tuple is always sent whole.
    if items := node.pop("prefixItems", None):
        if names := [item.pop("title").lower() for item in items if "title" in item]:
            node["description"] = f"[{', '.join(names)}]"
        node["items"] = items
        node["minItems"] = len(items)
    return node


def schema_of(module: ModuleType) -> str:
    records = tuple(value for value in vars(module).values() if is_typeddict(value))
    adapter = TypeAdapter(tuple[records], config=ConfigDict(use_attribute_docstrings=True, extra="forbid"))
    definitions = adapter.json_schema()["$defs"]
    any_record = [{"$ref": f"#/$defs/{record.__name__}"} for record in records]
    schema = json.dumps({"title": "Payload", "anyOf": any_record, "$defs": definitions})
    return json.dumps(json.loads(schema, object_hook=_for_json2ts))


def types_file(module: ModuleType) -> Path:
    source = Path(module.__file__)
    return source.with_name("assets") / f"{source.stem}.d.ts"


def heading(module: ModuleType, types: str) -> str:
    digest = hashlib.sha256((schema_of(module) + types).encode()).hexdigest()[:12]
    return f"// Written from ../{Path(module.__file__).name} by `npm run types`; do not edit. Digest: {digest}"


def write(module: ModuleType) -> None:
    command = [ROOT / "node_modules/.bin/json2ts", "--bannerComment=", "--no-additionalProperties"]
    types = subprocess.check_output(command, input=schema_of(module), encoding="utf-8")
    types_file(module).write_text(f"{heading(module, types)}\n{types}", encoding="utf-8")


if __name__ == "__main__":
    for schema in SCHEMAS:
        write(schema)
