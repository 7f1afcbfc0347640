"""The edits to a retiring value in a command's option."""

import pytest

APP = "az functionapp create -n a -g g -s s --os-type Linux --runtime"
NODE = f"{APP} node --runtime-version"
WORKFLOW = (
    "on: push\nenv:\n  V: {}\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n      - run: "
)
PROVISIONER = (
    'resource "null_resource" "a" {{\n  provisioner "local-exec" {{\n    command = "{}"\n  }}\n}}\n'
)


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("a.sh", f"{NODE} 18\n"),
        ("a.sh", f"{NODE}='18'\n"),
        ("a.sh", f'V="18"\n{NODE} \\\n  "$V"\n'),
        ("a.ps1", "New-AzFunctionApp -Name a -OSType Linux -Runtime Node -RuntimeVersion 18\n"),
        ("main.tf", PROVISIONER.format(f'{NODE} \\"18\\"')),
        (
            "main.tf",
            PROVISIONER.format(f"{NODE} ${{var.v}}") + 'variable "v" {\n  default = 18\n}\n',
        ),
        (".github/workflows/a.yml", WORKFLOW.format("18") + f"{NODE} $V\n"),
    ],
)
def test_the_successor_is_written_as_the_old_value_was(fixed, name, code):
    held = fixed({name: code})
    assert (held.unchanged, held.safeties) == (True, ["unsafe"])
    assert fixed({name: code}, "--unsafe")[name] == code.replace("18", "24")


def test_a_variable_that_something_else_reads_stays(fixed):
    result = fixed({"a.sh": f'V=18\nnvm use "$V"\n{NODE} "$V"\n'}, "--unsafe")
    assert (result.unchanged, result.safeties) == (True, ["manual"])
    assert "V is also used at a.sh:2" in result.summaries
