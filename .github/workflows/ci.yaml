name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  make:
    name: make ${{ matrix.arguments }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        arguments:
        - build verify lint
        - test RACE=1
        - test-external
        - test-browser
        - test-e2e RACE=1
        - test-e2e BACKEND=envtest
        - test-e2e BACKEND=existing GINKGO_NODES=4
        - test-e2e BACKEND=existing GINKGO_NODES=4 E2E_CAPI_VERSION=v1.13.6
        - test-pool
        - test-provider
        - test-flags
    steps:
    - uses: actions/checkout@v4
      with:
        persist-credentials: false
        # All of the history, because make verify compares the public API with an earlier commit.
        fetch-depth: 0
    - uses: actions/setup-go@v5
      with:
        go-version-file: go.mod
    # For kube-controller-manager, which setup-envtest does not have.
    - uses: mamba-org/setup-micromamba@v2
      if: ${{ contains(matrix.arguments, 'BACKEND=existing') || matrix.arguments == 'test-pool' || matrix.arguments == 'test-provider' || matrix.arguments == 'test-flags' }}
    - uses: azure/setup-helm@v4
      if: ${{ startsWith(matrix.arguments, 'test ') }}
    - run: make ${{ matrix.arguments }}
    - uses: actions/upload-artifact@v4
      if: ${{ !cancelled() && (startsWith(matrix.arguments, 'test-e2e') || matrix.arguments == 'test-pool' || matrix.arguments == 'test-provider') }}
      with:
        name: junit-${{ strategy.job-index }}
        path: _artifacts

  action:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
    - uses: actions/checkout@v4
      with:
        persist-credentials: false
    - uses: ./
      with:
        check: --strict
        lint: -f templates/clusterclass/clusterclass-ionos.yaml --crds config/crd --strict --explore
        test: templates --min-coverage 100 --mutate
