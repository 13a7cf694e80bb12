name: Proctor
description: Runs Proctor's scenarios, writes the step summary, and keeps the HTML report.
inputs:
  scenarios:
    description: Files, folders or suites, one on each line. The default is the folder `scenarios`.
    default: ""
  agent:
    description: The agents to test, one on each line.
    default: scripted
  trials:
    description: How many times each scenario is run.
    default: "1"
  args:
    description: More flags of `proctor run`, one on each line, such as `--max-cost=5`. No shell reads them.
    default: ""
  working-directory:
    description: The folder to run in, which has proctor.yaml.
    default: .
  artifact:
    description: The name under which report.html, junit.xml and run.jsonl are kept.
    default: proctor
outputs:
  status:
    description: The exit status of `proctor run`.
    value: ${{ steps.run.outputs.status }}
  reports:
    description: The folder that has report.html, junit.xml and run.jsonl.
    value: ${{ steps.run.outputs.reports }}
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - name: Build Proctor
      shell: bash
      env:
        CGO_ENABLED: "0"
      run: |
        go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/proctor-bin/" ./cmd/...
        echo "$RUNNER_TEMP/proctor-bin" >>"$GITHUB_PATH"
    - name: Run the scenarios
      id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_SCENARIOS: ${{ inputs.scenarios }}
        INPUT_AGENT: ${{ inputs.agent }}
        INPUT_TRIALS: ${{ inputs.trials }}
        INPUT_ARGS: ${{ inputs.args }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action/run"
    - if: ${{ !cancelled() && steps.run.outputs.reports != '' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.run.outputs.reports }}
