"""The ARM calls behind the self-managed kinds, and the properties that their fields set.

A kind's reconciler imports one package for each service that it uses.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tracker.model.capz import spec_path
from tracker.model.resources import Binding, Call
from tracker.sources.capz.imports import imported_versions

_MACHINES = "Microsoft.Compute/virtualMachines"
_SCALE_SETS = "Microsoft.Compute/virtualMachineScaleSets"
_NETWORKS = "Microsoft.Network/virtualNetworks"
_ZONES = "Microsoft.Network/privateDnsZones"


class _Kind(NamedTuple):
    reconciler: str
    own_service: str


class _Service(NamedTuple):
    """A folder under azure/services."""

    package: str
    """What ASO and the SDK call the service of its types. It may import others to read from them."""
    arm_types: tuple[str, ...]
    when: str | None = None
    incidental: bool = False


SELF_MANAGED_KINDS = {
    "AzureCluster": _Kind("controllers/azurecluster_reconciler.go", "virtualnetworks"),
    "AzureMachine": _Kind("controllers/azuremachine_reconciler.go", "virtualmachines"),
    "AzureMachinePool": _Kind("exp/controllers/azuremachinepool_reconciler.go", "scalesets"),
    "AzureMachinePoolMachine": _Kind(
        "exp/controllers/azuremachinepoolmachine_controller.go", "scalesetvms"
    ),
}
RECONCILERS = tuple(kind.reconciler for kind in SELF_MANAGED_KINDS.values())


def _network(name: str, when: str | None = None) -> _Service:
    return _Service("network", (f"Microsoft.Network/{name}",), when)


_SERVICES = {
    "availabilitysets": _Service("compute", ("Microsoft.Compute/availabilitySets",)),
    "bastionhosts": _network("bastionHosts", "bastionSpec.azureBastion"),
    "disks": _Service("compute", ("Microsoft.Compute/disks",)),
    "groups": _Service("resources", ("Microsoft.Resources/resourceGroups",)),
    "inboundnatrules": _network("loadBalancers/inboundNatRules"),
    "loadbalancers": _network("loadBalancers"),
    "natgateways": _network("natGateways"),
    "networkinterfaces": _network("networkInterfaces"),
    "privatedns": _Service(
        "privatedns",
        (_ZONES, f"{_ZONES}/A", f"{_ZONES}/virtualNetworkLinks"),
        "networkSpec.apiServerLB.type",
    ),
    "privateendpoints": _network("privateEndpoints", "networkSpec.subnets.privateEndpoints"),
    "publicips": _network("publicIPAddresses"),
    "resourceskus": _Service("compute", ("Microsoft.Compute/skus",), incidental=True),
    "roleassignments": _Service(
        "authorization", ("Microsoft.Authorization/roleAssignments",), "identity"
    ),
    "routetables": _network("routeTables"),
    "scalesets": _Service("compute", (_SCALE_SETS,)),
    "scalesetvms": _Service("compute", (f"{_SCALE_SETS}/virtualMachines",)),
    "securitygroups": _network("networkSecurityGroups"),
    "subnets": _network("virtualNetworks/subnets"),
    "tags": _Service("resources", ("Microsoft.Resources/tags",), incidental=True),
    "virtualmachines": _Service("compute", (_MACHINES,)),
    "virtualnetworks": _Service("network", (_NETWORKS,)),
    "vmextensions": _Service("compute", (f"{_MACHINES}/extensions",)),
    "vmssextensions": _Service("compute", (f"{_SCALE_SETS}/extensions",)),
    "vnetpeerings": _network("virtualNetworks/virtualNetworkPeerings", "networkSpec.vnet.peerings"),
}
CLIENT_FILES = rf"azure/services/(?:{'|'.join(_SERVICES)})/(?:spec|\w*client)\.go"
_SERVICE_IMPORT = re.compile(r'cluster-api-provider-azure/azure/services/(\w+)"')

# Fields that azure/services/*/spec.go copies into the request unchanged.
_STORAGE_PROFILE = {
    "image.marketplace.offer": "imageReference.offer",
    "image.marketplace.publisher": "imageReference.publisher",
    "image.marketplace.sku": "imageReference.sku",
    "image.marketplace.version": "imageReference.version",
    "osDisk.diffDiskSettings.option": "osDisk.diffDiskSettings.option",
    "osDisk.managedDisk.storageAccountType": "osDisk.managedDisk.storageAccountType",
    "osDisk.osType": "osDisk.osType",
    "dataDisks.managedDisk.storageAccountType": "dataDisks.managedDisk.storageAccountType",
}
_PROFILE = "properties.virtualMachineProfile"
_EXTENSION = f"{_PROFILE}.extensionProfile.extensions.properties"
_PROPERTIES = {
    "AzureCluster": {
        "bastionSpec.azureBastion.sku": ("Microsoft.Network/bastionHosts", "sku.name"),
        **{
            f"networkSpec.{name}LB.sku": ("Microsoft.Network/loadBalancers", "sku.name")
            for name in ("apiServer", "controlPlaneOutbound", "nodeOutbound")
        },
    },
    "AzureMachine": {
        "vmSize": (_MACHINES, "properties.hardwareProfile.vmSize"),
        "vmExtensions.name": (f"{_MACHINES}/extensions", "properties.type"),
        "vmExtensions.publisher": (f"{_MACHINES}/extensions", "properties.publisher"),
        **{
            field: (_MACHINES, f"properties.storageProfile.{path}")
            for field, path in _STORAGE_PROFILE.items()
        },
    },
    "AzureMachinePool": {
        "template.vmSize": (_SCALE_SETS, "sku.name"),
        "template.vmExtensions.name": (_SCALE_SETS, f"{_EXTENSION}.type"),
        "template.vmExtensions.publisher": (_SCALE_SETS, f"{_EXTENSION}.publisher"),
        **{
            f"template.{field}": (_SCALE_SETS, f"{_PROFILE}.storageProfile.{path}")
            for field, path in _STORAGE_PROFILE.items()
        },
    },
}


def calls_of(kind: str, code: Mapping[str, str]) -> tuple[Call, ...]:
    """Return a kind's ARM calls. One that goes through an `arm*` module has no API version."""
    plain = kind.removesuffix("Template")
    return tuple(
        call
        for folder in _services_of(plain, code)
        if folder in _SERVICES
        for call in _service_calls(folder, plain, spec_path(kind), code)
    )


def unknown_services(code: Mapping[str, str]) -> list[str]:
    used = {folder for kind in SELF_MANAGED_KINDS for folder in _services_of(kind, code)}
    return sorted(used - set(_SERVICES))


def bindings_of(kind: str) -> dict[str, tuple[Binding, ...]]:
    return {
        f"{spec_path(kind)}.{field}": (Binding(*sets, "table"),)
        for field, sets in _PROPERTIES.get(kind.removesuffix("Template"), {}).items()
    }


def _services_of(kind: str, code: Mapping[str, str]) -> list[str]:
    known = SELF_MANAGED_KINDS.get(kind)
    return _SERVICE_IMPORT.findall(code.get(known.reconciler, "")) if known else []


def _service_calls(folder: str, kind: str, spec: str, code: Mapping[str, str]) -> Iterator[Call]:
    service = _SERVICES[folder]
    text = "".join(text for path, text in code.items() if f"/services/{folder}/" in path)
    for version in imported_versions(text, service.package) or [""]:
        for arm_type in service.arm_types:
            yield Call(
                arm_type,
                version,
                side=service.incidental,
                own=folder == SELF_MANAGED_KINDS[kind].own_service,
                when=service.when and f"{spec}.{service.when}",
            )
