# Code generated from test/builder by `make generate`. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
  name: testbootstrapconfigs.bootstrap.cluster.x-k8s.io
spec:
  group: bootstrap.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: TestBootstrapConfig
    listKind: TestBootstrapConfigList
    plural: testbootstrapconfigs
    singular: testbootstrapconfig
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
          status:
            properties:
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
              dataSecretName:
                type: string
              failureMessage:
                type: string
              failureReason:
                type: string
              initialization:
                properties:
                  dataSecretCreated:
                    type: boolean
                type: object
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
