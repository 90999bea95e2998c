"""What an encoder makes of each mention, as features of the resolver."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from linklens.arrays import Floats, Ints
from linklens.coreference.features import Features
from linklens.coreference.links import NO_LINK

# The pronouns that may stand for a mention's entity.
AGREEMENTS = ("male", "female", "plural", "neuter")


@dataclass(frozen=True)
class Senses:
    directions: Floats  # (mentions, views, width): of unit length
    components: Floats  # (mentions, components): the few in which mentions differ most
    agreement: Floats  # (mentions, AGREEMENTS): probabilities

    def of_choices(self, starts: Ints, candidate: Ints) -> Features:
        """A mention's choices run from its start to the next one's."""
        mention = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        cosines = [
            np.einsum("cvw,vw->cv", self.directions[candidate[start:end]], own)
            for own, (start, end) in zip(self.directions, pairwise(starts), strict=True)
        ]
        own, other = self.agreement[mention], self.agreement[candidate]
        plural = AGREEMENTS.index("plural")
        of_pairs = Features.of(
            {
                **{f"cosine_{view}": 2 * column for view, column in enumerate(np.vstack(cosines).T, start=1)},
                "likely_to_agree": (own * other).sum(axis=1),
                "likely_other_number": np.abs(own[:, plural] - other[:, plural]),
            }
        )
        of_mentions = Features.of(
            {f"likely_{name}": column for name, column in zip(AGREEMENTS, self.agreement.T, strict=True)}
            | {f"component_{number}": column for number, column in enumerate(self.components.T, start=1)}
        )
        of_links = Features.side_by_side(of_pairs, of_mentions.rows(candidate, prefix="candidate"))
        of_links.values[candidate == NO_LINK] = 0
        every = Features.side_by_side(of_links, of_mentions.rows(mention, prefix="mention"))
        return Features(every.names, every.values.astype(np.float16))
