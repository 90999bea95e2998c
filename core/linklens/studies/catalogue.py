"""Every request that a page may start as a job, and how a job's folder records it."""

from functools import cache
from typing import Any

from pydantic import BaseModel, JsonValue, TypeAdapter

from linklens.studies.causal.ablation import AblateRequest
from linklens.studies.causal.patching import PatchRequest
from linklens.studies.causal.paths import PathsRequest
from linklens.studies.citation_heads.scoring import CitationHeadsRequest, ReadPaperRequest
from linklens.studies.citations.experiment import CitationsRequest
from linklens.studies.citations.locating import LocateRequest
from linklens.studies.citations.manuscript.checking import CheckRequest, ReferencesRequest
from linklens.studies.heads.combination import CombineRequest
from linklens.studies.heads.comparison import CompareRequest
from linklens.studies.heads.estimate import EstimateRequest
from linklens.studies.heads.kinds_request import KindsRequest
from linklens.studies.heads.linking import FillRequest
from linklens.studies.heads.redrawing import RedrawRequest
from linklens.studies.heads.scanning import ScanRequest
from linklens.studies.heads.systems import HeadRequest, SystemRequest
from linklens.studies.requests import Request
from linklens.studies.resolving.finding import MentionsRequest
from linklens.studies.resolving.measuring import MeasureResolveRequest
from linklens.studies.resolving.text import ResolveRequest
from linklens.studies.texts import FetchRequest

# A job is stored and found under these two names. So they stay as they are, wherever its class moves.
STORED_NAMES: dict[type[Request[Any]], tuple[str, str]] = {
    AblateRequest: ("ablate", "AblateRequest"),
    CheckRequest: ("check", "CheckRequest"),
    CitationHeadsRequest: ("citation_heads", "CitationHeadsRequest"),
    CitationsRequest: ("citations", "CitationsRequest"),
    CombineRequest: ("combine", "CombineRequest"),
    CompareRequest: ("compare", "CompareRequest"),
    EstimateRequest: ("estimate", "EstimateRequest"),
    FetchRequest: ("texts", "FetchRequest"),
    FillRequest: ("linking", "FillRequest"),
    HeadRequest: ("systems", "HeadRequest"),
    KindsRequest: ("kinds_request", "KindsRequest"),
    LocateRequest: ("locate", "LocateRequest"),
    MeasureResolveRequest: ("measure_resolve", "MeasureResolveRequest"),
    MentionsRequest: ("texts", "MentionsRequest"),
    PatchRequest: ("patch", "PatchRequest"),
    PathsRequest: ("paths", "PathsRequest"),
    ReadPaperRequest: ("citation_heads", "ReadPaperRequest"),
    RedrawRequest: ("redrawing", "RedrawRequest"),
    ReferencesRequest: ("check", "ReferencesRequest"),
    ResolveRequest: ("resolve", "ResolveRequest"),
    ScanRequest: ("scan", "ScanRequest"),
    SystemRequest: ("systems", "SystemRequest"),
}
# Left out while they have their defaults, so that a job keeps the name that an earlier release gave it.
_NEWER_FIELDS: dict[type[Request[Any]], tuple[str, ...]] = {
    CheckRequest: ("assign",),
    MentionsRequest: ("all_mentions", "device", "is_unasked"),
    PatchRequest: ("cut", "antecedent", "circuit"),
    ResolveRequest: ("cast", "adds_things"),
    ScanRequest: ("spread", "language"),
}
_CLASSES = {names: kind for kind, names in STORED_NAMES.items()}


@cache
def adapter(kind: Any) -> TypeAdapter[Any]:
    """To JSON and back. Making one takes far longer than using it."""
    return TypeAdapter(kind)


def _unset(request: Request[Any]) -> dict[str, Any]:
    """As pydantic takes the fields to leave out, with those of any request inside this one."""
    newer = _NEWER_FIELDS.get(type(request), ())
    inner = {name: _unset(value) for name, value in vars(request).items() if isinstance(value, Request)}
    return inner | {name: True for name in newer if getattr(request, name) == getattr(type(request), name)}


class StoredRequest(BaseModel):
    study: str
    kind: str
    fields: dict[str, JsonValue]

    @classmethod
    def of(cls, request: Request[Any]) -> "StoredRequest":
        request_class: Any = type(request)
        study, kind = STORED_NAMES[request_class]
        fields = adapter(request_class).dump_python(request, mode="json", exclude=_unset(request))
        return cls(study=study, kind=kind, fields=fields)

    def request(self) -> Request[Any]:
        """Raises LookupError or ValueError for one that this version does not know."""
        request_class: Any = _CLASSES[self.study, self.kind]
        return adapter(request_class).validate_python(self.fields)
