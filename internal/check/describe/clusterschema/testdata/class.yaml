# A class with a variable for each thing that OpenAPI and JSON Schema say differently.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: demo}
spec:
  kubernetesVersions: [v1.33.0, v1.34.1]
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1, kind: DemoClusterTemplate, name: demo}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1, kind: DemoControlPlaneTemplate, name: demo}
  workers:
    machineDeployments:
    - class: general
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1, kind: DemoConfigTemplate, name: demo}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1, kind: DemoMachineTemplate, name: demo}
    machinePools:
    - class: burst
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1, kind: DemoConfigTemplate, name: demo}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1, kind: DemoMachineTemplate, name: demo}
  variables:
  - name: image
    required: true
    schema:
      openAPIV3Schema: {type: string, minLength: 2, maxLength: 5, pattern: '(?i)\A[[:alpha:]]+\z'}
  - name: cores
    required: true
    schema:
      openAPIV3Schema: {type: integer, minimum: 0, exclusiveMinimum: true, maximum: 8, exclusiveMaximum: true, default: 2}
  - name: tier
    required: false
    schema:
      openAPIV3Schema: {type: string, enum: [gold, silver], default: gold}
  - name: port
    required: false
    schema:
      openAPIV3Schema: {x-kubernetes-int-or-string: true}
  - name: small
    required: false
    schema:
      openAPIV3Schema: {type: integer, format: int32}
  - name: impossible
    required: false
    schema:
      openAPIV3Schema: {type: object, properties: {table: {type: integer, format: int32, maximum: 4294967295}}}
  - name: anything
    required: false
    schema:
      openAPIV3Schema: {x-kubernetes-preserve-unknown-fields: true}
  - name: open
    required: false
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
        properties:
          closed: {type: object, properties: {a: {type: boolean}}}
  - name: openItems
    required: false
    schema:
      openAPIV3Schema: {type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object}}
  - name: proxy
    required: false
    schema:
      openAPIV3Schema:
        type: object
        required: [url, port]
        properties:
          url: {type: string, format: uri}
          port: {type: integer, default: 3128}
  - name: disks
    required: false
    schema:
      openAPIV3Schema:
        type: array
        minItems: 1
        maxItems: 2
        uniqueItems: true
        items: {type: number, default: 1}
  - name: tags
    required: false
    schema:
      openAPIV3Schema: {type: object, minProperties: 1, maxProperties: 2, additionalProperties: {type: string}}
  - name: counted
    required: false
    schema:
      openAPIV3Schema: {type: object, minProperties: 1, properties: {a: {type: string, default: a}}}
  - name: preset
    required: false
    schema:
      openAPIV3Schema: {type: object, enum: [{a: a}], properties: {a: {type: string, default: a}}}
  - name: source
    required: false
    schema:
      openAPIV3Schema:
        type: object
        properties:
          mode: {type: string, default: id}
          id: {type: integer}
          name: {type: string}
        oneOf:
        - {properties: {mode: {enum: [id]}}, required: [mode, id]}
        - {properties: {mode: {enum: [name]}}}
        not: {required: [id, name]}
  - name: address
    required: false
    schema:
      openAPIV3Schema:
        type: string
        default: 10.0.0.1
        oneOf: [{format: ipv4}, {format: hostname, pattern: '[a-z]'}]
        not: {format: mac}
  - name: both
    required: false
    schema:
      openAPIV3Schema:
        type: integer
        default: 1
        allOf: [{minimum: 0}, {maximum: 100}]
        anyOf: [{maximum: 1}, {minimum: 9}]
        not: {enum: [0]}
  - name: even
    required: false
    schema:
      openAPIV3Schema:
        type: integer
        x-kubernetes-validations: [{rule: self % 2 == 0}]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1
kind: DemoClusterTemplate
metadata: {name: demo}
spec: {template: {spec: {}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1
kind: DemoControlPlaneTemplate
metadata: {name: demo}
spec: {template: {spec: {}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1
kind: DemoConfigTemplate
metadata: {name: demo}
spec: {template: {spec: {}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1
kind: DemoMachineTemplate
metadata: {name: demo}
spec: {template: {spec: {}}}
