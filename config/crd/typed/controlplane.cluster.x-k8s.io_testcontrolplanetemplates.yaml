# Code generated from test/builder by `make generate`. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
  name: testcontrolplanetemplates.controlplane.cluster.x-k8s.io
spec:
  group: controlplane.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: TestControlPlaneTemplate
    listKind: TestControlPlaneTemplateList
    plural: testcontrolplanetemplates
    singular: testcontrolplanetemplate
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
                      words:
                        items:
                          type: string
                        type: array
                    type: object
                type: object
            required:
            - template
            type: object
        type: object
    served: true
    storage: true
