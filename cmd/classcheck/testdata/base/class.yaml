apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: demo
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestInfrastructureClusterTemplate, name: network}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: TestControlPlaneTemplate, name: control}
  workers:
    machineDeployments:
    - class: general
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: TestBootstrapConfigTemplate, name: join}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestInfrastructureMachineTemplate, name: machine}
  variables:
  - name: image
    required: true
    schema:
      openAPIV3Schema: {type: string}
  - name: cores
    required: false
    schema:
      openAPIV3Schema: {type: integer, minimum: 1, default: 2}
  patches:
  - name: machines
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: TestInfrastructureMachineTemplate
        matchResources: {machineDeploymentClass: {names: [general]}}
      jsonPatches:
      - op: replace
        path: /spec/template/spec/text
        valueFrom: {variable: image}
      - op: add
        path: /spec/template/spec/number
        valueFrom: {template: '{{ .cores }}'}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: TestInfrastructureClusterTemplate
metadata: {name: network}
spec: {template: {spec: {}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: TestControlPlaneTemplate
metadata: {name: control}
spec: {template: {spec: {}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: TestBootstrapConfigTemplate
metadata: {name: join}
spec: {template: {spec: {}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: TestInfrastructureMachineTemplate
metadata: {name: machine}
spec:
  template:
    spec:
      text: placeholder
      flag: true
