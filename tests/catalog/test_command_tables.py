"""The tables of commands, checked against the bundled catalog and the CLI's reference."""

from datetime import date

import pytest

from tracker.analysis.clients.generic_commands import is_generic
from tracker.catalog.az_reference import az_command
from tracker.catalog.command_options import mapped_commands
from tracker.catalog.command_types import OUTSIDE_ARM, target_of, targets
from tracker.catalog.notices import load_notices
from tracker.catalog.view import CatalogView
from tracker.model.arm import PublishedVersion, ancestors
from tracker.model.az_reference import AzGroup
from tracker.model.retirements import RUNTIME_PROPERTIES, FeatureRetirement
from tracker.model.tools import COMMAND_TOOLS
from tracker.readers.scripts.az_modules import module_of
from tracker.support.bundled import bundled_table

DERIVED = {"image", "runtime", "runtime.name", "runtime.version"}
NOT_IN_CATALOG = {
    f"Microsoft.{name}"
    for name in (
        "ChangeAnalysis",
        "ChangeSafety",
        "CleanRoom",
        "DeploymentManager",
        "FootprintMonitoring",
        "Logz",
        "MobileNetwork",
        "NetworkAnalytics",
        "VoiceServices",
    )
}
NAMED_ENTRIES = ("properties.addonProfiles.", "properties.siteConfig.appSettings.")

OUT_OF_REACH = {
    "its commands call a data plane": """
        batch-autoscale-variables batch-certificates batch-classic-communication
        batch-cloud-service-pools batch-managed-images batch-rendering-images batch-ubuntu-20.04
        batch-windows-server-2016
    """,
    "its option has left the CLI": """
        aks-custom-ca-trust aks-legacy-entra-integration aks-pod-security-policy
    """,
    "only --set, a file or an object sets it": """
        aks-pod-name-dimension api-management-old-tls itsm-servicenow-alerts
        machine-learning-data-connections machine-learning-data-import
    """,
    "no command has an option for it": "api-management-adal synapse-old-tls",
    "its type has no command of its own": """
        b2c-premium-p2 classic-compute classic-migrate classic-networking cosmos-notebooks
        cost-management-aws-connector data-collector-connector genomics intelligent-recommendations
        log-analytics-alert-api machine-learning-data-labeling machine-learning-linked-services
        playwright-testing scom-managed-instance storage-classic video-analyzer
        video-indexer-media-services
    """,
}


@pytest.fixture(scope="module")
def view(bundled):
    return CatalogView(bundled, date(2026, 12, 31), load_notices())


@pytest.fixture(scope="module")
def reference(view):
    return [command.name for group in view.facts(AzGroup) for command in group.commands]


@pytest.fixture(scope="module")
def features(view):
    every = [*view.notices.features, *view.notices.not_overridden(view.facts(FeatureRetirement))]
    return [feature for feature in every if ":" not in feature.arm_type]


def table(name):
    return bundled_table(f"commands/{name}")


def properties_set():
    """Each mapped command, with a type, a property and how the option gives it."""
    for tool in COMMAND_TOOLS:
        for command in mapped_commands(tool).values():
            own = target_of(tool, command.name)
            for effect in (each for effects in command.effects.values() for each in effects):
                if effect.property and not is_generic(command.name):
                    yield command.name, effect.type or own, effect.property, effect.takes
            for path, value in command.always.items():
                yield command.name, own, path, "value" if value else "nothing"


def test_every_command_in_the_reference_has_a_target(reference):
    assert len(reference) > 10_000
    assert [name for name in reference if target_of("az", name) is None] == []


def test_every_prefix_is_in_the_reference_unless_it_is_listed_as_removed(reference):
    words = [name.split()[1:] for name in reference]
    prefixes = {" ".join(each[:n]) for each in words for n in range(1, len(each) + 1)}
    removed = {prefix for listed in table("az.toml")["removed"].values() for prefix in listed}

    assert targets("az").keys() - prefixes == removed


@pytest.mark.parametrize(("tool", "name"), [("az", "az.toml"), ("az-powershell", "cmdlets.toml")])
def test_no_prefix_is_listed_twice(tool, name):
    listed = [each for part in table(name).values() for group in part.values() for each in group]

    assert len(listed) == len(targets(tool))


def test_every_target_is_known_to_the_catalog_or_to_a_notice(view, features):
    known = {*view.type_names(), *(feature.arm_type.lower() for feature in features)}
    known |= {name.partition("/")[0] for name in known}
    known |= {each.key.lower() for each in view.facts(PublishedVersion)}
    named = {target for tool in COMMAND_TOOLS for target in targets(tool).values()}
    for command in mapped_commands("az").values():
        effects = (each for effects in command.effects.values() for each in effects)
        named |= {*command.also_calls, *(each.calls for each in effects if each.calls)}

    assert {name for name in named if name.lower() not in known} <= {*OUTSIDE_ARM, *NOT_IN_CATALOG}


def test_every_mapped_option_is_in_the_reference(view):
    missing = [
        (command.name, name)
        for command in mapped_commands("az").values()
        for listed in [az_command(view, command.name)]
        for name in [each for names in command.effects for each in names] or [None]
        if not listed or (name and not listed.spellings(name))
    ]

    assert missing == []


def test_every_mapped_property_is_one_of_its_type(view):
    missing = []
    for command, arm_type, path, _ in properties_set():
        listed = next((each[:-1] for each in NAMED_ENTRIES if path.startswith(each)), path)
        versions = view.arm_type(arm_type)
        if not versions or (path not in DERIVED and versions.spelling(listed) != listed):
            missing.append((command, arm_type, path))

    assert missing == []


def test_every_mapped_cmdlet_has_a_module():
    commands = mapped_commands("az-powershell")

    assert [name for name in commands if not module_of(name)] == []
    assert {each.adds_to.lower() for each in commands.values() if each.adds_to} <= commands.keys()


def test_the_notices_that_no_command_reaches_are_those_listed(features):
    """Map an option for a new notice, or add the notice to OUT_OF_REACH under its reason."""
    types = {target.lower() for tool in COMMAND_TOOLS for target in targets(tool).values()}
    takes = {(t.lower(), path.lower(), how) for _, t, path, how in properties_set()}
    types |= {arm_type for arm_type, _, _ in takes}

    def is_set(arm_type, condition):
        path = condition.property.lower()
        if path in RUNTIME_PROPERTIES:
            return True
        entry = f"{path}.{condition.key}".lower()
        ways = [(path, "value"), (path, "pairs"), (entry, "value")]
        ways += ((each, "object") for each in ancestors(path))
        return any((arm_type, *way) in takes for way in ways)

    def reached(feature):
        arm_type = feature.arm_type.lower()
        own = [each for each in feature.conditions if each.on in ("resource", "element")]
        return arm_type in types and all(each.or_unknown or is_set(arm_type, each) for each in own)

    # What is left out of a command is never known to be absent.
    wanted = {each.id for each in features if all(c.test != "absent" for c in each.conditions)}
    unreached = wanted - {each.id for each in features if reached(each)}

    assert sorted(unreached) == sorted(" ".join(OUT_OF_REACH.values()).split())


@pytest.mark.parametrize(
    ("cmdlet", "module"),
    [
        ("Get-AzKeyVaultSecret", "Az.KeyVault"),
        ("new-azvm", "Az.Compute"),
        ("New-AzVMwareCluster", "Az.VMware"),
        ("New-AzSqlVM", "Az.SqlVirtualMachine"),
        ("Get-AzSubscription", "Az.Accounts"),
        ("Rename-AzSubscription", "Az.Subscription"),
        ("Get-AzureADUser", None),
        ("Get-AzSomething", None),
        ("Get-ChildItem", None),
    ],
)
def test_a_cmdlets_module(cmdlet, module):
    assert module_of(cmdlet) == module
