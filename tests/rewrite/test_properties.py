"""Whatever the layout and the encoding, `fix` leaves files that parse, and a second run changes none."""

import codecs
import json
import re
import shutil
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import tracker
from tests.helpers.fixing import DAY, ROUTES, VAULT, lock, on_disk, requires

RESOURCES = [
    ROUTES,
    """\
resource "azurerm_cognitive_deployment" "chat" {
  name                 = "chat"
  cognitive_account_id = var.id
  model {
    format = "OpenAI"
    name   = "mine"
  }
  scale {
    type = "Standard"
  }
}
""",
    """\
resource "azurerm_cosmosdb_sql_container" "orders" {
  name                = "orders"
  resource_group_name = "data"
  account_name        = "shop"
  database_name       = "shop"
  partition_key_path  = var.flat ? "/id" : "/customer"
}
output "key" {
  value = azurerm_cosmosdb_sql_container.orders.partition_key_path
}
""",
    """\
resource "azurerm_storage_account" "files" {
  name                      = "files"
  resource_group_name       = "data"
  location                  = "westeurope"
  account_tier              = "Standard"
  account_replication_type  = "LRS"
  enable_https_traffic_only = true
  lifecycle {
    ignore_changes = [enable_https_traffic_only]
  }
}
""",
    """\
resource "azapi_resource" "vault" {
  type = "Microsoft.KeyVault/vaults@2023-07-01"
  name = "secrets"
  body = {
    properties = {
      tenantId = var.id
    }
  }
}
""",
]
VARIABLES = 'variable "id" {}\nvariable "flat" {}\n'
ARM = {
    "$schema": "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#",
    "contentVersion": "1.0.0.0",
    "resources": [
        {
            "type": "Microsoft.KeyVault/vaults",
            "apiVersion": "2023-07-01",
            "name": "zürich",
            "properties": {"tenantId": "[tenant().tenantId]"},
        }
    ],
}
ENCODINGS = [
    (b"", "utf-8"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (b"", "cp1252"),
]


@st.composite
def saved(draw, text, comment):
    """Return the text as someone may have saved it, with the encoding to read it back."""
    if draw(st.booleans()):
        text = re.sub(r"\{\n +([^\n#{}]+)\n *\}", r"{ \1 }", text)
    if draw(st.booleans()):
        text = re.sub(r" +=", " =", text)
    indent, dice = (
        draw(st.sampled_from(["  ", "\t", "    ", ""])),
        draw(st.randoms(use_true_random=True)),
    )
    ends = draw(st.sampled_from([["\n"], ["\r\n"], ["\n", "\r\n"]]))
    lines = []
    for number, line in enumerate(text.splitlines()):
        remark = f"{comment} é{number}."
        line = re.sub(r"^(  )+", lambda found: indent * (len(found[0]) // 2), line)
        lines += dice.choices(
            [[line], [f"{line} {remark}"], [remark, line], ["", line]], [9, 1, 1, 1]
        )[0]
    text = "".join(line + dice.choice(ends) for line in lines)
    mark, encoding = draw(st.sampled_from(ENCODINGS))
    return mark + (text if draw(st.booleans()) else text.rstrip()).encode(encoding), encoding


@st.composite
def code(draw):
    resources = draw(st.lists(st.sampled_from(RESOURCES), min_size=1, unique=True))
    terraform = requires(draw(st.sampled_from(["3.62.1", "~> 3.0", ">= 3.0, < 4.0"])))
    return {
        "tf/main.tf": draw(saved("".join([terraform, VARIABLES, *resources]), "#")),
        "bicep/main.bicep": draw(saved(VAULT, "//")),
        "arm/main.json": draw(
            saved(
                json.dumps(ARM, indent=draw(st.sampled_from([2, None])), ensure_ascii=False), "//"
            )
        ),
    }


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(code(), st.booleans())
def test_files_parse_and_a_second_run_changes_nothing(project, upgrade, files, locked):
    shutil.rmtree("tf", ignore_errors=True)
    project({name: content for name, (content, _) in files.items()})
    if locked:
        project({"tf/.terraform.lock.hcl": lock()})

    results = [upgrade(), tracker.fix(as_of=DAY, unsafe=True)]

    # A refusal would keep the files whole too, and hide a faulty edit.
    assert [t.reasons for r in results for t in r.tasks if t.status == "refused"] == []
    assert tracker.check(as_of=DAY).incomplete is None
    for name, (before, encoding) in files.items():
        old, new = before.decode(encoding), Path(name).read_bytes().decode(encoding)
        assert new != old
        assert sorted(re.findall(r"é\d+\.", new)) == sorted(re.findall(r"é\d+\.", old))
        assert (new[0] == "\ufeff", new[-1] == "\n") == (old[0] == "\ufeff", old[-1] == "\n")
        assert set(re.findall("\r?\n", new)) <= (set(re.findall("\r?\n", old)) or {"\n"})
    written = on_disk()
    assert upgrade().files == tracker.fix(as_of=DAY, unsafe=True).files == ()
    assert on_disk() == written
