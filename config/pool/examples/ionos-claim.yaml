apiVersion: pool.classcheck.dev/v1alpha1
kind: ClusterClaim
metadata:
  name: pull-123
spec:
  clusterPoolName: ionos
  lifetime: 2h
