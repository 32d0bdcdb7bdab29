# yaml-language-server: $schema=../../config/schema/suite.json
apiVersion: classcheck.dev/v1alpha1
kind: Suite
files: [clusterclass-ionos.yaml, cluster-template.yaml]
crds: [../../config/crd/ionos]
envFile: example.env
tests:
- name: the provider learns where and how to connect
  variables: {location: gb/lhr, datacenterID: 11111111-2222-4333-8444-555555555555}
  expect:
  - object: infrastructure
    path: spec
    equals:
      location: gb/lhr
      credentialsRef: {name: demo-credentials}
      controlPlaneEndpoint: {host: 203.0.113.10, port: 6443}
  - {object: controlPlane/infrastructure, path: spec.template.spec.datacenterID, matches: ^11111111-}
  - {object: machineDeployment/*/infrastructure, path: spec.template.spec.datacenterID, matches: ^11111111-}

- name: kubeadm and kube-vip use the endpoint's port and address
  variables: {controlPlaneHost: api.example.com, controlPlaneIP: 198.51.100.7, controlPlanePort: 443}
  expect:
  - {object: infrastructure, path: spec.controlPlaneEndpoint, equals: {host: api.example.com, port: 443}}
  - object: controlPlane
    path: spec.kubeadmConfigSpec
    partial:
      initConfiguration: {localAPIEndpoint: {bindPort: 443}}
      joinConfiguration: {controlPlane: {localAPIEndpoint: {bindPort: 443}}}
  - object: controlPlane
    path: spec.kubeadmConfigSpec.files
    contains: {path: /etc/kubernetes/manifests/kube-vip.yaml, permissions: "0600"}
  - object: controlPlane
    path: &kubeVIP spec.kubeadmConfigSpec.files[?@.path=="/etc/kubernetes/manifests/kube-vip.yaml"].content.spec.containers[0].env
    contains: {name: address, value: 198.51.100.7}
  - {object: controlPlane, path: *kubeVIP, contains: {name: port, value: "443"}}

- name: SSH keys go to every machine
  variables: {sshKeys: [ssh-ed25519 AAAA one, ssh-ed25519 BBBB two]}
  expect:
  - object: controlPlane
    path: spec.kubeadmConfigSpec.users
    equals: &users
    - {name: capi, sudo: "ALL=(ALL) NOPASSWD:ALL", sshAuthorizedKeys: [ssh-ed25519 AAAA one, ssh-ed25519 BBBB two]}
  - {object: machineDeployment/md-0/bootstrap, path: spec.template.spec.users, equals: *users}

- name: no keys, no user
  matrix: {keys: [null, []]}
  variables: {sshKeys: "${{ matrix.keys }}"}
  expect:
  - {object: controlPlane, path: spec.kubeadmConfigSpec.users, absent: true}
  - {object: machineDeployment/md-0/bootstrap, path: spec.template.spec.users, absent: true}

- name: a size reaches its machines
  matrix:
    group:
    - {name: controlPlane, role: controlPlane}
    - {name: worker, role: machineDeployment/md-0}
  variables:
    ${{ matrix.group.name }}ServerType: VCPU
    ${{ matrix.group.name }}NumCores: 6
    ${{ matrix.group.name }}MemoryMB: 12288
  expect:
  - object: ${{ matrix.group.role }}/infrastructure
    path: spec.template.spec
    partial: {type: VCPU, numCores: 6, memoryMB: 12288}

- name: all machines share the image
  variables: {imageID: base}
  expect:
  - {object: controlPlane/infrastructure, path: spec.template.spec.disk.image.id, equals: base}
  - {object: machineDeployment/md-0/infrastructure, path: spec.template.spec.disk.image.id, equals: base}

- name: the most specific image wins
  files: [clusterclass-ionos.yaml, cluster-template-mixed.yaml]
  variables: {imageID: base, controlPlaneImageID: hardened, workerImageID: general}
  overrides:
    machineDeployment/large: {workerImageID: gpu}
  expect:
  - {object: machineDeployment/*, count: 2}
  - {object: controlPlane/infrastructure, path: spec.template.spec.disk.image.id, equals: hardened}
  - {object: machineDeployment/md-0/infrastructure, path: spec.template.spec.disk.image.id, equals: general}
  - {object: machineDeployment/large/infrastructure, path: spec.template.spec.disk.image.id, equals: gpu}

- name: the development flavor
  files: [clusterclass-ionos.yaml, cluster-template-development.yaml]
  snapshot: [machineDeployment/md-0/infrastructure, machineDeployment/md-0/bootstrap]

- name: too little memory is refused
  variables: {workerMemoryMB: 512}
  rejected: memoryMB
