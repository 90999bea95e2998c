"""A job is asked for by one typed request, which the command line, the library and the pages all build."""

from dataclasses import dataclass
from types import NoneType
from typing import Annotated, Any, Generic, TypeVar, cast, get_args, get_origin

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Flag:
    """Puts a request's field on the command line, as in `top: Annotated[int, Flag("How many.")] = 5`."""

    help: str = ""
    name: str | None = None  # by default the field's own
    negated: bool = False  # giving the flag makes the field False
    positional: bool = False
    minimum: int | None = None


Force = Annotated[bool, Flag("Compute afresh, whatever is stored or shipped.")]
Device = Annotated[str | None, Flag("cpu, cuda, cuda:1, mps, or spread for several GPUs. Default: the best.")]
ModelName = Annotated[str, Flag("A Hugging Face id or a folder.")]
Revision = Annotated[str | None, Flag("A branch, tag or commit of the model.")]
Dtype = Annotated[str | None, Flag("float32, bfloat16 or float16. Default: bfloat16 if model and hardware have it.")]
PassageWords = Annotated[
    int | None, Flag("Cut documents into passages of at most about N words. Default: those over 4,000 into 1,500.")
]
Scheduler = Annotated[str | None, Flag("The address of a Dask scheduler to run on.")]


class Request(Generic[Answer]):
    """Subclasses are frozen dataclasses. `Answer` is what a page gets back: None if it reads the store instead."""

    def perform(self) -> object:
        """Does the job and returns its result."""
        raise NotImplementedError

    def answer(self) -> Answer:
        """Does the job for a page, in a worker. Override it to hand back a part of the result."""
        result = self.perform()
        return cast(Answer, None if self.answer_type() is NoneType else result)

    @classmethod
    def answer_type(cls) -> Any:
        bases = (base for parent in cls.__mro__ for base in vars(parent).get("__orig_bases__", ()))
        return next(get_args(base)[0] for base in bases if get_origin(base) is Request)
