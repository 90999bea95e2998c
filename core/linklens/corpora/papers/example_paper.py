"""An invented paper, and sentences that cite it. The last is about something else."""

from pathlib import Path

PAPER = Path(__file__).with_name("example_paper.txt")
CITANCES = (
    "Splitting recipes into steps with a rule about imperative verbs is known to beat splitting at full stops [4].",
    "Ingredients that are never named again are a known source of error in tracking them through a recipe [4].",
    "We reuse the corpus of 900 soup and bread recipes collected in [4].",
    "Emperor penguins huddle through the polar winter [4].",
)
