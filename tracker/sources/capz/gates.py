"""Kinds and fields that the webhooks refuse unless a feature gate is switched on."""

import re
from collections.abc import Mapping

GATE_FILES = r"feature/feature\.go|(?!.*/v1alpha[34]/).*/azure\w+_(?:webhook|validation)\.go"

_OFF_BY_DEFAULT = re.compile(r"(\w+):\s*\{Default:\s*false\b")
_REFUSAL = re.compile(
    r"if !feature\.Gates\.Enabled\(feature\.(\w+)\)(?: && \w+\.(Spec\.[\w.]+) != nil)? \{"
)


def gates_of(kind: str, code: Mapping[str, str]) -> tuple[str | None, dict[str, str]]:
    """Return the feature gate of the whole kind, and those of its fields by lower-case path."""
    off = _OFF_BY_DEFAULT.findall(code.get("feature/feature.go", ""))
    own = (f"/{kind.lower()}_webhook.go", f"/{kind.lower()}_validation.go")
    gates = {
        field.lower(): gate
        for path, text in code.items()
        if path.endswith(own)
        for gate, field in _REFUSAL.findall(text)
        # In validation code a bare test picks between rules; only a webhook's refuses the kind.
        if gate in off and (field or path.endswith("_webhook.go"))
    }
    return gates.pop("", None), gates
