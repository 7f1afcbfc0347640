import json

import pytest

from tests.helpers.small_templates import DATABASE, VAULT, arm, azapi, moved, resource, vault


def test_a_vault_keeps_its_access_policies(fixed):
    result = fixed({"main.bicep": vault()})
    assert result["main.bicep"] == moved(
        vault("{\n    tenantId: 't'\n    enableRbacAuthorization: false\n  }")
    )
    assert (result.safeties, result.result.exit_code) == (["safe"], 0)


def test_a_vault_that_chooses_for_itself_only_gets_the_version(fixed):
    code = vault("{ enableRbacAuthorization: true }")
    assert fixed({"main.bicep": code})["main.bicep"] == moved(code)


@pytest.mark.parametrize("properties", ["given", "union({ tenantId: 't' }, given)", "{ ...given }"])
def test_the_version_is_not_written_without_the_default(fixed, properties):
    result = fixed({"main.bicep": f"param given object\n{vault(properties)}"}, "--unsafe")
    assert result.unchanged
    assert result.safeties == ["manual"]


def test_nested_resources_move_with_their_parent(fixed):
    child = "  resource s 'secrets' = {\n    name: 's'\n    properties: { value: 'x' }\n  }\n"
    code = vault("{ enableRbacAuthorization: true }", child)
    result = fixed({"main.bicep": code})
    assert result["main.bicep"] == moved(code)
    assert len(result.edits) == 1


def test_a_nested_resource_that_is_switched_off_keeps_its_version(fixed):
    child = "  resource s 'secrets' = if (false) {\n    name: 's'\n  }\n"
    code = vault("{ enableRbacAuthorization: true }", child)
    expected = moved(code).replace("'secrets'", "'secrets@2023-07-01'")
    assert fixed({"main.bicep": code})["main.bicep"] == expected


def test_a_variable_of_one_service_is_changed_where_it_is_written(fixed):
    version = "[variables('api')]"
    code = arm(
        resource(VAULT, version, enableRbacAuthorization=True),
        resource(f"{VAULT}/secrets", version, value="x"),
        variables={"api": "2023-07-01"},
    )
    assert fixed({"main.json": code})["main.json"] == moved(code)


@pytest.mark.parametrize(
    "other",
    [
        resource("Microsoft.Resources/tags", "[variables('api')]"),
        resource("Microsoft.Resources/tags", "[variables('api')]") | {"condition": False},
        resource("Microsoft.Resources/tags", "2021-04-01", x="[concat('v', variables('api'))]"),
    ],
)
def test_a_variable_with_other_uses_stays_and_the_declaration_gets_the_version(fixed, other):
    def template(version):
        own = resource(VAULT, version, enableRbacAuthorization=True)
        return arm(own, other, variables={"api": "2023-07-01"})

    result = fixed({"main.json": template("[variables('api')]")})
    assert result["main.json"] == template("2026-02-01")


def test_a_parameter_that_allows_only_old_versions_is_not_given_another(fixed):
    declared = {"type": "string", "defaultValue": "2023-07-01", "allowedValues": ["2023-07-01"]}
    own = resource(VAULT, "[parameters('api')]", enableRbacAuthorization=True)
    result = fixed({"main.json": arm(own, parameters={"api": declared})})
    assert result.unchanged
    assert result.safeties == ["unsafe"]


def test_a_reference_call_gets_the_version(fixed):
    value = f"[reference(resourceId('{VAULT}', 'v'), '2023-07-01').vaultUri]"
    code = arm(outputs={"uri": {"type": "string", "value": value}})
    assert fixed({"main.json": code})["main.json"] == moved(code)


def test_moved_properties_share_their_new_object(fixed):
    old = resource(DATABASE, "2014-04-01", edition="Basic", requestedServiceObjectiveName="Basic")
    result = fixed({"main.json": arm(old)})
    version = result.report["findings"][0]["fix"]["api_version"]
    new = resource(DATABASE, version) | {"sku": {"tier": "Basic", "name": "Basic"}}
    assert json.loads(result["main.json"]) == json.loads(arm(new))


@pytest.mark.parametrize("properties", [{"elasticPoolName": "pool"}, {"edition": "Basic"}])
def test_a_version_that_needs_a_person_is_not_written_alone(fixed, properties):
    result = fixed({"main.json": arm(resource(DATABASE, "2014-04-01", **properties))}, "--unsafe")
    assert result.unchanged
    assert result.safeties == ["manual"]


def test_a_property_that_starts_to_take_effect_is_unsafe(fixed):
    code = vault("{ enableRbacAuthorization: true }").replace("2023-07-01", "2016-10-01")
    assert fixed({"main.bicep": code}).safeties == ["unsafe"]


def test_a_member_that_is_null_here_is_not_left_behind(fixed):
    body = "name: 'a/b'\n  properties: { edition: null }"
    result = fixed({"main.bicep": f"resource db '{DATABASE}@2014-04-01' = {{\n  {body}\n}}\n"})
    assert result.safeties == ["manual"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "{ properties = { a = 1 } }",
            "{ properties = { a = 1, enableRbacAuthorization = false } }",
        ),
        (
            "jsonencode({ properties = { a = 1 } })",
            "jsonencode({ properties = { a = 1, enableRbacAuthorization = false } })",
        ),
        (
            '<<B\n{\n  "properties": {\n    "a": "${path.root}"\n  }\n}\nB',
            '<<B\n{\n  "properties": {\n    "a": "${path.root}",\n'
            '    "enableRbacAuthorization": false\n  }\n}\nB',
        ),
    ],
)
def test_azapi_bodies_get_the_default(fixed, before, after):
    assert fixed({"main.tf": azapi(before)})["main.tf"] == moved(azapi(after))


def test_a_local_that_a_json_file_of_the_module_reads_stays(fixed):
    local = 'locals {\n  api = "2023-07-01"\n}\n'
    code = azapi("{ properties = { a = 1 } }", "${local.api}", "azapi_update_resource")
    other = '{"output": {"api": {"value": "${local.api}"}}}'
    result = fixed({"main.tf": local + code, "outputs.tf.json": other})
    assert result["main.tf"] == local + code.replace("${local.api}", "2026-02-01")


def test_azapi_takes_its_version_from_a_local(fixed):
    code = 'locals {\n  api = "2023-07-01"\n}\n'
    code += azapi("{ properties = { a = 1 } }", "${local.api}", "azapi_update_resource")
    assert fixed({"main.tf": code})["main.tf"] == moved(code)


@pytest.mark.parametrize("too_large", [False, True])
def test_a_compiled_template_is_left_and_named(fixed, monkeypatch, too_large):
    compiled = arm(
        resource(VAULT, "2023-07-01"), metadata={"_generator": {"name": "bicep", "version": "1"}}
    )
    if too_large:
        monkeypatch.setattr("tracker.readers.tree.MAX_FILE_BYTES", 2**16)
        compiled += " " * 2**16
    main = "module m 'vault.bicep' = {\n  name: 'm'\n}\n"
    result = fixed({"main.bicep": main, "main.json": compiled, "vault.bicep": vault()})
    assert "2026-02-01" in result["vault.bicep"]
    assert result["main.json"] == compiled
    assert (
        result.tasks[0]["follow_ups"][-1] == "Regenerate main.json with `bicep build main.bicep`."
    )


def test_a_module_that_is_called_twice_is_edited_once(fixed):
    main = "".join(f"module {n} 'vault.bicep' = {{\n  name: '{n}'\n}}\n" for n in "ab")
    result = fixed({"main.bicep": main, "vault.bicep": vault()})
    assert result["vault.bicep"].count("enableRbacAuthorization") == 1
    assert result.result.exit_code == 0


def test_an_operator_may_lack_the_version_so_it_is_left(fixed):
    code = (
        "apiVersion: keyvault.azure.com/v1api20230701\n"
        "kind: Vault\n"
        "metadata:\n"
        "  name: v\n"
        "spec:\n"
        "  location: x\n"
    )
    result = fixed({"vault.yaml": code}, "--unsafe")
    assert result.unchanged
    assert result.safeties == ["manual"]


def test_a_shared_module_is_left_if_one_of_its_roots_needs_a_person(fixed):
    def root(given):
        return f"module m 'vault.bicep' = {{\n  name: 'm'\n  params: {{ given: {given} }}\n}}\n"

    files = {
        "a.bicep": root("{ enableRbacAuthorization: true }"),
        "b.bicep": root("{ tenantId: 't' }"),
        "vault.bicep": f"param given object\n{vault('given')}",
    }
    result = fixed(files, "--unsafe")
    assert result.unchanged
    assert result.safeties == ["manual", "manual"]


def test_two_calls_in_one_expression_both_get_the_version(fixed):
    call = f"reference(resourceId('{VAULT}', 'v'), '2023-07-01').vaultUri"
    code = arm(outputs={"uri": {"type": "string", "value": f"[concat({call}, {call})]"}})
    assert fixed({"main.json": code})["main.json"] == moved(code)


def test_a_switch_that_can_be_null_needs_a_person(fixed):
    code = f"param rbac bool?\n{vault('{ enableRbacAuthorization: rbac }')}"
    assert "can be null" in fixed({"main.bicep": code}).summaries


CLUSTER = """resource c 'Microsoft.ContainerService/managedClusters@2022-04-01' = {
  name: 'c'
  sku: { name: 'Basic', tier: 'Paid' }
  properties: {
    networkProfile: {
      dockerBridgeCidr: '172.17.0.1/16'
      serviceCidr: '10.0.0.0/16'
    }
    securityProfile: {
      azureDefender: {
        enabled: true
        logAnalyticsWorkspaceResourceId: 'w' // central
      }
    }
  }
}
"""
CLUSTER_AFTER = """resource c 'Microsoft.ContainerService/managedClusters@VERSION' = {
  name: 'c'
  sku: { name: 'Base', tier: 'Standard' }
  properties: {
    networkProfile: {
      serviceCidr: '10.0.0.0/16'
    }
    securityProfile: {
      defender: {
        logAnalyticsWorkspaceResourceId: 'w' // central
        securityMonitoring: {
          enabled: true
        }
      }
    }
    autoUpgradeProfile: {
      nodeOSUpgradeChannel: 'None'
    }
  }
}
"""


def test_renames_moves_values_deletions_and_defaults_are_made_together(fixed):
    notice = (
        '[[api]]\nid = "a"\nscopes = ["Microsoft.ContainerService"]\nbefore = "2024-01-01"\n'
        'dates = [{ known_on = 2026-01-01, retires_on = 2027-01-01 }]\nurl = "https://example.com"\n'
    )
    files = {"main.bicep": CLUSTER, "n.toml": notice, "c.toml": 'notices = ["n.toml"]\n'}
    result = fixed(files, "--unsafe", "--config", "c.toml")
    version = result.report["findings"][0]["fix"]["api_version"]
    assert result["main.bicep"] == CLUSTER_AFTER.replace("VERSION", version)
    assert result.safeties == ["unsafe"]


def test_a_compiled_template_without_its_source_is_manual(fixed):
    generator = {"_generator": {"name": "bicep", "version": "1"}}
    result = fixed({"main.json": arm(resource(VAULT, "2023-07-01"), metadata=generator)})
    assert result.unchanged
    assert result.safeties == ["manual"]


def test_a_twin_with_another_name_is_regenerated_under_that_name(fixed):
    compiled = arm(
        resource(VAULT, "2023-07-01"), metadata={"_generator": {"name": "bicep", "version": "1"}}
    )
    result = fixed({"my app/main.bicep": vault(), "my app/azuredeploy.json": compiled})
    command = "`bicep build 'my app/main.bicep' --outfile 'my app/azuredeploy.json'`"
    assert f"{command}.\n\n" in result.result.stdout


def test_azapi_in_json_gets_the_version_and_the_default(fixed):
    def code(version, **more):
        declaration = {"type": f"{VAULT}@{version}", "body": {"properties": {"a": 1, **more}}}
        return json.dumps({"resource": {"azapi_resource": {"kv": declaration}}}, indent=2)

    result = fixed({"main.tf.json": code("2023-07-01")})
    assert result["main.tf.json"] == code("2026-02-01", enableRbacAuthorization=False)


def test_no_caller_can_override_a_type_in_a_local(fixed):
    code = f'locals {{\n  type = "{VAULT}@2023-07-01"\n}}\n'
    code += azapi("{ properties = { a = 1 } }").replace(f'"{VAULT}@2023-07-01"', "local.type")
    assert fixed({"main.tf": code}).safeties == ["safe"]


def sized(tool, value, version):
    if tool == "arm":
        database = resource(DATABASE, version, maxSizeBytes=value)
        return {"main.json": arm(database, parameters={"size": {"type": "string"}})}
    if tool == "azapi":
        code = azapi(f"{{ properties = {{ maxSizeBytes = {value} }} }}", version)
        return {"main.tf": 'variable "size" {}\n' + code.replace(VAULT, DATABASE)}
    body = f"name: 'a/b'\n  properties: {{ maxSizeBytes: {value} }}"
    return {
        "main.bicep": f"param size string\nresource db '{DATABASE}@{version}' = {{\n  {body}\n}}\n"
    }


@pytest.mark.parametrize(
    ("tool", "before", "after"),
    [
        ("arm", "1024", 1024),
        ("arm", 1024, 1024),
        ("arm", "[parameters('size')]", "[int(parameters('size'))]"),
        ("bicep", "'1024'", "1024"),
        ("bicep", "size", "int(size)"),
        ("azapi", '"1024"', "1024"),
        ("azapi", "var.size", "tonumber(var.size)"),
    ],
)
def test_a_string_that_becomes_a_number_is_converted(fixed, tool, before, after):
    result = fixed(sized(tool, before, "2014-04-01"))
    assert result.files == sized(tool, after, result.report["findings"][0]["fix"]["api_version"])
    assert ("it takes a number" in result.summaries) == (before != after)


@pytest.mark.parametrize("properties", ["given", "{ ...given }", "union({}, given)"])
def test_a_root_with_no_task_may_pass_what_the_new_version_lacks(fixed, properties):
    call = "module m '../m.bicep' = %s{\n  name: 'm'\n  params: { given: { %s } }\n}\n"
    body = f"name: 'a/b'\n  properties: {properties}"
    result = fixed(
        {
            "m.bicep": f"param given object\nresource db '{DATABASE}@2014-04-01' = {{\n  {body}\n}}\n",
            "a/main.bicep": call % ("", "collation: 'x'"),
            "b/main.bicep": "param on bool = false\n" + call % ("if (on) ", "edition: 'Basic'"),
            "b/main.bicepparam": "using 'main.bicep'\n",
        }
    )
    assert result.unchanged
    assert "a value from elsewhere may set" in result.summaries
