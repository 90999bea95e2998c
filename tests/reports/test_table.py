import csv
import io
import re

from helpers import HOSTILE
from linklens.reports.table import Table


def test_tables_keep_text_as_text():
    table = Table([{"name": HOSTILE, "difference": -0.5}, {"name": "[a_b] & 5%", "difference": None}], "@model\nv1")
    rows = list(csv.reader(io.StringIO(table.to_csv())))
    assert rows[:2] == [["name", "difference", "source"], [f"'{HOSTILE}", "-0.5", "'@model\nv1"]]
    assert "<img" not in table.to_html() and "&lt;/script&gt;" in table.to_html()
    latex = re.sub(" +", " ", table.to_latex())
    assert latex.startswith("% @model v1\n") and r"\$x\$" in latex and r"{[}a\_b] \& 5\% & – \\" in latex
