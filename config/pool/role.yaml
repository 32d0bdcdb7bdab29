---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: classcheck-pool
rules:
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - delete
  - get
- apiGroups:
  - cluster.open-cluster-management.io
  resources:
  - managedclusters
  verbs:
  - create
  - delete
  - get
  - patch
- apiGroups:
  - cluster.open-cluster-management.io
  resources:
  - managedclustersets/join
  verbs:
  - create
- apiGroups:
  - cluster.x-k8s.io
  resources:
  - clusterclasses
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - cluster.x-k8s.io
  resources:
  - clusters
  verbs:
  - create
  - delete
  - list
  - patch
  - watch
- apiGroups:
  - pool.classcheck.dev
  resources:
  - clusterclaims
  - clusterpools
  verbs:
  - list
  - patch
  - watch
- apiGroups:
  - pool.classcheck.dev
  resources:
  - clusterclaims/status
  - clusterpools/status
  verbs:
  - update
- apiGroups:
  - register.open-cluster-management.io
  resources:
  - managedclusters/accept
  verbs:
  - update
