"""The scripts' types, against the Python ones that they are written from."""

import pytest

from figures.script_types import SCHEMAS, heading, types_file


@pytest.mark.parametrize("schema", SCHEMAS, ids=lambda module: module.__name__)
def test_the_scripts_types_are_current(schema):
    first_line, types = types_file(schema).read_text(encoding="utf-8").split("\n", 1)
    assert first_line == heading(schema, types), "Run `npm run types`."
