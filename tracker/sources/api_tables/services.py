"""The services that publish a table of API retirements. A new one also needs a registry line."""

from datetime import date
from typing import NamedTuple

from tracker.model.retirements import Lifespan

_LEARN = "https://learn.microsoft.com/azure"


class Service(NamedTuple):
    scopes: tuple[str, ...]
    path: str
    """The path of the page in its repository."""
    url: str
    """The address of the published page."""
    repository: str | None = None
    """The GitHub `owner/name`.

    Without it only the current page is fetched, over HTTP, so its history starts at the first sync.
    """
    deleted: bool = False
    """The page is known to be gone, so its absence is no failure."""
    lifespan: Lifespan | None = None
    lifespan_wording: str = ""
    """A regular expression that the page matches for as long as it states that lifespan."""


_AKS = (
    "Microsoft.ContainerService/managedClusters",
    "Microsoft.ContainerService/snapshots",
    "Microsoft.ContainerService/managedclustersnapshots",
)
_AKS_PAGE = f"{_LEARN}/aks/concepts-preview-api-life-cycle"
_FLEET = ("Microsoft.ContainerService/fleets",)
_FLEET_PAGE = f"{_LEARN}/kubernetes-fleet/concepts-preview-api-lifecycle"
_APP_CONFIGURATION = ("Microsoft.AppConfiguration",)
_APP_CONFIGURATION_PAGE = f"{_LEARN}/azure-app-configuration/concept-preview-api-life-cycle"
_A_YEAR = r"lifespan of [^.]*\b(one|1) year"

SERVICES = {
    "aks-previews": Service(
        _AKS,
        "articles/aks/concepts-preview-api-life-cycle.md",
        _AKS_PAGE,
        "MicrosoftDocs/azure-aks-docs",
        lifespan=Lifespan(_AKS, "name", _AKS_PAGE, known_on=date(2024, 5, 29), years=1),
        lifespan_wording=_A_YEAR,
    ),
    "fleet-previews": Service(
        _FLEET,
        "articles/kubernetes-fleet/concepts-preview-api-lifecycle.md",
        _FLEET_PAGE,
        "MicrosoftDocs/azure-aks-docs",
        lifespan=Lifespan(_FLEET, "name", _FLEET_PAGE, known_on=date(2024, 12, 13), years=1),
        lifespan_wording=_A_YEAR,
    ),
    "app-configuration": Service(
        _APP_CONFIGURATION,
        "articles/azure-app-configuration/concept-preview-api-life-cycle.md",
        _APP_CONFIGURATION_PAGE,
        lifespan=Lifespan(
            _APP_CONFIGURATION,
            "successor",
            _APP_CONFIGURATION_PAGE,
            known_on=date(2025, 4, 30),
            days=90,
            since="2023-09-01-preview",
        ),
        lifespan_wording=r"\b90 days after a newer",
    ),
    "container-registry": Service(
        ("Microsoft.ContainerRegistry",),
        "articles/container-registry/container-registry-api-deprecation.md",
        f"{_LEARN}/container-registry/container-registry-api-deprecation",
        "MicrosoftDocs/azure-management-docs",
        deleted=True,
    ),
}
