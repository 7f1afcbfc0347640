"""The curated data, checked against the bundled catalog."""

import re
import tomllib

import pytest

from tracker.catalog.notices import CURATED_FILES, NoticeFile, load_notices
from tracker.model.arm import ArmType, namespace_of, within
from tracker.model.retirements import ApiRetirement, FeatureRetirement
from tracker.support.paths import DATA
from tracker.support.toml_files import load_toml

NOTICES = load_notices()
# Retired or retiring services that the generated types leave out.
TYPES_NOT_IN_SPECS = {
    "Microsoft.AzureSphere/catalogs",
    "Microsoft.HDInsight/clusterpools",
    "Microsoft.Insights/alertrules",
}
# The service takes these, though no version's enum lists them.
VALUES_NOT_IN_SPECS = {"KataCcIsolation", "QnAMaker", "QnAMaker.v2"}


@pytest.mark.parametrize("path", CURATED_FILES, ids=lambda path: path.name)
def test_the_fast_loader_reads_all_that_is_written(path):
    strict = load_toml(path, NoticeFile)
    assert {*strict.api, *strict.feature} <= set(NOTICES.entries)


def test_every_type_property_and_value_is_in_the_catalog(bundled):
    types, properties, values = set(), set(), set()
    for feature in NOTICES.features:
        known = next(iter(bundled.find(ArmType, feature.arm_type)), None)
        if known is None:
            types.add(feature.arm_type)
            continue
        for test in (*feature.conditions, *feature.unless):
            in_a_map = any(test.property.startswith(f"{path}.") for path in known.opaque)
            if test.property not in known.properties and not in_a_map:
                properties.add((feature.id, test.property))
            listed = {value.lower() for value in known.values.get(test.property, ())}
            if listed and test.test == "is":
                values |= {value for value in test.values if value.lower() not in listed}
    assert types <= TYPES_NOT_IN_SPECS
    assert properties == set()
    assert values <= VALUES_NOT_IN_SPECS


def test_every_scope_of_a_notice_or_product_is_in_the_catalog(bundled):
    types = [*bundled.keys(ArmType), *TYPES_NOT_IN_SPECS]
    products = tomllib.loads((DATA / "products.toml").read_text())
    scopes = {*products, *(scope for api in NOTICES.api for scope in api.scopes)}
    assert {scope for scope in scopes if not any(within(name, scope) for name in types)} == set()


def test_coverage_does_not_shrink(bundled):
    apis = [*NOTICES.api, *bundled.all(ApiRetirement)]
    dated = {namespace_of(s) for api in apis if api.deadlines[-1].retires_on for s in api.scopes}
    listed = NOTICES.not_overridden(bundled.all(FeatureRetirement, "azure-eol"))
    assert len(dated) >= 15
    assert len({feature.id for feature in (*NOTICES.features, *listed)}) >= 60


def test_new_use_ends_before_the_feature_does():
    twice_dated = [feature for feature in NOTICES.features if feature.no_new_use_on]
    assert twice_dated
    assert [f.id for f in twice_dated if f.no_new_use_on >= f.deadlines[-1].retires_on] == []


@pytest.mark.parametrize(
    ("size", "notice"),
    [
        *((size, "vm-d-dv2-ls") for size in ("D2", "DS2_v2", "DS12-1_v2", "D3_v2_Promo", "L8s")),
        *((size, "vm-f-g-av2-b") for size in ("B2s", "B1ls", "B12ms", "F4s_v2", "A2m_v2", "GS5-8")),
        ("NC24rs_v3", "vm-ncv3"),
        ("NV12hs_v3", "vm-nvv3"),
        ("DC2s_v2", "vm-dcsv2"),
        ("DC4eds_v5", "vm-dcesv5"),
        *((size, None) for size in ("B2s_v2", "B2als_v2", "F4as_v6", "FX4mds", "D2s_v3", "D2_v3")),
        *((size, None) for size in ("L8s_v3", "DC2s_v3", "DC4as_v5", "NC4as_T4_v3", "HB120rs_v3")),
    ],
)
def test_a_retiring_series_does_not_catch_its_successors(size, notice):
    matching = {
        feature.id
        for feature in NOTICES.features
        for test in feature.conditions
        if test.property == "properties.hardwareProfile.vmSize"
        and any(re.fullmatch(pattern, f"Standard_{size}") for pattern in test.values)
    }
    assert matching == ({notice} if notice else set())
