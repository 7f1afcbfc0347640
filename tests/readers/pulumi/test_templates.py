"""ARM templates that a program deploys."""

import json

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
    "from pulumi_azure_native import authorization as a; a.PolicyDefinition('p', policy_rule="
    + str({"then": {"details": {"deployment": {"properties": {"template": json.loads(TEMPLATE)}}}}})
    + ")",
]


@pytest.mark.parametrize("source", WRITTEN)
def test_a_template_in_the_code(project, source):
    (_, vault), unresolved = project({"__main__.py": PYTHON + source})
    assert (vault.arm_type, vault.api_version) == ("Microsoft.KeyVault/vaults", "2019-09-01")
    assert (vault.location.line, unresolved) == (4, [])


@pytest.mark.parametrize(
    "properties",
    [
        "{'template': load()}",
        "{'template_link': {'uri': uri}}",
        "build()",
        "{'template': {'resources': build()}}",
    ],
)
def test_a_template_that_is_not_in_the_code_is_unresolved(project, properties):
    source = f"resources.Deployment('d', properties={properties})"
    [usage], [place] = project({"__main__.py": PYTHON + source})
    assert place.location.line == usage.location.line
