"""Conditions on the properties of a model deployment.

A verified module takes a list of deployments, so each holds in the element that has the name.
"""

import re

from tracker.model.retirements import Condition
from tracker.sources.ai_models.entries import Offer

NAME = "properties.model.name"
VERSION = "properties.model.version"
SKUS: dict[Offer, str] = {
    "standard": "Standard",
    "global-standard": "GlobalStandard",
    "data-zone-standard": "DataZoneStandard",
    "provisioned": ".*Provisioned.*",
    "batch": ".*Batch",
}

NO_VERSION = Condition(VERSION, "absent", on="element")
NO_UPGRADE = Condition("properties.versionUpgradeOption", values=("NoAutoUpgrade",), on="element")


def version_is(*versions: str, or_unknown: bool = False) -> Condition:
    """The pages give DALL-E's version 3.0 as 3."""
    spellings = (*versions, *(f"{each}.0" for each in versions if re.fullmatch(r"\d", each)))
    return Condition(VERSION, values=spellings, on="element", or_unknown=or_unknown)


def sku_is(*offers: Offer) -> Condition:
    return Condition("sku.name", "matches", tuple(SKUS[offer] for offer in offers), on="element")


def sku_is_not(*offers: Offer, or_unknown: bool = False) -> Condition:
    """A deployment with no SKU is a standard one, and does not meet this."""
    pattern = f"(?!({'|'.join(SKUS[offer] for offer in offers)})$).+"
    return Condition("sku.name", "matches", (pattern,), on="element", or_unknown=or_unknown)
