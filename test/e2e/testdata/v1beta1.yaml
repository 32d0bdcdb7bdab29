apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata: {name: legacy}
spec:
  infrastructure:
    ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestInfrastructureClusterTemplate, name: legacy}
  controlPlane:
    ref: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, name: legacy}
    machineInfrastructure:
      ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestInfrastructureMachineTemplate, name: legacy}
    machineHealthCheck:
      nodeStartupTimeout: 15m
  workers:
    machinePools:
    - class: burst
      template:
        bootstrap:
          ref: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: legacy}
        infrastructure:
          ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestInfrastructureMachinePoolTemplate, name: legacy}
  variables:
  - name: keepDays
    required: false
    schema:
      openAPIV3Schema: {type: integer, default: 30}
  - name: extraFile
    required: false
    schema:
      openAPIV3Schema: {type: string}
  patches:
  - name: audit
    definitions:
    - selector: &controlPlane
        apiVersion: controlplane.cluster.x-k8s.io/v1beta1
        kind: KubeadmControlPlaneTemplate
        matchResources: {controlPlane: true}
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/audit-log-maxage
        valueFrom: {template: '{{ quote .keepDays }}'}
  - name: extraFile
    enabledIf: '{{ if .extraFile }}true{{ end }}'
    definitions:
    - selector: *controlPlane
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/files/-
        valueFrom: {template: '{path: {{ quote .extraFile }}, content: extra}'}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlaneTemplate
metadata: {name: legacy}
spec:
  template:
    spec:
      kubeadmConfigSpec:
        clusterConfiguration:
          apiServer:
            extraArgs: {profiling: "false"}
        files:
        - {path: /etc/motd, content: welcome}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata: {name: legacy}
spec: {template: {spec: {preKubeadmCommands: ["true"]}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: TestInfrastructureClusterTemplate
metadata: {name: legacy}
spec: {template: {spec: {}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: TestInfrastructureMachineTemplate
metadata: {name: legacy}
spec: {template: {spec: {}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: TestInfrastructureMachinePoolTemplate
metadata: {name: legacy}
spec: {template: {spec: {}}}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: old}
spec:
  topology:
    class: legacy
    version: v1.31.0
    controlPlane: {replicas: 1}
    workers:
      machinePools:
      - {class: burst, name: mp-0, replicas: 1}
