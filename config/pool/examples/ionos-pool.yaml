# Keeps one IONOS Cluster ready, and has at most three. Its namespace needs the class from
# templates/clusterclass and a Secret ionos-credentials with the key "token". Replace the IDs and addresses.
apiVersion: pool.classcheck.dev/v1alpha1
kind: ClusterPool
metadata:
  name: ionos
spec:
  size: 1
  maxSize: 3
  # For a ClusterResourceSet that installs a network plugin. No Cluster becomes available without one.
  clusterLabels: {cni: default}
  clusterNetwork:
    pods:
      cidrBlocks: [192.168.0.0/16]
  topology:
    classRef: {name: ionos}
    version: v1.34.1
    controlPlane: {replicas: 1}
    workers:
      machineDeployments:
      - {name: md-0, class: worker, replicas: 1}
    variables:
    - {name: credentialsSecretName, value: ionos-credentials}
    - {name: datacenterID, value: 6d1f0c52-93b7-4a1e-8c44-5e0a7b2f9d31}
    - {name: location, value: de/txl}
    - {name: imageID, value: 0b7e6a14-2c59-4f83-b1d6-94c3e8a50f27}
  # Each Cluster needs a reserved address of its own.
  inventory:
  - {name: first, variables: [{name: controlPlaneIP, value: 203.0.113.10}]}
  - {name: second, variables: [{name: controlPlaneIP, value: 203.0.113.11}]}
  - {name: third, variables: [{name: controlPlaneIP, value: 203.0.113.12}]}
