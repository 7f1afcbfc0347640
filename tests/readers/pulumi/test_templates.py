"""ARM templates that a program deploys."""

import pytest

PYTHON = "import json\nfrom pulumi_azure_native import resources\nfrom pulumi_azure import core\n"
VAULT = '{"type": "Microsoft.KeyVault/vaults", "apiVersion": "2019-09-01", "name": "v"}'
TEMPLATE = f'{{"resources": [{VAULT}]}}'
WRITTEN = [
    f"resources.Deployment('d', properties=resources.DeploymentPropertiesArgs(template={TEMPLATE}))",
    f"resources.DeploymentStackAtSubscription('d', template={TEMPLATE})",
    f"resources.TemplateSpecVersion('d', main_template={TEMPLATE})",
    f"core.ResourceGroupTemplateDeployment('d', template_content=json.dumps({TEMPLATE}))",
    f"core.ResourceGroupTemplateDeployment('d', template_content='''{TEMPLATE}''')",
]


@pytest.mark.parametrize("source", WRITTEN)
def test_a_template_in_the_code(project, source):
    _, [place, *_] = project({"__main__.py": PYTHON + source})
    assert (place.location.line, "template" in place.reason) == (4, True)


@pytest.mark.parametrize(
    "properties", ["{'template': load()}", "{'template_link': {'uri': uri}}", "build()"]
)
def test_a_template_that_is_not_in_the_code_is_unresolved(project, properties):
    source = f"resources.Deployment('d', properties={properties})"
    [usage], [place] = project({"__main__.py": PYTHON + source})
    assert place.location.line == usage.location.line
