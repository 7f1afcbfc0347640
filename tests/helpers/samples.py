"""Code that rests on real facts in the bundled catalog."""

AKS = "Microsoft.ContainerService/managedClusters"
RETIRED, CURRENT = "2022-03-02-preview", "2025-10-01"


def cluster(version=RETIRED, name="main", properties=""):
    return f"resource {name} '{AKS}@{version}' = {{\n  name: 'aks'\n  properties: {{ {properties} }}\n}}\n"


def azurerm(release, resource="azurerm_kubernetes_cluster", body=""):
    lock = f'provider "registry.terraform.io/hashicorp/azurerm" {{\n  version = "{release}"\n}}\n'
    files = {"main.tf": f'resource "{resource}" "main" {{\n{body}\n}}\n'}
    return files | ({".terraform.lock.hcl": lock} if release else {})
