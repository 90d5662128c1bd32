name: Teamgate
description: Gates pull requests on signatures, review findings and red markers. Needs no checkout.
branding:
  icon: shield
  color: green

inputs:
  token:
    description: The token to read and write with.
    default: ${{ github.token }}
  publish:
    description: With `false`, nothing is written but the comment that hands `findings` over. Use it beside the App.
    default: "true"
  fail:
    description: With `false`, a refused or undecided verdict does not fail the step. An error still does.
    default: "true"
  findings:
    description: A JSON, YAML or SARIF file to record as a review. Needs `as`.
    default: ""
  as:
    description: The seat whose review `findings` is.
    default: ""
  pull-request:
    description: The pull request to judge, where the event names none.
    default: ""
  commit:
    description: The commit that `findings` is about. By default, the head that the event names.
    default: ""
  login:
    description: The account that `token` acts as. Needed only for another App's token, as `<slug>[bot]`.
    default: ""

outputs:
  verdict:
    description: The worst of the gates, `passed`, `waiting`, `refused` or `undecided`; `none` when the event named nothing to judge.
    value: ${{ steps.teamgate.outputs.verdict }}
  report:
    description: The verdicts as JSON, by `schema/reports/verdicts.schema.json`.
    value: ${{ steps.teamgate.outputs.report }}

runs:
  using: composite
  steps:
    # A release tag carries the bundle. Any other ref builds it first.
    - shell: bash
      run: |
        if [ ! -f "$GITHUB_ACTION_PATH/dist/action/main.js" ]; then
          cd "$GITHUB_ACTION_PATH"
          npm ci --include=dev --ignore-scripts --no-audit --no-fund
          npm run build
        fi
    - id: teamgate
      shell: bash
      run: node "$GITHUB_ACTION_PATH/dist/action/main.js"
      # GitHub sets no INPUT_ variables for a composite action.
      env:
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_PUBLISH: ${{ inputs.publish }}
        INPUT_FAIL: ${{ inputs.fail }}
        INPUT_FINDINGS: ${{ inputs.findings }}
        INPUT_AS: ${{ inputs.as }}
        INPUT_PULL_REQUEST: ${{ inputs.pull-request }}
        INPUT_COMMIT: ${{ inputs.commit }}
        INPUT_LOGIN: ${{ inputs.login }}
