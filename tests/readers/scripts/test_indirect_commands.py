"""Commands that are run under another name, on another machine, or with words that are unknown."""

import json

import pytest

from tests.helpers.upstreams import write_files


@pytest.mark.parametrize(
    "script",
    [
        "python3 -m azure.cli vm show",
        "alias show='az vm show'",
        'retry "az vm show"',
        '[[ $(az vm show --query "[?a==``null``]") != 0 ]]',
        'A="`echo a``az vm show`"',
        'A="${B:+${B}`az vm show`}"',
    ],
)
def test_it_is_found(read_files, script):
    usages, unresolved, _ = read_files({"run.sh": script})
    assert ([usage.resource for usage in usages], unresolved) == (["az vm show"], [])


@pytest.mark.parametrize(
    ("script", "listed"),
    [
        ("az vm run-command invoke --scripts 'az login -i && az keyvault update -n a'", True),
        ("az container create --command-line 'az keyvault update -n a'", True),
        ("kubectl apply -f - <<EOF\ncommand: [sh, -c, 'az keyvault update -n a']\nEOF", True),
        ("az vm run-command invoke --scripts 'az keyvault secret show -n a'", False),
        ("az group update --tags 'note=made by az group create'", False),
    ],
)
def test_a_command_that_is_sent_to_a_vm_or_a_cluster_is_listed(read_files, script, listed):
    assert [place.detail for place in read_files({"run.sh": script})[1]] == ["az command"] * listed


@pytest.mark.parametrize(
    ("script", "address"),
    [("az aks nodepool add hunter2 -n a", "az aks nodepool add"), ("az acr run hunter2", "az acr")],
)
def test_the_address_has_no_word_that_may_be_a_value(read_files, script, address):
    [usage] = read_files({"run.sh": script})[0]
    assert usage.location.address == address


@pytest.mark.parametrize(
    ("before", "options", "values"),
    [
        ("declare -A V=([old]=11 [pg]=17)", '-v "${V[pg]}"', {"17"}),
        ("""declare -A V=(["old"]=11 ["pg"]=17)""", """-v ${V['pg']}""", {"17"}),
        ("declare -A V; V[old]=11; V[pg]=17", "-v ${V[pg]}", {"17"}),
        ("declare -A V=([old]=11 [pg]=17)", "-v ${V[$KEY]}", {"11", "17"}),
        ("declare -A V=([pg]=11); V[$KEY]=17", "-v ${V[pg]}", {"11", "17"}),
        ("V=(11 17)", "-v ${V[-1]}", {"17"}),
        ("USUAL='-v 11'", "$USUAL -v 17", {"17"}),
        ("", "--set a=1 --set b=2", {"a=1", "b=2"}),
    ],
)
def test_only_the_value_that_reaches_az_counts(read_files, before, options, values):
    [usage] = read_files({"run.sh": f"{before}\naz vm update {options}"})[0]
    assert {value for setting in usage.settings for value in setting.values} == values


@pytest.mark.parametrize(("command", "rules"), [("$VERB", []), ('update "$@"', ["api-retiring"])])
def test_an_unknown_verb_is_not_taken_for_a_management_call(aztrack, tmp_path, command, rules):
    folder = write_files(tmp_path / "project", {"run.sh": f"az keyvault {command} -n a\n"})
    given = "--as-of", "2026-12-25", "--pin", "az=2.81.0"
    report = json.loads(aztrack("check", *given, "--format", "json", cwd=folder).stdout)
    assert [each["rule"] for each in report["findings"]] == rules
    notice = "Key Vault API versions before 2026-02-01"
    assert aztrack("affected", notice, ".", *given, cwd=folder).exit_code == (1 if rules else 3)
