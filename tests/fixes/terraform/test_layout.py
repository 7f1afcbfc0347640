"""Whatever the layout of a file, its edits parse, keep every comment and leave nothing to do."""

import re

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from tracker.readers.source import Source
from tracker.readers.terraform.hcl.native import parse

SWITCHES = ["true", "null", "var.x", "!var.x", "(\nvar.x ||\nvar.x)", "var.x ? true : null"]
LISTS = ['["Microsoft.Sql"]', "[]", "var.x", '[\n"Microsoft.Sql", # ¤\n"Microsoft.Web"\n]']
NAMES = ['"abc"', "var.x", '"é${var.x}"', "<<-EOT\n  abc\n  EOT"]

# A block is its header and its items. An argument is its name and the values to choose from.
DECLARATIONS = [
    ('resource "azurerm_subnet" "a"', [("name", NAMES), ("service_endpoints", LISTS)]),
    ('resource "azurerm_key_vault" "a"', [("enable_rbac_authorization", SWITCHES)]),
    ('resource "azurerm_key_vault" "b"', [("name", ["var.x"])]),
    (
        'resource "azurerm_private_dns_a_record" "a"',
        [("zone_name", NAMES), ("ttl", ["1"]), ("resource_group_name", NAMES)],
    ),
    (
        'resource "azurerm_logic_app_standard" "a"',
        [("site_config", [("public_network_access_enabled", SWITCHES)])],
    ),
    (
        'resource "azurerm_monitor_diagnostic_setting" "a"',
        [
            ("enabled_log", [("category", NAMES), ("retention_policy", [("enabled", ["false"])])]),
            ("metric", [("category", NAMES), ("enabled", [*SWITCHES, "false"])]),
        ],
    ),
    (
        'resource "azurerm_cdn_frontdoor_rule" "a"',
        [
            (
                "actions",
                [
                    (
                        "route_configuration_override_action",
                        [("cache_behavior", ["var.x"]), ("cache_duration", NAMES)],
                    )
                ],
            )
        ],
    ),
    (
        'resource "azurerm_storage_account" "a"',
        [("name", ["var.x"]), ("static_website", [("index_document", NAMES)])],
    ),
]
GONE = re.compile(
    r"\b(service_endpoints|enable_rbac_authorization|zone_name|public_network_access_enabled|enabled"
    r"|retention_policy|metric|cache_behavior|cache_duration|static_website)\s*[={]"
)


@st.composite
def block(draw, header, items, indent="", unit="  "):
    def pick(*choices):
        return draw(st.sampled_from(choices))

    lines = []
    for name, content in draw(st.permutations(items)):
        if isinstance(content[0], str):
            value = pick(*content)
            text = f"{name}{pick(' = ', '=', ' /* ¤ */ = ')}{value}"
            if len(items) == 1 and "\n" not in value and pick(True, False):
                return f"{header} {{ {text} }}"
        else:
            text = draw(block(name, content, indent + unit, unit))
        above = pick("", "", "\n", f"{indent}{unit}# ¤\n", f"\n{indent}{unit}/* ¤\n # */\n")
        after = "" if text.endswith("EOT") else pick("", "", " # ¤", " // ¤", " /* ¤ */", "  ")
        lines.append(f"{above}{indent}{unit}{text}{after}\n")
    return f"{header} {{{pick('', ' # ¤')}\n{''.join(lines)}{pick('', chr(10))}{indent}}}"


@st.composite
def files(draw):
    unit = draw(st.sampled_from(["  ", "\t", "    ", ""]))
    blocks = [draw(block(header, items, unit=unit)) for header, items in DECLARATIONS]
    first, *rest = "\n".join(['variable "x" {}', *blocks]).split("¤")
    return first + "".join(f"note{n}.{text}" for n, text in enumerate(rest))


@settings(
    max_examples=25,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate],
)
@given(files())
def test_any_layout_is_rewritten_whole(upgrade, code):
    text = upgrade(code).text

    parse(Source(text))
    assert GONE.findall(re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)) == []
    assert sorted(re.findall(r"note\d+\.", text)) == sorted(re.findall(r"note\d+\.", code))
