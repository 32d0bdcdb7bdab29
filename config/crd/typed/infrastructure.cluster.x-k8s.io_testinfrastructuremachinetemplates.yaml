# Code generated from test/builder by `make generate`. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
  name: testinfrastructuremachinetemplates.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: TestInfrastructureMachineTemplate
    listKind: TestInfrastructureMachineTemplateList
    plural: testinfrastructuremachinetemplates
    singular: testinfrastructuremachinetemplate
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
                      failureDomain:
                        type: string
                      flag:
                        type: boolean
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
                      providerID:
                        type: string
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
          status:
            properties:
              capacity:
                additionalProperties:
                  x-kubernetes-int-or-string: true
                type: object
              nodeInfo:
                properties:
                  architecture:
                    type: string
                  operatingSystem:
                    type: string
                type: object
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
