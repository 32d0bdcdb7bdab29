apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: TestControlPlane
spec:
  tier: basic
  controlPlaneEndpoint: {host: example.com, port: 6443}
  version: v1.34.1
  replicas: 3
  rollout: {after: "2030-05-01T00:00:00Z"}
  machineTemplate:
    metadata: {labels: {a: b}, annotations: {c: d}}
    readinessGates: [{conditionType: Warm, polarity: Positive}]
    taints: [{key: k, value: v, effect: NoSchedule, propagation: Always}]
    infrastructureRef: {apiVersion: example.com/v1, kind: K, name: a, namespace: b, uid: c, resourceVersion: "1", fieldPath: d}
    nodeDrainTimeout: 1s
    nodeVolumeDetachTimeout: 2s
    nodeDeletionTimeout: 3s
status:
  ready: true
  conditions: [{type: Ready, status: "False", reason: R, message: m, lastTransitionTime: "2030-05-01T00:00:00Z", severity: Info}]
  failureReason: R
  failureMessage: m
  version: v1.34.1
  versions: [{version: v1.34.1, replicas: 3}]
  selector: a=b
  externalManagedControlPlane: true
  replicas: 3
  readyReplicas: 3
  availableReplicas: 3
  initialized: true
  updatedReplicas: 3
  unavailableReplicas: 0
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: TestInfrastructureCluster
spec:
  tier: basic
  controlPlaneEndpoint: {host: example.com, port: 6443}
status:
  ready: true
  conditions: [{type: Ready, status: "False", reason: R, message: m, lastTransitionTime: "2030-05-01T00:00:00Z", severity: Info}]
  failureReason: R
  failureMessage: m
  failureDomains: {north: {controlPlane: true, attributes: {a: b}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: TestInfrastructureMachine
spec:
  tier: basic
  providerID: a
  failureDomain: north
status:
  ready: true
  conditions: [{type: Ready, status: "False", reason: R, message: m, lastTransitionTime: "2030-05-01T00:00:00Z", severity: Info}]
  failureReason: R
  failureMessage: m
  failureDomain: north
  addresses: [{type: Hostname, address: a}]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: TestInfrastructureMachineTemplate
spec:
  template: {metadata: {labels: {a: b}, annotations: {c: d}}, spec: {tier: basic}}
status:
  capacity: {cpu: 2, memory: 4Gi}
  nodeInfo: {architecture: amd64, operatingSystem: linux}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: TestInfrastructureMachinePool
spec:
  tier: basic
  providerID: a
  providerIDList: [b]
status:
  ready: true
  conditions: [{type: Ready, status: "False", reason: R, message: m, lastTransitionTime: "2030-05-01T00:00:00Z", severity: Info}]
  failureReason: R
  failureMessage: m
  replicas: 1
  infrastructureMachineKind: K
  instances: [{instanceName: a, providerID: b, version: v1.34.1, ready: true, addresses: [{type: Hostname, address: a}]}]
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: TestBootstrapConfig
spec:
  tier: basic
status:
  ready: true
  conditions: [{type: Ready, status: "False", reason: R, message: m, lastTransitionTime: "2030-05-01T00:00:00Z", severity: Info}]
  failureReason: R
  failureMessage: m
  dataSecretName: a
