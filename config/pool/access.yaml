apiVersion: v1
kind: ServiceAccount
metadata:
  name: classcheck-pool
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: classcheck-pool
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: classcheck-pool}
subjects:
- {kind: ServiceAccount, name: classcheck-pool}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: leader-election
rules:
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [classcheck-pool], verbs: [get, update]}
- {apiGroups: [""], resources: [events], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: leader-election
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: leader-election}
subjects:
- {kind: ServiceAccount, name: classcheck-pool}
