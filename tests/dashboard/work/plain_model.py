"""What a user expects of their texts, said with none of the product's means."""

from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class State:
    words: str
    labelled: str | None = None  # the words that the groups are on
    groups: frozenset = frozenset()  # of frozensets of spans
    name: str = ""

    @property
    def spans(self):
        return sorted(span for group in self.groups for span in group)

    @property
    def shows_mentions(self):
        return self.words == self.labelled

    def group_of(self, span):
        return next(group for group in self.groups if span in group)

    def edited(self, edit, span, other=None):
        """None if it cannot be done."""
        if not {span, other or span} <= set(self.spans):
            return self if edit == "Remove" else None
        own = self.group_of(span)
        touched = {own, self.group_of(other or span)}
        new = {
            "Group": [frozenset().union(*touched)],
            "Ungroup": [own - {span}, frozenset([span])],
            "Remove": [own - {span}],
        }
        return replace(self, groups=(self.groups - touched) | set(filter(None, new[edit])))


@dataclass
class Text:
    past: list  # the last is the present
    future: list = field(default_factory=list)

    @property
    def now(self):
        return self.past[-1]

    def do(self, state):
        if state != self.now:
            self.past.append(state)
            self.future.clear()

    def can(self, travel):
        return len(self.past) > 1 if travel == "Undo" else bool(self.future)

    def travel(self, travel):
        source, target = (self.past, self.future) if travel == "Undo" else (self.future, self.past)
        target.append(source.pop())


def groups_of(mentions):
    entities = {entity for _, _, entity in mentions}
    return frozenset(frozenset((start, end) for start, end, own in mentions if own == entity) for entity in entities)
