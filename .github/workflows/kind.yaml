name: kind

on:
  pull_request:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  e2e:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
    - uses: actions/checkout@v4
      with:
        persist-credentials: false
    - uses: actions/setup-go@v5
      with:
        go-version-file: go.mod
    - run: make test-e2e BACKEND=kind GINKGO_NODES=4
    - uses: actions/upload-artifact@v4
      if: ${{ !cancelled() }}
      with:
        name: kind
        path: |
          _artifacts
          !_artifacts/repository
