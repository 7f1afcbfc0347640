"""A root with one retiring API version, written in any of four tools and laid out in many ways."""

import json
from dataclasses import dataclass

from tests.helpers.clusters import OLD_PREVIEW, STABLE, azapi, bicep

CLUSTER = "Microsoft.ContainerService/managedClusters"
OLD_RELEASE, FIXED_RELEASE = "3.97.1", "4.10.0"
"""The first calls `OLD_PREVIEW`."""
AZURERM = 'resource "azurerm_kubernetes_cluster" "aks" {\n  name = "aks"\n}\n'
BYSTANDER = {
    "infra/other/group.bicep": "resource g 'Microsoft.Resources/resourceGroups@2024-03-01' = {}\n"
}
"""Code without findings, so that the team's path is never empty."""


def lock_file(release=OLD_RELEASE):
    return f'provider "registry.terraform.io/hashicorp/azurerm" {{\n  version = "{release}"\n}}\n'


def arm(*resources):
    schema = "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#"
    return json.dumps({"$schema": schema, "contentVersion": "1", "resources": resources}, indent=2)


def module_call(tool, source, name="inner"):
    if tool == "bicep":
        return f"module {name} '{source}' = {{\n  name: '{name}'\n}}\n"
    if tool == "arm":
        link = {"uri": source} if "://" in source else {"relativePath": source}
        deployment = {"type": "Microsoft.Resources/deployments", "apiVersion": "2022-09-01"}
        return arm(deployment | {"name": name, "properties": {"templateLink": link}})
    return f'module "{name}" {{\n  source = "{source}"\n}}\n'


@dataclass(frozen=True)
class Root:
    tool: str
    folder: str = "infra/app"
    stem: str = "main"
    name: str = "aks"
    wrapped: bool = False
    remote: bool = False
    example: bool = False
    optional: bool = False
    locked: bool = True
    fixed: bool = False
    suffix: str = ""
    """Put after the name of each file of code, so that no reader takes it."""

    def files(self):
        ending = {"bicep": ".bicep", "arm": ".json"}.get(self.tool, ".tf")
        is_terraform, main = ending == ".tf", self.stem + ending
        files = {main: self._declaration()}
        if self.remote:
            source = {
                ".tf": "git::https://example.com/aks.git?ref=v1",
                ".bicep": "br:example.com/aks:1",
                ".json": "https://example.com/aks.json",
            }
            files[main] = module_call(self.tool, source[ending])
        elif self.wrapped:
            inner = f"modules/aks/cluster{ending}"
            call = module_call(self.tool, "./modules/aks" if is_terraform else inner)
            files = {main: call, inner: files[main]}
        if self.example:
            call = module_call(self.tool, "../.." if is_terraform else f"../../{main}", "tested")
            files[f"examples/basic/example{ending}"] = call
        files = {name + self.suffix: text for name, text in files.items()}
        if self.tool == "azurerm" and self.locked:
            lock = lock_file(FIXED_RELEASE if self.fixed else OLD_RELEASE)
            files[".terraform.lock.hcl"] = lock
        return {f"{self.folder}/{name}": text for name, text in files.items()}

    def _declaration(self):
        version = STABLE if self.fixed else OLD_PREVIEW
        if self.tool == "arm":
            return arm({"type": CLUSTER, "apiVersion": version, "name": self.name})
        if self.tool == "bicep":
            text = bicep(version).replace("resource aks", f"resource {self.name}")
            return (
                "param on bool = false" + text.replace("= {", "= if (on) {")
                if self.optional
                else text
            )
        text = AZURERM if self.tool == "azurerm" else azapi(version)
        text = text.replace('"aks" {', f'"{self.name}" {{')
        if self.optional:
            text = text.replace("{\n", "{\n  count = var.on ? 1 : 0\n", 1)
            text += 'variable "on" {\n  default = false\n}\n'
        return text
