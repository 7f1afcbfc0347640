"""Members of a verified module's object parameters, against the bundled catalog."""

import json

import pytest

from tests.helpers.templates import module
from tests.helpers.upstreams import write_files

SITE = "br/public:avm/res/web/site:0.15.0"
CLUSTER = "br/public:avm/res/container-service/managed-cluster:0.9.0"


@pytest.mark.parametrize(
    ("target", "params", "expected"),
    [
        (
            SITE,
            "siteConfig: { linuxFxVersion: 'NODE|18-lts' }",
            "properties.siteConfig.linuxFxVersion",
        ),
        (
            SITE,
            "slots: [{ siteConfig: { linuxFxVersion: 'NODE|18-lts' } }]",
            "properties.siteConfig.linuxFxVersion",
        ),
        (SITE, "tags: { linuxFxVersion: 'NODE|18-lts' }", None),
        (
            CLUSTER,
            "primaryAgentPoolProfiles: [{ vmSize: 'Standard_DS2_v2' }]",
            "properties.agentPoolProfiles.vmSize",
        ),
        (CLUSTER, "agentPools: [{ vmSize: 'Standard_DS2_v2' }]", "properties.vmSize"),
    ],
)
def test_a_member_is_judged_as_the_property_that_it_sets(
    aztrack, tmp_path, target, params, expected
):
    folder = write_files(tmp_path / "project", {"main.bicep": module(target, f"{{ {params} }}")})
    result = aztrack("check", "--format=json", "--as-of=2026-12-25", cwd=folder)
    findings = json.loads(result.stdout)["findings"]
    found = {one["property"] for one in findings if one["rule"].startswith("feature-")}
    assert found == ({expected} if expected else set())
