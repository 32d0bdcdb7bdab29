apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: one
spec:
  topology:
    classRef:
      name: demo
    version: v1.34.1
    workers:
      machineDeployments:
      - name: md-0
        class: general
        replicas: 1
    variables:
    - name: image
      value: linux
