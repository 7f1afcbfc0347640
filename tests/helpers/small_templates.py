"""Small Bicep, ARM and azapi files."""

import json

VAULT = "Microsoft.KeyVault/vaults"
DATABASE = "Microsoft.Sql/servers/databases"


def vault(properties="{\n    tenantId: 't'\n  }", more=""):
    return f"resource kv '{VAULT}@2023-07-01' = {{\n  name: 'v'\n  properties: {properties}\n{more}}}\n"


def arm(*resources, **sections):
    schema = "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#"
    return json.dumps({"$schema": schema, **sections, "resources": list(resources)}, indent=2)


def resource(arm_type, version, **properties):
    return {"type": arm_type, "apiVersion": version, "name": "a/b", "properties": properties}


def azapi(body, version="2023-07-01", kind="azapi_resource"):
    return f'resource "{kind}" "kv" {{\n  type = "{VAULT}@{version}"\n  body = {body}\n}}\n'


def moved(text):
    return text.replace("2023-07-01", "2026-02-01")
