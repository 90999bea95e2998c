import numpy as np

from linklens.corpora.papers.paper import Paper, Sentence
from linklens.corpora.public.scisumm import Citance, Topic


def topic(name, set_name="tac2014", seed=0):
    """Each citance repeats some words of its target."""
    generator = np.random.default_rng(seed)
    texts = [" ".join(f"w{word}x" for word in generator.integers(0, 60, 6)) for _ in range(14)]
    citances = [
        Citance(f"{name}:{n}", texts[target][:19], "P", (int(target),))
        for n, target in enumerate(generator.integers(0, 14, 6), 1)
    ]
    return Topic(Paper(name, tuple(Sentence(n, text, "") for n, text in enumerate(texts))), tuple(citances), set_name)


TOPICS = [topic(f"T{n}", set_name, n) for n, set_name in enumerate(["tac2014"] * 3 + ["dsa2016"] * 2 + ["extra"])]
