name: classcheck
description: Check a repository's Cluster API classes, flavors and suites, with no cluster
inputs:
  check:
    description: >-
      Arguments for `classcheck check`, separated by white space.
      By default it runs with none, unless lint or test is given.
    default: (default)
  lint:
    description: Arguments for `classcheck lint`, separated by white space. Lint is not run if there are none.
    default: ""
  test:
    description: >-
      Arguments for `classcheck test`, separated by white space. Tests are not run if there are none.
      By default they are `.` if lint is given.
    default: (default)
runs:
  using: composite
  steps:
  - name: Look for a released binary
    id: release
    shell: bash
    env:
      ACTION_REPOSITORY: ${{ github.action_repository }}
      ACTION_REF: ${{ github.action_ref }}
    run: '"$GITHUB_ACTION_PATH/scripts/action-install" release'
  - uses: actions/cache/restore@v4
    id: cache
    if: steps.release.outputs.installed != 'true'
    with:
      path: ${{ runner.temp }}/classcheck/bin
      key: classcheck-${{ runner.os }}-${{ runner.arch }}-${{ steps.release.outputs.digest }}
  - name: Build classcheck
    id: build
    if: steps.release.outputs.installed != 'true' && steps.cache.outputs.cache-hit != 'true'
    shell: bash
    run: '"$GITHUB_ACTION_PATH/scripts/action-install" build'
  # This comes before the check, so that a job that fails fills the cache too.
  - uses: actions/cache/save@v4
    if: steps.build.outcome == 'success'
    with:
      path: ${{ runner.temp }}/classcheck/bin
      key: ${{ steps.cache.outputs.cache-primary-key }}
  - name: Run classcheck
    shell: bash
    env:
      CHECK: ${{ inputs.check }}
      LINT: ${{ inputs.lint }}
      TEST: ${{ inputs.test }}
    run: '"$GITHUB_ACTION_PATH/scripts/action"'
