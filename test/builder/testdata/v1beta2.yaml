apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: TestControlPlane
spec:
  tier: basic
  controlPlaneEndpoint: {host: example.com, port: 6443}
  version: v1.34.1
  replicas: 3
  rollout: {after: "2030-05-01T00:00:00Z"}
  machineTemplate:
    metadata: {labels: {a: b}, annotations: {c: d}}
    spec:
      readinessGates: [{conditionType: Warm, polarity: Positive}]
      taints: [{key: k, value: v, effect: NoSchedule, propagation: Always}]
      infrastructureRef: {apiGroup: example.com, kind: K, name: a}
      deletion: {nodeDrainTimeoutSeconds: 1, nodeVolumeDetachTimeoutSeconds: 2, nodeDeletionTimeoutSeconds: 3}
status:
  initialization: {controlPlaneInitialized: true}
  conditions: [{type: Ready, status: "False", reason: R, message: m, lastTransitionTime: "2030-05-01T00:00:00Z", observedGeneration: 1}]
  failureReason: R
  failureMessage: m
  version: v1.34.1
  versions: [{version: v1.34.1, replicas: 3}]
  selector: a=b
  externalManagedControlPlane: true
  replicas: 3
  readyReplicas: 3
  availableReplicas: 3
  upToDateReplicas: 3
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: TestInfrastructureCluster
spec:
  tier: basic
  controlPlaneEndpoint: {host: example.com, port: 6443}
status:
  initialization: {provisioned: true}
  conditions: [{type: Ready, status: "False", reason: R, message: m, lastTransitionTime: "2030-05-01T00:00:00Z", observedGeneration: 1}]
  failureReason: R
  failureMessage: m
  failureDomains: [{name: north, controlPlane: true, attributes: {a: b}}]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: TestInfrastructureMachine
spec:
  tier: basic
  providerID: a
  failureDomain: north
status:
  initialization: {provisioned: true}
  conditions: [{type: Ready, status: "False", reason: R, message: m, lastTransitionTime: "2030-05-01T00:00:00Z", observedGeneration: 1}]
  failureReason: R
  failureMessage: m
  failureDomain: north
  addresses: [{type: Hostname, address: a}]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: TestInfrastructureMachineTemplate
spec:
  template: {metadata: {labels: {a: b}, annotations: {c: d}}, spec: {tier: basic}}
status:
  capacity: {cpu: 2, memory: 4Gi}
  nodeInfo: {architecture: amd64, operatingSystem: linux}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: TestInfrastructureMachinePool
spec:
  tier: basic
  providerID: a
  providerIDList: [b]
status:
  initialization: {provisioned: true}
  conditions: [{type: Ready, status: "False", reason: R, message: m, lastTransitionTime: "2030-05-01T00:00:00Z", observedGeneration: 1}]
  failureReason: R
  failureMessage: m
  ready: true
  replicas: 1
  infrastructureMachineKind: K
  instances: [{instanceName: a, providerID: b, version: v1.34.1, ready: true, addresses: [{type: Hostname, address: a}]}]
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: TestBootstrapConfig
spec:
  tier: basic
status:
  initialization: {dataSecretCreated: true}
  conditions: [{type: Ready, status: "False", reason: R, message: m, lastTransitionTime: "2030-05-01T00:00:00Z", observedGeneration: 1}]
  failureReason: R
  failureMessage: m
  dataSecretName: a
