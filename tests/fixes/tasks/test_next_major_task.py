from datetime import date

MAIN = """\
terraform {
  required_providers {
    azurerm = { source = "hashicorp/azurerm", version = ">= 4.0" }
  }
}

resource "azurerm_private_dns_a_record" "gate" {
  name                = "gate"
  resource_group_name = "rg"
  zone_name           = "shop.internal"
  ttl                 = 60
  records             = ["10.0.0.4"]
}
"""


def test_one_task_prepares_for_a_release_that_is_not_out(project):
    task = project.task({"main.tf": MAIN}, as_of=date(2026, 7, 26))
    assert task.title == "Prepare for azurerm 5.0.0, which is not out yet"
    assert (task.to_version, len(task.findings)) == (None, 2)
    edits = [(edit.location.line, edit.safety) for edit in task.edits]
    assert edits == [(9, "manual"), (10, "manual")]
