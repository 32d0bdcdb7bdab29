# Code generated from test/builder by `make generate`. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/v1beta1: v1alpha1
  name: ionoscloudmachinetemplates.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: IonosCloudMachineTemplate
    listKind: IonosCloudMachineTemplateList
    plural: ionoscloudmachinetemplates
    singular: ionoscloudmachinetemplate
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
              template:
                properties:
                  metadata:
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        type: object
                    type: object
                  spec:
                    properties:
                      additionalNetworks:
                        items:
                          properties:
                            dhcp:
                              default: true
                              type: boolean
                            ipv4PoolRef:
                              properties:
                                apiGroup:
                                  type: string
                                kind:
                                  type: string
                                name:
                                  type: string
                              required:
                              - kind
                              - name
                              type: object
                              x-kubernetes-map-type: atomic
                              x-kubernetes-validations:
                              - message: the pool must be in the group ipam.cluster.x-k8s.io
                                rule: self.apiGroup == 'ipam.cluster.x-k8s.io'
                              - message: the pool must be an InClusterIPPool or a
                                  GlobalInClusterIPPool
                                rule: self.kind in ['InClusterIPPool', 'GlobalInClusterIPPool']
                              - message: the pool needs a name
                                rule: size(self.name) > 0
                            ipv6PoolRef:
                              properties:
                                apiGroup:
                                  type: string
                                kind:
                                  type: string
                                name:
                                  type: string
                              required:
                              - kind
                              - name
                              type: object
                              x-kubernetes-map-type: atomic
                              x-kubernetes-validations:
                              - message: the pool must be in the group ipam.cluster.x-k8s.io
                                rule: self.apiGroup == 'ipam.cluster.x-k8s.io'
                              - message: the pool must be an InClusterIPPool or a
                                  GlobalInClusterIPPool
                                rule: self.kind in ['InClusterIPPool', 'GlobalInClusterIPPool']
                              - message: the pool needs a name
                                rule: size(self.name) > 0
                            networkID:
                              format: int32
                              minimum: 1
                              type: integer
                            vnet:
                              type: string
                          required:
                          - networkID
                          type: object
                        type: array
                      availabilityZone:
                        default: AUTO
                        enum:
                        - AUTO
                        - ZONE_1
                        - ZONE_2
                        type: string
                      cpuFamily:
                        type: string
                      datacenterID:
                        format: uuid
                        type: string
                        x-kubernetes-validations:
                        - message: cannot be changed
                          rule: self == oldSelf
                      disk:
                        properties:
                          availabilityZone:
                            default: AUTO
                            enum:
                            - AUTO
                            - ZONE_1
                            - ZONE_2
                            - ZONE_3
                            type: string
                          diskType:
                            default: HDD
                            enum:
                            - HDD
                            - SSD Standard
                            - SSD Premium
                            type: string
                          image:
                            properties:
                              id:
                                type: string
                              selector:
                                properties:
                                  matchLabels:
                                    additionalProperties:
                                      type: string
                                    minProperties: 1
                                    type: object
                                  resolutionPolicy:
                                    default: Exact
                                    enum:
                                    - Exact
                                    - Newest
                                    type: string
                                  useMachineVersion:
                                    default: true
                                    type: boolean
                                required:
                                - matchLabels
                                type: object
                            type: object
                            x-kubernetes-validations:
                            - message: give either id or selector
                              rule: has(self.id) != has(self.selector)
                          name:
                            type: string
                          sizeGB:
                            default: 20
                            minimum: 10
                            type: integer
                        required:
                        - image
                        type: object
                      failoverIP:
                        type: string
                        x-kubernetes-validations:
                        - message: cannot be changed
                          rule: self == oldSelf
                        - message: must be AUTO or an IPv4 address
                          rule: self == 'AUTO' || isIP(self) && !self.contains(':')
                      ipv4PoolRef:
                        properties:
                          apiGroup:
                            type: string
                          kind:
                            type: string
                          name:
                            type: string
                        required:
                        - kind
                        - name
                        type: object
                        x-kubernetes-map-type: atomic
                        x-kubernetes-validations:
                        - message: the pool must be in the group ipam.cluster.x-k8s.io
                          rule: self.apiGroup == 'ipam.cluster.x-k8s.io'
                        - message: the pool must be an InClusterIPPool or a GlobalInClusterIPPool
                          rule: self.kind in ['InClusterIPPool', 'GlobalInClusterIPPool']
                        - message: the pool needs a name
                          rule: size(self.name) > 0
                      ipv6PoolRef:
                        properties:
                          apiGroup:
                            type: string
                          kind:
                            type: string
                          name:
                            type: string
                        required:
                        - kind
                        - name
                        type: object
                        x-kubernetes-map-type: atomic
                        x-kubernetes-validations:
                        - message: the pool must be in the group ipam.cluster.x-k8s.io
                          rule: self.apiGroup == 'ipam.cluster.x-k8s.io'
                        - message: the pool must be an InClusterIPPool or a GlobalInClusterIPPool
                          rule: self.kind in ['InClusterIPPool', 'GlobalInClusterIPPool']
                        - message: the pool needs a name
                          rule: size(self.name) > 0
                      memoryMB:
                        default: 3072
                        format: int32
                        minimum: 2048
                        multipleOf: 1024
                        type: integer
                      networkID:
                        minLength: 1
                        type: string
                        x-kubernetes-validations:
                        - message: cannot be changed
                          rule: self == oldSelf
                      numCores:
                        default: 1
                        format: int32
                        minimum: 1
                        type: integer
                      providerID:
                        type: string
                      type:
                        default: ENTERPRISE
                        enum:
                        - ENTERPRISE
                        - VCPU
                        type: string
                        x-kubernetes-validations:
                        - message: cannot be changed
                          rule: self == oldSelf
                    required:
                    - datacenterID
                    - disk
                    type: object
                    x-kubernetes-validations:
                    - message: networkID cannot be removed
                      rule: has(self.networkID) || !has(oldSelf.networkID)
                type: object
            required:
            - template
            type: object
        type: object
    served: true
    storage: true
