"""A small study from start to figure: python examples/study.py [FOLDER]. It opens shipped results."""

import sys
from pathlib import Path

import linklens

folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")

study = linklens.scan_heads("HuggingFaceTB/SmolLM2-135M-Instruct", "samples")
print(study.finding())
print(study.ranking(slice="pronoun").head(5))
print(study.combine("learned", top=5))

errors = study.links().query("not correct")
print(errors[["anaphor", "antecedent", "weight"]].head())

study.heatmap().write_html(folder / "heatmap.html")
study.arrows(passage="the_ferry_ledger").save(folder / "arrows.html")
