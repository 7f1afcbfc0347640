"""The ARM calls behind the managed (AKS) kinds, and the properties that their fields set."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tracker.model.arm import named_preview, namespace_of
from tracker.model.capz import PREVIEW_SWITCH, spec_path
from tracker.model.resources import Binding, Call
from tracker.sources.capz.imports import imported_versions

_CLUSTERS = "Microsoft.ContainerService/managedClusters"


class _Service(NamedTuple):
    folder: str
    """The service's folder under azure/services."""
    arm_type: str
    when: str | None = None


# Each kind's own service is first.
MANAGED_KINDS = {
    "AzureManagedControlPlane": (
        _Service("managedclusters", _CLUSTERS),
        _Service("fleetsmembers", "Microsoft.ContainerService/fleets/members", "fleetsMember"),
        _Service("aksextensions", "Microsoft.KubernetesConfiguration/extensions", "extensions"),
        _Service("groups", "Microsoft.Resources/resourceGroups"),
        _Service("virtualnetworks", "Microsoft.Network/virtualNetworks"),
        _Service("subnets", "Microsoft.Network/virtualNetworks/subnets"),
    ),
    "AzureManagedMachinePool": (_Service("agentpools", f"{_CLUSTERS}/agentPools"),),
}
_FOLDERS = "|".join(service.folder for services in MANAGED_KINDS.values() for service in services)
SERVICE_FILES = rf"azure/services/(?:{_FOLDERS})/(?:spec|client)\.go"

# Fields that azure/services/*/spec.go copies into the request unchanged.
_PROPERTIES = {
    "AzureManagedControlPlane": {
        "aadProfile": "properties.aadProfile",
        "aadProfile.managed": "properties.aadProfile.managed",
        "apiServerAccessProfile": "properties.apiServerAccessProfile",
        "autoUpgradeProfile.upgradeChannel": "properties.autoUpgradeProfile.upgradeChannel",
        "autoscalerProfile": "properties.autoScalerProfile",
        "disableLocalAccounts": "properties.disableLocalAccounts",
        "httpProxyConfig": "properties.httpProxyConfig",
        "loadBalancerProfile": "properties.networkProfile.loadBalancerProfile",
        "loadBalancerSKU": "properties.networkProfile.loadBalancerSku",
        "networkDataplane": "properties.networkProfile.networkDataplane",
        "networkPlugin": "properties.networkProfile.networkPlugin",
        "networkPluginMode": "properties.networkProfile.networkPluginMode",
        "networkPolicy": "properties.networkProfile.networkPolicy",
        "oidcIssuerProfile": "properties.oidcIssuerProfile",
        "outboundType": "properties.networkProfile.outboundType",
        "securityProfile.azureKeyVaultKms": "properties.securityProfile.azureKeyVaultKms",
        "securityProfile.defender": "properties.securityProfile.defender",
        "securityProfile.imageCleaner": "properties.securityProfile.imageCleaner",
        "securityProfile.workloadIdentity": "properties.securityProfile.workloadIdentity",
        "sku.tier": "sku.tier",
        "version": "properties.kubernetesVersion",
    },
    "AzureManagedMachinePool": {
        "enableEncryptionAtHost": "properties.enableEncryptionAtHost",
        "enableFIPS": "properties.enableFIPS",
        "enableNodePublicIP": "properties.enableNodePublicIP",
        "enableUltraSSD": "properties.enableUltraSSD",
        "kubeletConfig": "properties.kubeletConfig",
        "kubeletDiskType": "properties.kubeletDiskType",
        "linuxOSConfig": "properties.linuxOSConfig",
        "mode": "properties.mode",
        "osDiskType": "properties.osDiskType",
        "osType": "properties.osType",
        "scaleDownMode": "properties.scaleDownMode",
        "scaleSetPriority": "properties.scaleSetPriority",
        "sku": "properties.vmSize",
    },
}


def calls_of(kind: str, code: Mapping[str, str]) -> tuple[Call, ...]:
    """Return a kind's ARM calls, or none if no import names the API version of its own type."""
    services = MANAGED_KINDS.get(kind.removesuffix("Template"), ())
    calls = tuple(
        call
        for service in services
        for call in _service_calls(service, services[0], spec_path(kind), code)
    )
    return calls if any(call.own for call in calls) else ()


def bindings_of(kind: str) -> dict[str, tuple[Binding, ...]]:
    plain = kind.removesuffix("Template")
    return {
        f"{spec_path(kind)}.{field}": (Binding(MANAGED_KINDS[plain][0].arm_type, path, "table"),)
        for field, path in _PROPERTIES.get(plain, {}).items()
    }


def _service_calls(
    service: _Service, own: _Service, spec: str, code: Mapping[str, str]
) -> Iterator[Call]:
    folder = f"azure/services/{service.folder}"
    versions = imported_versions(
        code.get(f"{folder}/spec.go", "") + code.get(f"{folder}/client.go", "")
    )
    switched = len({named_preview(version) for version in versions}) == 2
    for version in versions:
        preview = named_preview(version)
        when = service.when or (PREVIEW_SWITCH if switched and preview else None)
        yield Call(
            service.arm_type,
            version,
            side=namespace_of(service.arm_type) != namespace_of(own.arm_type),
            own=service == own,
            when=f"{spec}.{when}" if when else None,
            unless=f"{spec}.{PREVIEW_SWITCH}" if switched and not preview else None,
        )
