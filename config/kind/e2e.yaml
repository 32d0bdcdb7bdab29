# What `make test-e2e BACKEND=kind` installs. It is a clusterctl.E2EConfig of sigs.k8s.io/cluster-api/test.
managementClusterName: classcheck

providers:
- name: cluster-api
  type: CoreProvider
  files: &metadata
  - sourcePath: metadata.yaml
  versions:
  - name: v1.14.2
    type: url
    value: https://github.com/kubernetes-sigs/cluster-api/releases/download/v1.14.2/core-components.yaml
- name: kubeadm
  type: BootstrapProvider
  files: *metadata
  versions:
  - name: v1.14.2
    type: url
    value: https://github.com/kubernetes-sigs/cluster-api/releases/download/v1.14.2/bootstrap-components.yaml
- name: kubeadm
  type: ControlPlaneProvider
  files: *metadata
  versions:
  - name: v1.14.2
    type: url
    value: https://github.com/kubernetes-sigs/cluster-api/releases/download/v1.14.2/control-plane-components.yaml
# The framework requires an infrastructure provider, and our specs need none. This one is empty.
# The Docker provider would not do: its images are only in a staging registry, where they expire.
- name: empty
  type: InfrastructureProvider
  files: *metadata
  versions:
  - name: v1.14.2
    type: url
    value: empty-provider.yaml

variables:
  CLUSTER_TOPOLOGY: "true"
  EXP_KUBEADM_BOOTSTRAP_FORMAT_IGNITION: "true"
  EXP_MACHINE_TAINT_PROPAGATION: "true"
  EXP_RUNTIME_SDK: "true"

intervals:
  default/wait-controllers: [5m, 5s]
