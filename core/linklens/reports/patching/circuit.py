"""A circuit as a reader meets it: words, heads of known kinds at those words, and the paths that stand out."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from linklens.arrays import Floats
from linklens.coreference.kinds import KINDS_OF_HEAD, STRING_MATCHER_FROM
from linklens.coreference.patching import LOOKED_AT, effects
from linklens.coreference.paths import Path
from linklens.corpora.scripts import is_wide
from linklens.head import Head, list_heads
from linklens.intervals import Estimate
from linklens.reports import plain
from linklens.reports.patching.cutting import cut_effects
from linklens.reports.patching.paths import FAINT
from linklens.reports.patching.task import interval_note, is_too_few, notes
from linklens.reports.table import Table
from linklens.store.patching import Circuit, Cut, PatchMap
from linklens.store.runs import Run
from linklens.studies.causal.circuit import drawn_paths
from linklens.studies.causal.pair_job import largest
from linklens.studies.heads.leaders import best_linkers

UNKNOWN_KIND = "no known kind"
_KIND_NAMES = {"duplicate_token": "string matcher", "induction": "induction", "previous_token": "previous token"}
_LOOKS_FROM = 0.15  # of a head's attention
_NAMED_WORDS = 3
_NAMED_FROM = 0.05


class Word(NamedTuple):
    text: str
    other_text: str | None  # in the other prompt, where that differs
    tokens: list[int]


class Node(NamedTuple):
    head: Head
    effect: Estimate
    word: int  # where it acts
    kinds: list[str]
    attention: Floats  # to each word; the rest goes to the start token

    @property
    def kind(self) -> str:
        return ", ".join(self.kinds)


class Edge(NamedTuple):
    path: Path
    effect: Estimate


def _starts_a_word(piece: str, before: str) -> bool:
    """Chinese and Japanese have no spaces, so there each token is a word."""
    return bool(piece) and (piece[0].isspace() or before[-1:].isspace() or any(map(is_wide, before[-1:] + piece[:1])))


@dataclass(frozen=True)
class CircuitView:
    whole: PatchMap
    circuit: Circuit
    run: Run | None  # says which heads link best
    cut: Cut | None = None

    @cached_property
    def words(self) -> list[Word]:
        meta = self.circuit.meta
        groups: list[list[int]] = []
        text = ""
        for token, piece in enumerate(meta.tokens, start=1):
            if not groups or (text.strip() and _starts_a_word(piece, text)):
                groups.append([])
                text = ""
            groups[-1].append(token)
            text += piece

        def joined(pieces: list[str], tokens: list[int]) -> str:
            return " ".join("".join("".join(pieces[token - 1 : token]) for token in tokens).split()) or "␣"

        return [
            Word(
                joined(meta.tokens, one), joined(meta.other_tokens, one) if set(one) & set(meta.changed) else None, one
            )
            for one in groups
        ]

    @cached_property
    def nodes(self) -> dict[Head, Node]:
        """By layer."""
        word_of = {token: n for n, word in enumerate(self.words) for token in word.tokens}
        linkers = best_linkers(self.run) if self.run else []
        found = {}
        for n, head in enumerate(self.circuit.meta.heads):
            effect = self.whole.effects.at(self.whole.index(head))
            attention = np.array([self.circuit.attention[n, word.tokens].sum() for word in self.words])
            kinds = self._kinds(n, is_linker=head in linkers, helps=bool(effect.value > 0))
            found[head] = Node(head, effect, word_of[int(self.circuit.acting[n])], kinds, attention)
        return found

    def _kinds(self, index: int, *, is_linker: bool, helps: bool) -> list[str]:
        """What it does in these prompts, or failing that, what it does in random text."""
        roles = {"answer": "fetches the answer" if helps else "opposes the answer", "changed": "reads the changed word"}
        looks = self.circuit.looks[:, index]
        scores = zip(KINDS_OF_HEAD, self.circuit.kinds[:, index], strict=True)
        here = [roles[LOOKED_AT[looks.argmax()]]] if looks.max() >= _LOOKS_FROM else []
        anywhere = [_KIND_NAMES[kind] for kind, score in scores if score >= STRING_MATCHER_FROM]
        return ["top linker"] * is_linker + (here or anywhere) or [UNKNOWN_KIND]

    @cached_property
    def interest(self) -> Floats:
        """For each word. The changed ones come first, then the answers and the antecedent, and then by attention."""
        named = " ".join([*self.circuit.meta.answers, (self.cut.meta.antecedent or "") if self.cut else ""])
        key_words = set(re.findall(r"\w+", named))
        is_named = [not key_words.isdisjoint(re.findall(r"\w+", word.text)) for word in self.words]
        is_changed = [word.other_text is not None for word in self.words]
        attended = np.max([node.attention for node in self.nodes.values()], axis=0)
        return 4 * np.array(is_changed) + 2 * np.array(is_named) + attended

    @cached_property
    def _path_effects(self) -> Estimate:
        return effects(self.circuit.sums, self.whole.gaps)

    @cached_property
    def edges(self) -> list[Edge]:
        """The strongest, all exact, but for those that may be nothing."""
        strongest = (Edge(self.circuit.paths[n], self._path_effects.at(n)) for n in drawn_paths(self.circuit))
        return [
            one for one in strongest if abs(one.effect.value) >= FAINT and not one.effect.low <= 0 <= one.effect.high
        ]

    def attention_finding(self, head: Head) -> str:
        node = self.nodes[head]
        shares = [(f"“{word.text}”", share) for word, share in zip(self.words, node.attention, strict=True)]
        shares.append(("the start token", 1 - node.attention.sum()))
        first, *others = sorted(shares, key=lambda one: -one[1])[:_NAMED_WORDS]
        named = [first, *(one for one in others if one[1] >= _NAMED_FROM)]
        listed = ", ".join(f"{word} ({plain.percent(share)})" for word, share in named)
        return f"From “{self.words[node.word].text}” it attends to {listed}."

    def finding(self) -> str:
        if why := self.circuit.meta.why_no_paths:
            return why
        among = f"among the circuit's {plain.counted(len(self.nodes), 'head')}"
        if not self.edges:
            return f"No path {among} clearly matters."
        return f"The strongest path {among} is {self.edges[0].path.label}: {self.edges[0].effect.in_words('.1%')}."

    @property
    def caption(self) -> str:
        """A saved picture travels without its page, so the caveats go with it."""
        whole = self.whole
        said = [
            "The heads that carry the most of the model's change of mind, each at the word where it acts, and the "
            "strongest paths among them. Red heads and dashed paths pull the other way.",
            "Effects are over all pairs, and the words are those of one." * (len(whole.own) > 1),
            "There are too few pairs to tell whether this holds for other prompts." * is_too_few(whole),
            *notes(whole),
            self._on_the_cut(),
            whole.caption,
            f"| Top linkers are the best by link F1 in: {self.run.caption}" if self.run else "",
        ]
        return " ".join(filter(None, said))

    def _on_the_cut(self) -> str:
        if self.cut is None:
            return ""
        chosen, *_, everywhere = map(plain.percent, cut_effects(self.whole, self.cut).value)
        heads = list_heads(self.cut.meta.heads)
        return f"Cutting the link to the antecedent costs {chosen} in {heads}, and {everywhere} in all heads."

    def node_table(self) -> Table:
        rows = [
            {"head": head.label, "acts_at": self.words[node.word].text, "kind": node.kind}
            | node.effect.columns("effect")
            for head, node in self.nodes.items()
        ]
        return Table(rows, f"{interval_note(self.whole)} {self.caption}")

    def path_table(self) -> Table:
        """Every path among the heads, the strongest first."""
        paths = self.circuit.paths
        rows = [
            {"sender": paths[n].sender.label, "receiver": paths[n].receiver.label, "through": paths[n].through}
            | self._path_effects.at(n).columns("effect")
            | {"exact": bool(self.circuit.exact[n])}
            for n in largest(self.circuit.sums, len(paths))
        ]
        return Table(rows, f"Paths among the circuit's heads. {interval_note(self.whole)} {self.whole.caption}")

    def report(self) -> dict[str, Any]:
        nodes = [
            head._asdict() | {"word": node.word, "kinds": node.kinds, "attention": node.attention.tolist()}
            for head, node in self.nodes.items()
        ]
        words = [word.text for word in self.words]
        return {"finding": self.finding(), "words": words, "heads": nodes, "paths": self.path_table().rows}
