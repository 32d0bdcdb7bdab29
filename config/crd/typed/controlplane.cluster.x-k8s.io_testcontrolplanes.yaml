# Code generated from test/builder by `make generate`. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
  name: testcontrolplanes.controlplane.cluster.x-k8s.io
spec:
  group: controlplane.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: TestControlPlane
    listKind: TestControlPlaneList
    plural: testcontrolplanes
    singular: testcontrolplane
  scope: Namespaced
  versions:
  - name: v1beta2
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
                    type: string
                  port:
                    format: int32
                    type: integer
                type: object
              flag:
                type: boolean
              machineTemplate:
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
                      deletion:
                        properties:
                          nodeDeletionTimeoutSeconds:
                            format: int32
                            type: integer
                          nodeDrainTimeoutSeconds:
                            format: int32
                            type: integer
                          nodeVolumeDetachTimeoutSeconds:
                            format: int32
                            type: integer
                        type: object
                      infrastructureRef:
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
                      readinessGates:
                        items:
                          properties:
                            conditionType:
                              type: string
                            polarity:
                              type: string
                          required:
                          - conditionType
                          type: object
                        type: array
                      taints:
                        items:
                          properties:
                            effect:
                              type: string
                            key:
                              type: string
                            propagation:
                              type: string
                            value:
                              type: string
                          required:
                          - key
                          type: object
                        type: array
                    type: object
                type: object
              nested:
                additionalProperties:
                  additionalProperties:
                    additionalProperties:
                      type: string
                    type: object
                  type: object
                type: object
              number:
                type: integer
              pairs:
                items:
                  properties:
                    name:
                      type: string
                    value:
                      type: string
                  required:
                  - name
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              replicas:
                format: int32
                type: integer
              rollout:
                properties:
                  after:
                    format: date-time
                    type: string
                type: object
              text:
                type: string
              tier:
                default: basic
                enum:
                - basic
                - premium
                type: string
              version:
                type: string
              words:
                items:
                  type: string
                type: array
            type: object
          status:
            properties:
              availableReplicas:
                format: int32
                type: integer
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      type: string
                    observedGeneration:
                      type: integer
                    reason:
                      type: string
                    status:
                      type: string
                    type:
                      type: string
                  required:
                  - type
                  - status
                  type: object
                type: array
              externalManagedControlPlane:
                type: boolean
              failureMessage:
                type: string
              failureReason:
                type: string
              initialization:
                properties:
                  controlPlaneInitialized:
                    type: boolean
                type: object
              readyReplicas:
                format: int32
                type: integer
              replicas:
                format: int32
                type: integer
              selector:
                type: string
              upToDateReplicas:
                format: int32
                type: integer
              version:
                type: string
              versions:
                items:
                  properties:
                    replicas:
                      format: int32
                      type: integer
                    version:
                      type: string
                  required:
                  - version
                  type: object
                type: array
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
