"""Short ways to write ARM templates and to look at what was read from them."""

import json

SCHEMA = "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#"


def arm(*resources, **sections):
    return {"$schema": SCHEMA, "contentVersion": "1.0.0.0", "resources": resources, **sections}


def arm_file(*resources, **sections):
    return json.dumps(arm(*resources, **sections), indent=2)


def calls(usages):
    """Without the deployments that only carry other templates."""
    found = (f"{usage.arm_type}@{usage.api_version}" for usage in usages)
    return [call for call in found if not call.startswith("Microsoft.Resources/deployments@")]


def settings(usage):
    """Each path's values, with `...` where there may be others."""
    found = {}
    for setting in usage.settings:
        values = found.setdefault(setting.path, set())
        values.update(setting.values, [...] if setting.unknown else [])
    return found


def reasons(unresolved):
    return [(place.reason, place.detail) for place in unresolved]


def activations(usages):
    return [usage.activation for usage in usages]


def parameter_file(**values):
    return json.dumps({"parameters": {name: {"value": value} for name, value in values.items()}})


def module(target, params="{}", name="inner"):
    return f"module {name} '{target}' = {{\n  params: {params}\n}}\n"


def policy(template, **parameters):
    details = {"deployment": {"properties": {"template": template, "parameters": parameters}}}
    return {"policyRule": {"if": {}, "then": {"effect": "deployIfNotExists", "details": details}}}
