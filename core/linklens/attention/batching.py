"""Which inputs share a forward pass. A short one alone spends most of its pass reading the weights."""

from collections.abc import Iterator, Sequence

SHORT_TOKENS = 256
BATCH_TOKENS = 1536
# A batch's longest input may be this much longer than its shortest.
_PADDING_SHARE = 0.125
_PADDING_TOKENS = 4


def batches(lengths: Sequence[int], *, may_pad: bool) -> Iterator[list[int]]:
    """Positions in `lengths`: the short inputs with others of about their length, then each long one alone."""
    short = sorted((n for n, length in enumerate(lengths) if length <= SHORT_TOKENS), key=lengths.__getitem__)
    batch: list[int] = []
    for position in short:
        if batch:
            shortest = lengths[batch[0]]
            longest = lengths[position]
            allowed = shortest * _PADDING_SHARE + _PADDING_TOKENS if may_pad else 0
            if longest - shortest > allowed or (len(batch) + 1) * longest > BATCH_TOKENS:
                yield batch
                batch = []
        batch.append(position)
    if batch:
        yield batch
    yield from ([n] for n, length in enumerate(lengths) if length > SHORT_TOKENS)
