name: aztrack
description: Check Azure code for preview-only and retiring APIs and features.

inputs:
  path:
    description: The file or folder to check.
    default: .
  fail-on:
    description: Fail on a finding this severe (error, warning, info or never).
    default: error
  baseline:
    description: An earlier `aztrack check --format json` output. Only what is new or worse then fails.
    default: ""
  exclude:
    description: Patterns to leave out, as in .gitignore, one to a line.
    default: ""
  pin:
    description: TOOL=RELEASE pairs that override the files, one to a line.
    default: ""
  fetch-modules:
    description: Download remote Terraform modules, so that they are checked too (true or false).
    default: "false"
  sarif-file:
    description: Where to write the SARIF log.
    default: aztrack.sarif

outputs:
  sarif-file:
    description: The SARIF log, for github/codeql-action/upload-sarif.
    value: ${{ inputs.sarif-file }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install aztrack
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/aztrack"
        "$RUNNER_TEMP/aztrack/bin/pip" install --quiet "$GITHUB_ACTION_PATH"

    # Inputs reach the shell as variables, so that none of them can run as a command.
    - name: Check
      shell: bash
      env:
        CHECK_PATH: ${{ inputs.path }}
        FAIL_ON: ${{ inputs.fail-on }}
        BASELINE: ${{ inputs.baseline }}
        EXCLUDE: ${{ inputs.exclude }}
        PIN: ${{ inputs.pin }}
        FETCH_MODULES: ${{ inputs.fetch-modules }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        options=(--fail-on "$FAIL_ON" --format markdown --sarif "$SARIF_FILE")
        if [ -n "$BASELINE" ]; then options+=(--baseline "$BASELINE"); fi
        if [ "$FETCH_MODULES" = true ]; then options+=(--fetch-modules); fi
        while read -r line; do if [ -n "$line" ]; then options+=(--exclude "$line"); fi; done <<< "$EXCLUDE"
        while read -r line; do if [ -n "$line" ]; then options+=(--pin "$line"); fi; done <<< "$PIN"
        "$RUNNER_TEMP/aztrack/bin/aztrack" check "${options[@]}" -- "$CHECK_PATH" | tee -a "$GITHUB_STEP_SUMMARY"
