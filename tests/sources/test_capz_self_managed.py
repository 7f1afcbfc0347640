from datetime import date

import pytest
import yaml

from tracker.catalog.notices import Notices
from tracker.catalog.view import CatalogView
from tracker.model.resources import ResourceHistory
from tracker.sources.capz import self_managed

SDK = "github.com/Azure/azure-sdk-for-go"


def reconciler(*services):
    return "\n".join(
        f'"sigs.k8s.io/cluster-api-provider-azure/azure/services/{s}"' for s in services
    )


@pytest.fixture
def release(github, sync_source, store):
    """Syncs one release, and returns its problems and the calls of AzureMachine."""

    def run(files):
        schema = {"openAPIV3Schema": {"properties": {}}}
        version = {"name": "v1beta1", "served": True, "storage": True, "schema": schema}
        crd = yaml.safe_dump({"spec": {"names": {"kind": "AzureMachine"}, "versions": [version]}})
        files["config/crd/bases/infrastructure.cluster.x-k8s.io_azuremachines.yaml"] = crd
        github("kubernetes-sigs/cluster-api-provider-azure").commit(files, tag="v1.0.0")
        problems = sync_source("capz").problems
        [history] = store.find(ResourceHistory, "capz:AzureMachine")
        calls = history.at("1.0.0").calls
        return problems, {(c.arm_type.partition("/")[2], c.api_version, c.own) for c in calls}

    return run


def test_calls_follow_the_reconciler_and_each_service_s_imports(release):
    problems, calls = release(
        {
            "controllers/azuremachine_reconciler.go": reconciler(
                "virtualmachines", "disks", "networkinterfaces"
            ),
            "azure/services/virtualmachines/client.go": (
                f'"{SDK}/sdk/resourcemanager/compute/armcompute/v5"\n'
                f'"{SDK}/services/network/mgmt/2020-01-01/network"'
            ),
            "azure/services/disks/client.go": f'"{SDK}/services/compute/mgmt/2021-04-01/compute"',
            "azure/services/networkinterfaces/spec.go": (
                '"github.com/Azure/azure-service-operator/v2/api/network/v1api20220701"'
            ),
            "azure/services/publicips/client.go": f'"{SDK}/sdk/resourcemanager/network/armnetwork"',
        }
    )
    assert not problems
    assert calls == {
        ("virtualMachines", "", True),
        ("disks", "2021-04-01", False),
        ("networkInterfaces", "2022-07-01", False),
    }


def test_a_new_service_is_a_problem(release):
    files = {"controllers/azuremachine_reconciler.go": reconciler("virtualmachines", "presses")}
    assert release(files)[0] == ("1.0.0: the ARM types of presses are unknown",)


@pytest.mark.parametrize("kind", ["AzureCluster", "AzureMachine", "AzureMachinePool"])
def test_every_mapped_field_and_property_exists(bundled, kind):
    view = CatalogView(bundled, date.max, Notices())
    timeline = view.resource("capz", kind)
    called = [call for call, _ in (*timeline.calls, *timeline.client_calls)]
    assert {call.when for call in called} - {None} <= set(timeline.schemas)
    for field, (binding,) in self_managed.bindings_of(kind).items():
        assert field in timeline.schemas
        assert binding.arm_type in {call.arm_type for call in called}
        assert view.arm_type(binding.arm_type).having(binding.property)
