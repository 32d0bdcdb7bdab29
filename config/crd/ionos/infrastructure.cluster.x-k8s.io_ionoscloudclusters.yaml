# Code generated from test/builder by `make generate`. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/v1beta1: v1alpha1
  name: ionoscloudclusters.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: IonosCloudCluster
    listKind: IonosCloudClusterList
    plural: ionoscloudclusters
    singular: ionoscloudcluster
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              controlPlaneEndpoint:
                properties:
                  host:
                    maxLength: 512
                    type: string
                  port:
                    format: int32
                    type: integer
                required:
                - host
                - port
                type: object
                x-kubernetes-validations:
                - message: the port must be from 1 to 65535
                  rule: 'self.port == 0 ? self.host == '''' : self.port >= 1 && self.port
                    <= 65535'
              credentialsRef:
                properties:
                  name:
                    default: ""
                    type: string
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: the Secret needs a name
                  rule: has(self.name) && size(self.name) > 0
              loadBalancerProviderRef:
                properties:
                  name:
                    default: ""
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              location:
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: cannot be changed
                  rule: self == oldSelf
            required:
            - credentialsRef
            type: object
            x-kubernetes-validations:
            - message: a load balancer needs a location
              rule: has(self.location) || !has(self.loadBalancerProviderRef)
          status:
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
    served: true
    storage: true
    subresources:
      status: {}
