import csv
import io
import re
import subprocess

import linklens
from helpers import HOSTILE
from linklens import settings
from linklens.figures.tables import as_html
from linklens.reports.ablation import ablation_table
from linklens.reports.citations import curve_table, width_table
from linklens.reports.combination import combination_table
from linklens.reports.comparison import paper_table
from linklens.reports.head_view import head_view
from linklens.reports.heads import profile
from linklens.reports.runs import run_table
from linklens.reports.table import Table
from linklens.store.attachments import AblationShelf
from linklens.studies.citations.experiment import browse, with_pooled
from linklens.studies.heads.combination import stored_combinations


def test_tables_keep_text_as_text():
    table = Table([{"name": HOSTILE, "difference": -0.5}, {"name": "[a_b] & 5%", "difference": None}], "@model\nv1")
    rows = list(csv.reader(io.StringIO(table.to_csv())))
    assert rows[:2] == [["name", "difference", "source"], [f"'{HOSTILE}", "-0.5", "'@model\nv1"]]
    assert "<img" not in as_html(table) and "&lt;/script&gt;" in as_html(table)
    latex = re.sub(" +", " ", table.to_latex())
    assert latex.startswith("% @model v1\n") and r"\$x\$" in latex and r"{[}a\_b] \& 5\% & – \\" in latex


def test_every_kind_of_table_compiles_in_latex(tmp_path, pdflatex):
    study = linklens.scan_heads(settings.DEFAULT_MODEL, "bookcoref-predicted")
    run, results = study._run, with_pooled(browse())
    typeset = '“é” – — … ≈ → ≠ × ρ 猫 # ~ ^ { } \\ < > | " \x07'
    tables = [
        head_view(run, "b3_f1").table.only(first=8),
        *profile(run, run.ranked_heads[0]).values(),
        combination_table(run, stored_combinations(run)),
        ablation_table(run, AblationShelf(run).all()[0]),
        paper_table(run),
        width_table(results["pooled"], 2),
        curve_table(results),
        run_table([run]),
        Table([{"name": HOSTILE}, {"name": "[a]"}, {"name": "*b"}, {"name": typeset}], f"{HOSTILE}\n\\end"),
    ]
    body = "\n\n".join(table.to_latex() for table in tables)
    document = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{chr(10)}{body}\end{{document}}"
    (tmp_path / "tables.tex").write_text(document, encoding="utf-8")
    done = subprocess.run([pdflatex, "-halt-on-error", "tables.tex"], cwd=tmp_path, capture_output=True, input=b"")
    assert done.returncode == 0 and (tmp_path / "tables.pdf").is_file(), done.stdout[-600:]
