"""How Cluster API Provider Azure's kinds are named, for its source and its reader alike."""

import re

SELF_MANAGED = re.compile(r"Azure(?:Cluster|Machine|MachinePool)(?:Template)?(?:\.\w+)?")
PREVIEW_SWITCH = "enablePreviewFeatures"
"""A field of the control plane that also decides the API version of its machine pools."""


def capz_resource(kind: str, version: str) -> str:
    """Return the catalog's name for a kind at a CRD version. `v1beta1` goes by the bare kind."""
    return kind if version == "v1beta1" else f"{kind}.{version}"


def spec_path(kind: str) -> str:
    """Return the path under which a kind, or the template for one, keeps its fields."""
    return "spec.template.spec" if kind.endswith("Template") else "spec"
