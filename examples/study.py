"""The walk-through's figures, tables, methods and site, from shipped results: python examples/study.py FOLDER.

With --pictures it makes the README's pictures instead. No model is run. Figures need Chrome, Chromium or Edge.
"""

import argparse
from pathlib import Path

import linklens

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
CORPUS = "bookcoref-predicted"


def walk_through(folder: Path) -> None:
    study = linklens.scan_heads(MODEL, CORPUS)
    ranking = study.ranking(slice="pronoun")
    best = ranking["head"][0]
    linklens.save_chart(study.heatmap(), folder / "heads.pdf")
    linklens.save_chart(study.heatmap(slice="pronoun"), folder / "pronouns.pdf", columns=1)
    linklens.save_table(ranking.head(5)[["head", "link_f1", "difference", "low", "high"]], folder / "pronouns.tex")

    examples = study.examples(best, slice="pronoun")  # downloads the novels the first time
    error = examples.iloc[0]
    print(best, "links", error.context, "to", error.antecedent)
    linklens.save_table(examples, folder / "examples.csv")
    arrows = study.arrows(best, error.passage)
    arrows.save(folder / "error.pdf", mention=error.mention, slice="pronoun")
    arrows.save(folder / "error.html", mention=error.mention, slice="pronoun")

    methods = study.methods(slice="pronoun")
    methods.save(folder / "methods.tex")
    methods.save(folder / "methods.bib")
    print("Open", linklens.publish(study, folder / "site", citations=True))


def pictures(folder: Path) -> None:
    """The arrows are over a sample story, since the novels' text and labels are not ours to keep."""
    linklens.save_chart(linklens.scan_heads(MODEL, CORPUS).heatmap(), folder / "heatmap.svg", columns=1)
    arrows = linklens.scan_heads(MODEL, "samples").arrows("14.16", "the_ferry_ledger")
    arrows.save(folder / "arrows.svg", stretch=(0, 415))
    rankers = linklens.evaluate_citations(rankers="fusion,embedding,bm25,tfidf,rsvm,nn0,random")
    linklens.save_chart(rankers.curves(set="pooled", intervals=False), folder / "curves.svg", columns=1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path("walk-through"))
    parser.add_argument("--pictures", action="store_true")
    given = parser.parse_args()
    (pictures if given.pictures else walk_through)(given.folder)
