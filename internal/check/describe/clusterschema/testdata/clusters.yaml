apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: values}
spec:
  topology:
    classRef: {name: demo}
    version: v1.34.1
    variables:
    - {name: image, value: Linux}
    - {name: cores, value: 4}
    - {name: tier, value: silver}
    - {name: port, value: http}
    - {name: small, value: 1}
    - {name: anything, value: {a: b}}
    - {name: open, value: {closed: {a: true}, other: 1}}
    - {name: openItems, value: [{a: b}]}
    - {name: proxy, value: {url: /socket, port: 80}}
    - {name: disks, value: [1.5, 2]}
    - {name: tags, value: {a: b, c: d}}
    - {name: counted, value: {a: b}}
    - {name: preset, value: {a: a}}
    - {name: source, value: {mode: id, id: 1}}
    - {name: address, value: host}
    - {name: both, value: 9}
    - {name: even, value: 2}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: new}
spec:
  topology:
    classRef: {name: demo}
    version: 1.33.0
    variables: [{name: image, value: Linux}]
    controlPlane:
      replicas: 1
      variables: {overrides: [{name: cores, value: 4}]}
    workers:
      machineDeployments:
      - {name: md, class: general, variables: {overrides: [{name: tier, value: gold}]}}
      machinePools:
      - {name: mp, class: burst, variables: {overrides: [{name: image, value: BSD}]}}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: old}
spec:
  topology:
    class: demo
    version: v1.33.0
    variables: [{name: image, value: Linux}]
    controlPlane:
      variables: {overrides: [{name: cores, value: 4}]}
    workers:
      machineDeployments:
      - {name: md, class: general, variables: {overrides: [{name: tier, value: gold}]}}
