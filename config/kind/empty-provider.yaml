# The components of an infrastructure provider that runs nothing. clusterctl requires a namespace.
apiVersion: v1
kind: Namespace
metadata:
  name: empty-provider-system
