name: classcheck
description: Lint and test Cluster API ClusterClasses, with no cluster
inputs:
  lint:
    description: Arguments for `classcheck lint`, separated by white space. Lint is not run if there are none.
    default: ""
  test:
    description: Arguments for `classcheck test`, separated by white space. Tests are not run if there are none.
    default: .
runs:
  using: composite
  steps:
  - name: Identify the sources
    id: sources
    shell: bash
    run: |
      cd "$GITHUB_ACTION_PATH"
      echo "digest=$(find go.sum cmd internal -type f | LC_ALL=C sort | xargs cat | git hash-object --stdin)" >> "$GITHUB_OUTPUT"
  - uses: actions/cache@v4
    id: cache
    with:
      path: ${{ runner.temp }}/classcheck
      key: classcheck-${{ runner.os }}-${{ runner.arch }}-${{ steps.sources.outputs.digest }}
  - uses: actions/setup-go@v5
    if: steps.cache.outputs.cache-hit != 'true'
    with:
      go-version: "1.26"
      cache: false
  - name: Build classcheck
    if: steps.cache.outputs.cache-hit != 'true'
    shell: bash
    run: go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/classcheck/classcheck" ./cmd/classcheck
  - name: Run classcheck
    shell: bash
    env:
      LINT: ${{ inputs.lint }}
      TEST: ${{ inputs.test }}
    run: PATH="$RUNNER_TEMP/classcheck:$PATH" "$GITHUB_ACTION_PATH/scripts/action"
