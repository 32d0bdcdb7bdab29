# What a CI job needs in the pool's namespace. It lets the job read every Secret there whose name it knows.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: claim-clusters
rules:
- {apiGroups: [pool.classcheck.dev], resources: [clusterclaims], verbs: [create, get, list, watch, patch, delete]}
- {apiGroups: [""], resources: [secrets], verbs: [get]}
