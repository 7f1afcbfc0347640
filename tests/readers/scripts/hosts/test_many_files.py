WORKFLOW = """\
on: push
jobs:
  all:
    runs-on: ubuntu-latest
    container: mcr.microsoft.com/azure-cli:2.81.0
    steps:
"""


def test_every_one_of_many_scripts_gets_its_caller_s_pin(read_files):
    scripts = {f"s/{number}.sh": "az keyvault list\n" for number in range(210)}
    steps = "".join(f"      - run: bash {name}\n" for name in scripts)
    usages, unresolved, _ = read_files({".github/workflows/a.yml": WORKFLOW + steps, **scripts})
    assert [usage.pin.exact for usage in usages] == ["2.81.0"] * 210
    assert unresolved == []
