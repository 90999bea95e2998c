"""The finder and the resolvers that ship with the package."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from linklens.arrays import Arrays
from linklens.coreference.resolving.chain import Chain
from linklens.coreference.resolving.confidence import Calibration
from linklens.coreference.resolving.speakers import SpeakerWeights
from linklens.files import COMPRESSED, pack, unpack, write_atomically
from linklens.keys import digest
from linklens.models import ModelRef, short_name
from linklens.store.fitted import as_vector, resolver_from
from linklens.store.schema import ChainMeta, FinderMeta, validated

FOLDER = Path(__file__).parents[1] / "trained"
NO_ATTENTION = "no-attention"


def key_of(arrays: Arrays) -> str:
    return digest([sha256(array.tobytes()).hexdigest() for array in arrays.values()])


@dataclass(frozen=True)
class TrainedFinder:
    meta: FinderMeta
    weights: Arrays

    @property
    def encoder(self) -> ModelRef:
        return ModelRef(self.meta.encoder, self.meta.revision)

    @cached_property
    def key(self) -> str:
        return key_of(self.weights)


def finder_file() -> Path:
    return FOLDER / "finder.npz"


def read_finder(*, header_only: bool = False) -> TrainedFinder:
    header, arrays = unpack(finder_file(), only=[] if header_only else None)
    return TrainedFinder(validated(FinderMeta, header, str(finder_file())), arrays)


def chain_file(model: str) -> Path:
    return FOLDER / f"resolver-{short_name(model)}.npz"


def chain_arrays(chain: Chain) -> Arrays:
    arrays = {"resolver": as_vector(chain.resolver)}
    if chain.speakers:
        arrays |= {"of_cues": chain.speakers.of_cues, "of_moves": chain.speakers.of_moves}
    return arrays | ({"calibration": chain.calibration.weights} if chain.calibration else {})


def write_trained(path: Path, meta: FinderMeta | ChainMeta, arrays: Arrays) -> None:
    write_atomically(path, pack(meta.model_dump(mode="json"), arrays, COMPRESSED))


def _read_chain(path: Path) -> tuple[ChainMeta, Chain]:
    header, arrays = unpack(path)
    meta = validated(ChainMeta, header, str(path))
    speakers = SpeakerWeights(tuple(meta.cues), arrays["of_cues"], arrays["of_moves"])
    calibration = Calibration(tuple(meta.signs), arrays["calibration"])
    return meta, Chain(meta.heads, resolver_from(meta.features, arrays["resolver"]), speakers, calibration)


def find_chain(model: str) -> tuple[ChainMeta, Chain] | None:
    """A folder or another owner's model may have the same short name, and has other heads."""
    found = (_read_chain(path) for path in FOLDER.glob("resolver-*.npz") if path == chain_file(model))
    return next(((meta, chain) for meta, chain in found if meta.model and meta.model.name == model), None)


def chain_without_attention() -> Chain:
    return _read_chain(chain_file(NO_ATTENTION))[1]
