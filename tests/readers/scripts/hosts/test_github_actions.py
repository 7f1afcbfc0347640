"""GitHub Actions: workflows and composite actions."""

import pytest

WORKFLOW = ".github/workflows/deploy.yml"


def test_each_step_is_read_in_its_own_shell(calls):
    workflow = """
    on: push
    jobs:
      linux:
        runs-on: ubuntu-latest
        steps:
          - name: az group list
            run: |
              # az group delete
              size=Standard_B1s; az vm create --size $size
          - shell: pwsh
            run: $size = 'Standard_B2s'; New-AzVM -Size $size
          - uses: Azure/CLI@v2
            with: {inlineScript: az aks list}
          - uses: azure/powershell@v2
            with: {inlineScript: Get-AzVM}
      windows:
        runs-on: [self-hosted, Windows]
        steps:
          - run: $size = 'Standard_B4ms'; az vm resize --size $size
      by_default:
        runs-on: windows-latest
        defaults: {run: {shell: "bash -e {0}"}}
        steps:
          - run: size=Standard_B8ms; az vm resize --size $size
    """
    assert calls({WORKFLOW: workflow}) == [
        (9, "az vm create Standard_B1s"),
        (11, "New-AzVM Standard_B2s"),
        (13, "az aks list"),
        (15, "Get-AzVM"),
        (19, "az vm resize Standard_B4ms"),
        (24, "az vm resize Standard_B8ms"),
    ]


def test_variables_come_from_the_nearest_level_and_from_inputs(calls):
    workflow = """
    on:
      workflow_dispatch:
        inputs: {tier: {default: free}}
    env: {A: top, B: top, C: top}
    jobs:
      a:
        env: {B: job, C: job}
        steps:
          - env: {C: "${{ env.A }}-step"}
            run: az aks create --a $A --b ${{ env.B }} --c "$C" --d ${{ github.event.inputs.tier }}
          - run: az aks update --a ${{ vars.A || '1.27' }} --b '${{ secrets.B }}' --c $C
          - run: echo "A=later" >> $GITHUB_ENV; echo "B=$(date)" >> "$GITHUB_ENV"
          - run: az aks upgrade --a $A --b $B
    """
    assert calls({WORKFLOW: workflow}) == [
        (10, "az aks create top job top-step free"),
        (11, "az aks update 1.27 job"),
        (13, "az aks upgrade later"),
    ]


def test_a_matrix_keeps_the_values_of_each_row_together(calls):
    workflow = """
    on: push
    jobs:
      a:
        strategy:
          matrix:
            app: [{runtime: node, version: 18}, {runtime: python, version: "3.10"}]
            os: [Linux, Windows]
            exclude: [{app: {runtime: python}, os: Windows}]
            include: [{os: Windows, plan: B1}, {os: Other}]
        steps:
          - run: az x y -a ${{ matrix.app.runtime }}:${{ matrix.app.version }} -b ${{ matrix.os }} -c ${{ matrix.plan }}
          - run: az group list
    """  # noqa: E501
    assert [call for _, call in calls({WORKFLOW: workflow})] == [
        "az x y Other",
        "az x y node:18 Linux",
        "az x y node:18 Windows B1",
        "az x y python:3.10 Linux",
        "az group list",
    ]


@pytest.mark.parametrize("use", ["$K8S", '"$K8S"', "${{ env.K8S }}", '"${{ env.K8S }}"'])
def test_a_value_is_edited_where_it_is_written(read, written_at, use):
    workflow = (
        f"on: push\nenv:\n  K8S: '1.27'\njobs:\n  a:\n    steps:\n    - run: az aks create -k {use}"
    )
    [usage], _ = read({WORKFLOW: workflow})
    assert written_at(usage.settings[0].origins[0]) == [(WORKFLOW, 3, b"1.27")]


def test_a_url_in_a_variable_is_one_call_whose_version_can_be_edited(read, written_at):
    workflow = """
    on: push
    env:
      VERSION: 2023-07-01
    jobs:
      a:
        env:
          URL: https://management.azure.com/subscriptions/${{ vars.S }}/providers/Microsoft.KeyVault/vaults?api-version=${{ env.VERSION }}
        steps:
          - run: curl "$URL"
    """  # noqa: E501
    [usage], unresolved = read({WORKFLOW: workflow})
    assert (usage.arm_type, unresolved) == ("Microsoft.KeyVault/vaults", [])
    assert written_at(usage.version_origin) == [(WORKFLOW, 3, b"2023-07-01")]


def test_a_composite_action_and_a_called_workflow_get_their_callers_inputs(read):
    action = """
    inputs: {k8s: {default: "1.25"}, tier: {default: free}}
    runs:
      using: composite
      steps:
        - {shell: bash, run: "az aks create -k ${{ inputs.k8s }} --tier ${{ inputs.tier }}"}
    """
    called = """
    on: {workflow_call: {inputs: {k8s: {default: "1.26"}}}}
    jobs:
      a:
        steps:
          - uses: azure/login@v2
          - {uses: ./.github/actions/aks, with: {k8s: "${{ inputs.k8s }}"}}
    """
    caller = """
    on: push
    name: Azure
    jobs:
      a: {uses: ./.github/workflows/called.yml, with: {k8s: "1.30"}}
    """
    files = {".github/actions/aks/action.yml": action}
    assert [s.values for s in read(files)[0][0].settings] == [("1.25",), ("free",)]
    [usage], _ = read({".github/workflows/called.yml": called, WORKFLOW: caller})
    assert [s.values for s in usage.settings] == [("1.30",), ("free",)]
    assert (usage.root, usage.location.line) == (".github/actions/aks", 5)


@pytest.mark.parametrize(
    "step",
    [
        "{shell: cmd, run: az vm list}",
        """{shell: python, run: 'os.system("az vm list")'}""",
        "{uses: someone/ssh@v1, with: {script: az vm list}}",
    ],
)
def test_a_command_that_no_shell_of_ours_runs_is_listed_as_not_read(read, step):
    workflow = f"on: push\njobs:\n  a:\n    steps:\n    - run: az aks list\n    - {step}"
    [usage], [place] = read({WORKFLOW: workflow})
    assert (usage.location.line, place.location.line) == (5, 6)
    assert place.reason.startswith("not read")


def test_a_workflow_that_is_not_valid_yaml_fails_nothing(read):
    [], [place] = read({WORKFLOW: "on: push\njobs: [\n  run: az vm list\n\t:"})
    assert (place.location.line, place.broken) == (3, False)
