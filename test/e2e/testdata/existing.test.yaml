apiVersion: classcheck.dev/v1alpha1
kind: Suite
files: [../../../cmd/classcheck/testdata/base]
crds: [../../../config/crd/typed]
# Those that are registered on the cluster take their place.
extensions:
  storage: {url: "https://storage.invalid"}
tests:
- name: a suite sees the namespace that it gave
  expect:
  - {object: machineDeployment/md-0/infrastructure, path: metadata.namespace, equals: default}
  steps:
  - variables: {cores: 4}
    rollouts: [machineDeployment/md-0]
  - version: v1.35.0
    stages:
    - rollouts: [controlPlane]
    - rollouts: [machineDeployment/md-0]
