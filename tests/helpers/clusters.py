"""Small AKS declarations with known findings."""

OLD_PREVIEW = "2023-06-02-preview"
"""Retires on 2025-02-24."""
STABLE = "2024-09-01"


def bicep(version=OLD_PREVIEW, above=""):
    return (
        f"{above}\nresource aks 'Microsoft.ContainerService/managedClusters@{version}' = {{\n"
        "  name: 'aks'\n}\n"
    )


def azapi(version=OLD_PREVIEW, body="{}"):
    return (
        'resource "azapi_resource" "aks" {\n'
        f'  type = "Microsoft.ContainerService/managedClusters@{version}"\n  body = {body}\n}}\n'
    )
