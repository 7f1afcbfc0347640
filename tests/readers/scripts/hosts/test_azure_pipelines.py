"""Azure Pipelines and its templates."""

import pytest

PIPELINE = "azure-pipelines.yml"


def test_steps_and_tasks_are_read_in_their_own_languages(calls):
    pipeline = """
    steps:
      - script: a=1; az a list -n $a
        displayName: az group list
      - bash: a=2; az b list -n $a
      - pwsh: $a = 3; az c list -n $a
      - powershell: Get-AzVM
      - task: AzureCLI@2
        inputs: {scriptType: pscore, scriptLocation: inlineScript, inlineScript: "$a = 4; az d list -n $a"}
      - task: AzureCLI@1
        inputs: {inlineScript: az e list}
      - task: AzurePowerShell@5
        inputs: {ScriptType: InlineScript, Inline: Get-AzDisk}
      - {task: Bash@3, inputs: {targetType: inline, script: az f list}}
      - {task: PowerShell@2, inputs: {targetType: inline, script: $(Get-AzImage).Name}}
      - {task: CmdLine@2, inputs: {script: az g list}}
      - ${{ if eq(1, 1) }}:
          - bash: az h list
    """
    assert calls({PIPELINE: pipeline}) == [
        *((2, "az a list 1"), (4, "az b list 2"), (5, "az c list 3"), (6, "Get-AzVM")),
        *((8, "az d list 4"), (10, "az e list"), (12, "Get-AzDisk"), (13, "az f list")),
        *((14, "Get-AzImage"), (15, "az g list"), (17, "az h list")),
    ]


def test_variables_of_each_level_reach_macros_and_the_environment(calls):
    pipeline = """
    parameters:
      - {name: tier, default: free}
    variables:
      - group: secrets
      - {name: k8s.minor, value: 27}
      - {name: K8s, value: 1.$(k8s.minor)}
      - {name: loop, value: $(loop)}
    stages:
      - stage: a
        variables: {size: top, later: "$[ dependencies.a.outputs['b'] ]"}
        jobs:
          - deployment: a
            variables: {size: job}
            strategy:
              runOnce:
                deploy:
                  steps:
                    - bash: az a b -k $(k8s) -m $K8S_MINOR -s $(size) -t ${{ parameters.tier }}
                    - bash: az c d -a '$(later)' -b '$(secret)' -c $(loop) -d $OWN
                      env: {OWN: $(size)}
                    - bash: echo "##vso[task.setvariable variable=size]$RANDOM"
                    - bash: az e f -s $(size)
    """
    assert calls({PIPELINE: pipeline}) == [
        (18, "az a b 1.27 27 job free"),
        (19, "az c d job"),
        (22, "az e f"),
    ]


def test_each_branch_and_each_row_of_a_matrix_is_read_with_its_own_values(calls):
    pipeline = """
    variables:
      ${{ if eq(parameters.old, true) }}: {runtime: node, version: 16}
      ${{ else }}: {runtime: python, version: "3.12"}
    jobs:
      - job: a
        steps: [bash: az a b -r $(runtime):$(version)]
      - job: b
        strategy: {matrix: {one: {size: S1}, two: {size: S2}}}
        steps: [bash: az c d -s $(size)]
    """
    assert calls({PIPELINE: pipeline}) == [
        *((6, "az a b node:16"), (6, "az a b python:3.12")),
        *((9, "az c d S1"), (9, "az c d S2")),
    ]


def test_a_template_gets_its_callers_parameters_and_variables(read, written_at):
    files = {
        PIPELINE: """
        variables: [{template: ci/variables.yml, parameters: {size: Standard_D2_v2}}]
        steps:
          - {task: AzureKeyVault@2}
          - {template: /ci/aks.yml@self, parameters: {cluster: {k8s: "1.27"}}}
        """,
        "ci/variables.yml": "variables:\n  size: ${{ parameters.size }}\n  tier: free",
        "ci/aks.yml": """
        parameters: {cluster: {k8s: "1.20"}}
        steps:
          - bash: az aks create -k ${{ parameters.cluster.k8s }} -s $(size) --tier $(tier)
        """,
    }
    [usage], [] = read(files)
    assert (usage.root, usage.location.file, usage.location.line) == ("ci", "ci/aks.yml", 3)
    assert [written_at(setting.origins[0]) for setting in usage.settings] == [
        [(PIPELINE, 4, b"1.27")],
        [(PIPELINE, 1, b"Standard_D2_v2")],
        [("ci/variables.yml", 3, b"free")],
    ]


def test_a_value_that_is_put_together_cannot_be_edited(read):
    [usage], _ = read({PIPELINE: "variables: {m: 27}\nsteps:\n- bash: az aks create -k 1.$(m)"})
    assert usage.settings[0].values == ("1.27",)
    assert not usage.settings[0].origins[0].editable


def test_steps_that_are_given_to_a_template_are_read(calls):
    pipeline = """
    extends:
      template: base.yml@templates
      parameters:
        stages:
          - stage: a
            jobs: [{job: a, steps: [bash: az a list]}]
        buildSteps: [bash: az b list]
    """
    assert calls({PIPELINE: pipeline}) == [(6, "az a list"), (7, "az b list")]


@pytest.mark.parametrize(
    "step",
    [
        "script: az vm list",
        "{task: AzureCLI@2, inputs: {scriptType: batch, inlineScript: az vm list}}",
    ],
)
def test_batch_scripts_are_listed_as_not_read(read, step):
    [], [place] = read({PIPELINE: f"pool: {{vmImage: windows-latest}}\nsteps:\n- {step}"})
    assert (place.location.line, place.reason[:8]) == (3, "not read")


def test_templates_that_use_each_other_come_to_an_end(calls):
    many = ", ".join(["template: {0}.yml"] * 10)
    template = f"variables: [{many}]\nsteps:\n- template: {{0}}.yml\n- bash: az {{0}} list"
    files = {"a.yml": template.format("b"), "b.yml": template.format("a")}
    assert calls(files) == [(4, "az a list"), (4, "az b list")]


def test_a_tasks_arguments_reach_its_script(read):
    pipeline = """
    variables: {size: H8}
    steps:
    - task: AzureCLI@2
      inputs: {scriptType: bash, scriptPath: a.sh, arguments: '"$(name)" $(size)'}
    - task: AzureCLI@2
      inputs: {scriptType: bash, inlineScript: az vm resize --size $1, arguments: H16}
    - task: AzurePowerShell@5
      inputs:
        ScriptPath: b.ps1
        ScriptArguments: -Name $(name) -Force -Size '$(size)'
    - pwsh: ./b.ps1 -Size H16
    """
    files = {
        PIPELINE: pipeline,
        "a.sh": "az vm create --size $2",
        "b.ps1": "<# Help #>\n[CmdletBinding()]\nparam($Name, [switch]$Force, $Size)\n"
        "New-AzVM -Size $Size",
    }
    sizes = {(u.resource, v) for u in read(files)[0] for s in u.settings for v in s.values}
    assert sizes == {
        ("az vm create", "H8"),
        ("az vm resize", "H16"),
        ("New-AzVM", "H8"),
        ("New-AzVM", "H16"),
    }


def test_a_url_without_a_host_in_another_task_is_listed(read):
    url = "subscriptions/$(id)/providers/Microsoft.KeyVault/vaults?api-version=2023-07-01"
    step = f"- task: InvokeRESTAPI@1\n  inputs:\n    urlSuffix: {url}"
    _, [place] = read({PIPELINE: f"steps:\n- bash: az vm list\n{step}"})
    assert (place.location.line, place.detail) == (5, "ARM URL")
