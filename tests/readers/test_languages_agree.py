"""One resource gets the same findings in every language that can declare it."""

import json
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from tests.helpers.templates import arm_file
from tests.helpers.upstreams import write_files
from tracker.catalog.notices import load_notices
from tracker.catalog.view import CatalogView
from tracker.pipeline.report import Policy, check
from tracker.readers.scan import scan
from tracker.readers.tree import ScanOptions, Tree

AKS = "Microsoft.ContainerService/managedClusters"
VERSIONS = ["2023-06-02-preview", "2024-02-02-preview", "2024-09-01", "2025-07-02-preview"]
UNKNOWN = "only known at deployment"


def maybe(*values):
    return st.sampled_from([*values, None, UNKNOWN])


def some(**members):
    return st.fixed_dictionaries({}, optional=members) | st.sampled_from([None, UNKNOWN])


SWITCH = maybe(True, False)
POOL = some(
    osSKU=maybe("Windows2019", "CBLMariner", "Ubuntu"),
    vmSize=maybe("Standard_NC6", "Standard_D4s_v5"),
    workloadRuntime=maybe("WasmWasi", "OCIContainer"),
    nodeInitializationTaints=maybe([], ["a=b:NoSchedule"], [UNKNOWN]),
    enableCustomCATrust=SWITCH,
    tags=maybe({}, {"osSKU": "Windows2019"}),
)
PROPERTIES = st.fixed_dictionaries(
    {},
    optional={
        "kubernetesVersion": maybe("1.27.3", "1.33.1", ""),
        "supportPlan": maybe("AKSLongTermSupport", "KubernetesOfficial"),
        "enableNamespaceResources": SWITCH,
        "enablePodSecurityPolicy": SWITCH,
        "agentPoolProfiles": st.lists(POOL, max_size=2),
        "networkProfile": some(
            networkPlugin=maybe("kubenet", "azure"),
            loadBalancerSku=maybe("basic", "standard"),
            kubeProxyConfig=some(enabled=SWITCH, mode=maybe("IPVS")),
        ),
        "securityProfile": some(customCATrustCertificates=maybe([], ["YQ=="])),
    },
)


def spelled(value, unknown, quote, equals):
    if value == UNKNOWN:
        return unknown
    if isinstance(value, dict):
        members = (f"{k}{equals} {spelled(v, unknown, quote, equals)}\n" for k, v in value.items())
        return f"{{\n{''.join(members)}}}"
    if isinstance(value, list):
        return f"[{', '.join(spelled(item, unknown, quote, equals) for item in value)}]"
    return f"{quote}{value}{quote}" if isinstance(value, str) else json.dumps(value)


def files_for(version, properties):
    compact = version.replace("-", "")
    token = f"azure-native:containerservice/v{compact}:ManagedCluster"
    hcl = spelled(properties, "var.later", '"', " =")
    bicep = spelled(properties, "later", "'", ":")
    arm = arm_file({"type": AKS, "apiVersion": version, "name": "a", "properties": properties})
    pulumi = {"resources": {"a": {"type": token, "properties": properties}}}
    aso = {"apiVersion": f"containerservice.azure.com/v1api{compact}", "kind": "ManagedCluster"}
    return {
        "azapi/main.tf": f'resource "azapi_resource" "a" {{\ntype = "{AKS}@{version}"\n'
        f"body = {{ properties = {hcl} }}\n}}",
        "bicep/main.bicep": f"param later object\nresource a '{AKS}@{version}' = {{\n"
        f"name: 'a'\nproperties: {bicep}\n}}",
        "arm/main.json": arm.replace(UNKNOWN, "[parameters('later')]"),
        "pulumi/Pulumi.yaml": yaml.safe_dump(pulumi).replace(UNKNOWN, "${later.id}"),
        "aso/a.yaml": yaml.safe_dump(aso | {"spec": properties}).replace(UNKNOWN, "${LATER}x"),
    }


@pytest.fixture(scope="module")
def view(bundled):
    return CatalogView(bundled, date(2026, 12, 25), load_notices())


def findings_by_language(view, version, properties):
    with TemporaryDirectory() as scratch:
        folder = write_files(Path(scratch), files := files_for(version, properties))
        report = check(scan(Tree([folder], ScanOptions(folder))), view, Policy())
    assert (report.unresolved, len(report.roots)) == ((), len(files))
    return {
        language: {
            (f.rule, f.severity, f.property, f.value, f.retires_on, f.fix.api_version)
            for f in report.findings
            if f.root.startswith(language)
        }
        for language in (name.partition("/")[0] for name in files)
    }


@given(st.sampled_from(VERSIONS), PROPERTIES)
@example("2024-02-02-preview", {"agentPoolProfiles": [{"nodeInitializationTaints": []}]})
def test_every_language_gets_the_same_findings(view, version, properties):
    found = findings_by_language(view, version, properties)
    assert found == dict.fromkeys(found, found["azapi"])


@pytest.mark.parametrize(("taints", "severity"), [([], "info"), (["a=b:NoSchedule"], "warning")])
def test_an_empty_list_is_off(view, taints, severity):
    properties = {"agentPoolProfiles": [{"nodeInitializationTaints": taints}]}
    for found in findings_by_language(view, "2024-02-02-preview", properties).values():
        assert [finding[1] for finding in found if finding[0] == "preview-only"] == [severity]
