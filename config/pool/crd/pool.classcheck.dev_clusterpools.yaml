---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  labels:
    clusterctl.cluster.x-k8s.io: ""
    clusterctl.cluster.x-k8s.io/move-hierarchy: ""
  name: clusterpools.pool.classcheck.dev
spec:
  group: pool.classcheck.dev
  names:
    categories:
    - classcheck
    kind: ClusterPool
    listKind: ClusterPoolList
    plural: clusterpools
    singular: clusterpool
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.topology.classRef.name
      name: Class
      type: string
    - jsonPath: .spec.topology.version
      name: Version
      type: string
    - jsonPath: .spec.size
      name: Size
      type: integer
    - jsonPath: .status.available
      name: Available
      type: integer
    - jsonPath: .status.claimed
      name: Claimed
      type: integer
    - jsonPath: .status.waitingClaims
      name: Waiting
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Healthy")].status
      name: Healthy
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ClusterPool keeps Clusters ready for the ClusterClaims in its
          namespace.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: |-
              ClusterPoolSpec says how many Clusters the pool keeps, and what they are made from.
              Changing what they are made from replaces the unclaimed Clusters.
            properties:
              availableTimeout:
                default: 1h
                description: availableTimeout is how long an unclaimed Cluster may
                  be unavailable before it is replaced.
                type: string
                x-kubernetes-validations:
                - message: must be a positive duration, such as 45m or 2h
                  rule: duration(self) > duration('0s')
              clusterLabels:
                additionalProperties:
                  type: string
                description: clusterLabels are put on each Cluster, for example so
                  that a ClusterResourceSet installs its network.
                type: object
              clusterNetwork:
                description: clusterNetwork is each Cluster's spec.clusterNetwork.
                minProperties: 1
                properties:
                  apiServerPort:
                    description: |-
                      apiServerPort specifies the port the API Server should bind to.
                      Defaults to 6443.
                    format: int32
                    maximum: 65535
                    minimum: 1
                    type: integer
                  pods:
                    description: pods is the network ranges from which Pod networks
                      are allocated.
                    properties:
                      cidrBlocks:
                        description: cidrBlocks is a list of CIDR blocks.
                        items:
                          maxLength: 43
                          minLength: 1
                          type: string
                        maxItems: 100
                        minItems: 1
                        type: array
                        x-kubernetes-list-type: atomic
                    required:
                    - cidrBlocks
                    type: object
                  serviceDomain:
                    description: serviceDomain is the domain name for services.
                    maxLength: 253
                    minLength: 1
                    type: string
                  services:
                    description: services is the network ranges from which service
                      VIPs are allocated.
                    properties:
                      cidrBlocks:
                        description: cidrBlocks is a list of CIDR blocks.
                        items:
                          maxLength: 43
                          minLength: 1
                          type: string
                        maxItems: 100
                        minItems: 1
                        type: array
                        x-kubernetes-list-type: atomic
                    required:
                    - cidrBlocks
                    type: object
                type: object
              inventory:
                description: |-
                  inventory has values that no two Clusters may share, such as an address. If it is set, each
                  Cluster takes one entry until it is gone, so the entries limit the pool as maxSize does.
                items:
                  description: InventoryEntry has the variables of one Cluster.
                  properties:
                    name:
                      description: name identifies the entry while a Cluster holds
                        it.
                      maxLength: 63
                      minLength: 1
                      type: string
                    variables:
                      description: variables are added to the topology's variables,
                        and replace any that have the same name.
                      items:
                        description: |-
                          ClusterVariable can be used to customize the Cluster through patches. Each ClusterVariable is associated with a
                          Variable definition in the ClusterClass `status` variables.
                        properties:
                          name:
                            description: name of the variable.
                            maxLength: 256
                            minLength: 1
                            type: string
                          value:
                            description: |-
                              value of the variable.
                              Note: the value will be validated against the schema of the corresponding ClusterClassVariable
                              from the ClusterClass.
                              Note: We have to use apiextensionsv1.JSON instead of a custom JSON type, because controller-tools has a
                              hard-coded schema for apiextensionsv1.JSON which cannot be produced by another type via controller-tools,
                              i.e. it is not possible to have no type field.
                              Ref: https://github.com/kubernetes-sigs/controller-tools/blob/d0e03a142d0ecdd5491593e941ee1d6b5d91dba6/pkg/crd/known_types.go#L106-L111
                            x-kubernetes-preserve-unknown-fields: true
                        required:
                        - name
                        - value
                        type: object
                      maxItems: 100
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                  required:
                  - name
                  - variables
                  type: object
                maxItems: 1000
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              maxSize:
                description: 'maxSize limits all Clusters together: unclaimed, claimed
                  and being deleted. If it is unset, there is no limit.'
                format: int32
                minimum: 1
                type: integer
              size:
                description: size is the number of unclaimed Clusters to keep. With
                  0, each Cluster is made when a claim asks for it.
                format: int32
                minimum: 0
                type: integer
              topology:
                description: topology is each Cluster's spec.topology.
                properties:
                  classRef:
                    description: classRef is the ref to the ClusterClass that should
                      be used for the topology.
                    properties:
                      name:
                        description: |-
                          name is the name of the ClusterClass that should be used for the topology.
                          name must be a valid ClusterClass name and because of that be at most 253 characters in length
                          and it must consist only of lower case alphanumeric characters, hyphens (-) and periods (.), and must start
                          and end with an alphanumeric character.
                        maxLength: 253
                        minLength: 1
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                      namespace:
                        description: |-
                          namespace is the namespace of the ClusterClass that should be used for the topology.
                          If namespace is empty or not set, it is defaulted to the namespace of the Cluster object.
                          namespace must be a valid namespace name and because of that be at most 63 characters in length
                          and it must consist only of lower case alphanumeric characters or hyphens (-), and must start
                          and end with an alphanumeric character.
                        maxLength: 63
                        minLength: 1
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                  controlPlane:
                    description: controlPlane describes the cluster control plane.
                    minProperties: 1
                    properties:
                      deletion:
                        description: deletion contains configuration options for Machine
                          deletion.
                        minProperties: 1
                        properties:
                          nodeDeletionTimeoutSeconds:
                            description: |-
                              nodeDeletionTimeoutSeconds defines how long the controller will attempt to delete the Node that the Machine
                              hosts after the Machine is marked for deletion. A duration of 0 will retry deletion indefinitely.
                              Defaults to 10 seconds.
                            format: int32
                            minimum: 0
                            type: integer
                          nodeDrainTimeoutSeconds:
                            description: |-
                              nodeDrainTimeoutSeconds is the total amount of time that the controller will spend on draining a node.
                              The default value is 0, meaning that the node can be drained without any time limitations.
                              NOTE: nodeDrainTimeoutSeconds is different from `kubectl drain --timeout`
                            format: int32
                            minimum: 0
                            type: integer
                          nodeVolumeDetachTimeoutSeconds:
                            description: |-
                              nodeVolumeDetachTimeoutSeconds is the total amount of time that the controller will spend on waiting for all volumes
                              to be detached. The default value is 0, meaning that the volumes can be detached without any time limitations.
                            format: int32
                            minimum: 0
                            type: integer
                        type: object
                      healthCheck:
                        description: |-
                          healthCheck allows to enable, disable and override control plane health check
                          configuration from the ClusterClass for this control plane.
                        minProperties: 1
                        properties:
                          checks:
                            description: |-
                              checks are the checks that are used to evaluate if a Machine is healthy.

                              If one of checks and remediation fields are set, the system assumes that an healthCheck override is defined,
                              and as a consequence the checks and remediation fields from Cluster will be used instead of the
                              corresponding fields in ClusterClass.

                              Independent of this configuration the MachineHealthCheck controller will always
                              flag Machines with `cluster.x-k8s.io/remediate-machine` annotation and
                              Machines with deleted Nodes as unhealthy.

                              Furthermore, if checks.nodeStartupTimeoutSeconds is not set it
                              is defaulted to 10 minutes and evaluated accordingly.
                            minProperties: 1
                            properties:
                              nodeStartupTimeoutSeconds:
                                description: |-
                                  nodeStartupTimeoutSeconds allows to set the maximum time for MachineHealthCheck
                                  to consider a Machine unhealthy if a corresponding Node isn't associated
                                  through a `Spec.ProviderID` field.

                                  The duration set in this field is compared to the greatest of:
                                  - Cluster's infrastructure ready condition timestamp (if and when available)
                                  - Control Plane's initialized condition timestamp (if and when available)
                                  - Machine's infrastructure ready condition timestamp (if and when available)
                                  - Machine's metadata creation timestamp

                                  Defaults to 10 minutes.
                                  If you wish to disable this feature, set the value explicitly to 0.
                                format: int32
                                minimum: 0
                                type: integer
                              unhealthyMachineConditions:
                                description: |-
                                  unhealthyMachineConditions contains a list of the machine conditions that determine
                                  whether a machine is considered unhealthy.  The conditions are combined in a
                                  logical OR, i.e. if any of the conditions is met, the machine is unhealthy.
                                items:
                                  description: |-
                                    UnhealthyMachineCondition represents a Machine condition type and value with a timeout
                                    specified as a duration.  When the named condition has been in the given
                                    status for at least the timeout value, a machine is considered unhealthy.
                                  properties:
                                    status:
                                      description: status of the condition, one of
                                        True, False, Unknown.
                                      enum:
                                      - "True"
                                      - "False"
                                      - Unknown
                                      type: string
                                    timeoutSeconds:
                                      description: |-
                                        timeoutSeconds is the duration that a machine must be in a given status for,
                                        after which the machine is considered unhealthy.
                                        For example, with a value of "3600", the machine must match the status
                                        for at least 1 hour before being considered unhealthy.
                                      format: int32
                                      minimum: 0
                                      type: integer
                                    type:
                                      description: type of Machine condition
                                      maxLength: 316
                                      minLength: 1
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                                      type: string
                                      x-kubernetes-validations:
                                      - message: 'type must not be one of: Ready,
                                          Available, HealthCheckSucceeded, OwnerRemediated,
                                          ExternallyRemediated'
                                        rule: '!(self in [''Ready'',''Available'',''HealthCheckSucceeded'',''OwnerRemediated'',''ExternallyRemediated''])'
                                  required:
                                  - status
                                  - timeoutSeconds
                                  - type
                                  type: object
                                maxItems: 100
                                minItems: 1
                                type: array
                                x-kubernetes-list-type: atomic
                              unhealthyNodeConditions:
                                description: |-
                                  unhealthyNodeConditions contains a list of conditions that determine
                                  whether a node is considered unhealthy. The conditions are combined in a
                                  logical OR, i.e. if any of the conditions is met, the node is unhealthy.
                                items:
                                  description: |-
                                    UnhealthyNodeCondition represents a Node condition type and value with a timeout
                                    specified as a duration.  When the named condition has been in the given
                                    status for at least the timeout value, a node is considered unhealthy.
                                  properties:
                                    status:
                                      description: status of the condition, one of
                                        True, False, Unknown.
                                      minLength: 1
                                      type: string
                                    timeoutSeconds:
                                      description: |-
                                        timeoutSeconds is the duration that a node must be in a given status for,
                                        after which the node is considered unhealthy.
                                        For example, with a value of "3600", the node must match the status
                                        for at least 1 hour before being considered unhealthy.
                                      format: int32
                                      minimum: 0
                                      type: integer
                                    type:
                                      description: type of Node condition
                                      minLength: 1
                                      type: string
                                  required:
                                  - status
                                  - timeoutSeconds
                                  - type
                                  type: object
                                maxItems: 100
                                minItems: 1
                                type: array
                                x-kubernetes-list-type: atomic
                            type: object
                          enabled:
                            description: |-
                              enabled controls if a MachineHealthCheck should be created for the target machines.

                              If false: No MachineHealthCheck will be created.

                              If not set(default): A MachineHealthCheck will be created if it is defined here or
                               in the associated ClusterClass. If no MachineHealthCheck is defined then none will be created.

                              If true: A MachineHealthCheck is guaranteed to be created. Cluster validation will
                              block if `enable` is true and no MachineHealthCheck definition is available.
                            type: boolean
                          remediation:
                            description: |-
                              remediation configures if and how remediations are triggered if a Machine is unhealthy.

                              If one of checks and remediation fields are set, the system assumes that an healthCheck override is defined,
                              and as a consequence the checks and remediation fields from cluster will be used instead of the
                              corresponding fields in ClusterClass.

                              If an health check override is defined and remediation or remediation.triggerIf is not set,
                              remediation will always be triggered for unhealthy Machines.

                              If an health check override is defined and remediation or remediation.templateRef is not set,
                              the OwnerRemediated condition will be set on unhealthy Machines to trigger remediation via
                              the owner of the Machines, for example a MachineSet or a KubeadmControlPlane.
                            minProperties: 1
                            properties:
                              templateRef:
                                description: |-
                                  templateRef is a reference to a remediation template
                                  provided by an infrastructure provider.

                                  This field is completely optional, when filled, the MachineHealthCheck controller
                                  creates a new object from the template referenced and hands off remediation of the machine to
                                  a controller that lives outside of Cluster API.
                                properties:
                                  apiVersion:
                                    description: |-
                                      apiVersion of the remediation template.
                                      apiVersion must be fully qualified domain name followed by / and a version.
                                      NOTE: This field must be kept in sync with the APIVersion of the remediation template.
                                    maxLength: 317
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/[a-z]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                  kind:
                                    description: |-
                                      kind of the remediation template.
                                      kind must consist of alphanumeric characters or '-', start with an alphabetic character, and end with an alphanumeric character.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$
                                    type: string
                                  name:
                                    description: |-
                                      name of the remediation template.
                                      name must consist of lower case alphanumeric characters, '-' or '.', and must start and end with an alphanumeric character.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                required:
                                - apiVersion
                                - kind
                                - name
                                type: object
                              triggerIf:
                                description: |-
                                  triggerIf configures if remediations are triggered.
                                  If this field is not set, remediations are always triggered.
                                minProperties: 1
                                properties:
                                  unhealthyInRange:
                                    description: |-
                                      unhealthyInRange specifies that remediations are only triggered if the number of
                                      unhealthy Machines is in the configured range.
                                      Takes precedence over unhealthyLessThanOrEqualTo.
                                      Eg. "[3-5]" - This means that remediation will be allowed only when:
                                      (a) there are at least 3 unhealthy Machines (and)
                                      (b) there are at most 5 unhealthy Machines
                                    maxLength: 32
                                    minLength: 1
                                    pattern: ^\[[0-9]+-[0-9]+\]$
                                    type: string
                                  unhealthyLessThanOrEqualTo:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: |-
                                      unhealthyLessThanOrEqualTo specifies that remediations are only triggered if the number of
                                      unhealthy Machines is less than or equal to the configured value.
                                      unhealthyInRange takes precedence if set.
                                    x-kubernetes-int-or-string: true
                                type: object
                            type: object
                        type: object
                      metadata:
                        description: |-
                          metadata is the metadata applied to the ControlPlane and the Machines of the ControlPlane
                          if the ControlPlaneTemplate referenced by the ClusterClass is machine based. If not, it
                          is applied only to the ControlPlane.
                          At runtime this metadata is merged with the corresponding metadata from the ClusterClass.
                        minProperties: 1
                        properties:
                          annotations:
                            additionalProperties:
                              type: string
                            description: |-
                              annotations is an unstructured key value map stored with a resource that may be
                              set by external tools to store and retrieve arbitrary metadata. They are not
                              queryable and should be preserved when modifying objects.
                              More info: http://kubernetes.io/docs/user-guide/annotations
                            type: object
                          labels:
                            additionalProperties:
                              type: string
                            description: |-
                              labels is a map of string keys and values that can be used to organize and categorize
                              (scope and select) objects. May match selectors of replication controllers
                              and services.
                              More info: http://kubernetes.io/docs/user-guide/labels
                            type: object
                        type: object
                      readinessGates:
                        description: |-
                          readinessGates specifies additional conditions to include when evaluating Machine Ready condition.

                          This field can be used e.g. to instruct the machine controller to include in the computation for Machine's ready
                          computation a condition, managed by an external controllers, reporting the status of special software/hardware installed on the Machine.

                          If this field is not defined, readinessGates from the corresponding ControlPlaneClass will be used, if any.

                          NOTE: Specific control plane provider implementations might automatically extend the list of readinessGates;
                          e.g. the kubeadm control provider adds ReadinessGates for the APIServerPodHealthy, SchedulerPodHealthy conditions, etc.
                        items:
                          description: MachineReadinessGate contains the type of a
                            Machine condition to be used as a readiness gate.
                          properties:
                            conditionType:
                              description: |-
                                conditionType refers to a condition with matching type in the Machine's condition list.
                                If the conditions doesn't exist, it will be treated as unknown.
                                Note: Both Cluster API conditions or conditions added by 3rd party controllers can be used as readiness gates.
                              maxLength: 316
                              minLength: 1
                              pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                              type: string
                            polarity:
                              description: |-
                                polarity of the conditionType specified in this readinessGate.
                                Valid values are Positive, Negative and omitted.
                                When omitted, the default behaviour will be Positive.
                                A positive polarity means that the condition should report a true status under normal conditions.
                                A negative polarity means that the condition should report a false status under normal conditions.
                              enum:
                              - Positive
                              - Negative
                              type: string
                          required:
                          - conditionType
                          type: object
                        maxItems: 32
                        minItems: 1
                        type: array
                        x-kubernetes-list-map-keys:
                        - conditionType
                        x-kubernetes-list-type: map
                      replicas:
                        description: |-
                          replicas is the number of control plane nodes.
                          If the value is not set, the ControlPlane object is created without the number of Replicas
                          and it's assumed that the control plane controller does not implement support for this field.
                          When specified against a control plane provider that lacks support for this field, this value will be ignored.
                        format: int32
                        type: integer
                      rollout:
                        description: rollout allows you to configure the behavior
                          of rolling updates to the control plane.
                        minProperties: 1
                        properties:
                          after:
                            description: |-
                              after is a field to indicate a rollout should be performed
                              after the specified time even if no changes have been made to the ControlPlane.
                              Example: In the YAML the time can be specified in the RFC3339 format.
                              To specify the rolloutAfter target as March 9, 2023, at 9 am UTC
                              use "2023-03-09T09:00:00Z".
                            format: date-time
                            type: string
                        type: object
                      taints:
                        description: |-
                          taints are the node taints that Cluster API will manage.
                          This list is not necessarily complete: other Kubernetes components may add or remove other taints from nodes,
                          e.g. the node controller might add the node.kubernetes.io/not-ready taint.
                          Only those taints defined in this list will be added or removed by core Cluster API controllers.

                          There can be at most 64 taints.
                          A pod would have to tolerate all existing taints to run on the corresponding node.

                          NOTE: This list is implemented as a "map" type, meaning that individual elements can be managed by different owners.
                        items:
                          description: MachineTaint defines a taint equivalent to
                            corev1.Taint, but additionally having a propagation field.
                          properties:
                            effect:
                              description: effect is the effect for the taint. Valid
                                values are NoSchedule, PreferNoSchedule and NoExecute.
                              enum:
                              - NoSchedule
                              - PreferNoSchedule
                              - NoExecute
                              type: string
                            key:
                              description: |-
                                key is the taint key to be applied to a node.
                                Must be a valid qualified name of maximum size 63 characters
                                with an optional subdomain prefix of maximum size 253 characters,
                                separated by a `/`.
                              maxLength: 317
                              minLength: 1
                              pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]$
                              type: string
                            propagation:
                              description: |-
                                propagation defines how this taint should be propagated to nodes.
                                Valid values are 'Always' and 'OnInitialization'.
                                Always: The taint will be continuously reconciled. If it is not set for a node, it will be added during reconciliation.
                                OnInitialization: The taint will be added during node initialization. If it gets removed from the node later on it will not get added again.
                              enum:
                              - Always
                              - OnInitialization
                              type: string
                            value:
                              description: |-
                                value is the taint value corresponding to the taint key.
                                It must be a valid label value of maximum size 63 characters.
                              maxLength: 63
                              minLength: 1
                              pattern: ^(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?$
                              type: string
                          required:
                          - effect
                          - key
                          - propagation
                          type: object
                        maxItems: 64
                        minItems: 1
                        type: array
                        x-kubernetes-list-map-keys:
                        - key
                        - effect
                        x-kubernetes-list-type: map
                      variables:
                        description: variables can be used to customize the ControlPlane
                          through patches.
                        minProperties: 1
                        properties:
                          overrides:
                            description: overrides can be used to override Cluster
                              level variables.
                            items:
                              description: |-
                                ClusterVariable can be used to customize the Cluster through patches. Each ClusterVariable is associated with a
                                Variable definition in the ClusterClass `status` variables.
                              properties:
                                name:
                                  description: name of the variable.
                                  maxLength: 256
                                  minLength: 1
                                  type: string
                                value:
                                  description: |-
                                    value of the variable.
                                    Note: the value will be validated against the schema of the corresponding ClusterClassVariable
                                    from the ClusterClass.
                                    Note: We have to use apiextensionsv1.JSON instead of a custom JSON type, because controller-tools has a
                                    hard-coded schema for apiextensionsv1.JSON which cannot be produced by another type via controller-tools,
                                    i.e. it is not possible to have no type field.
                                    Ref: https://github.com/kubernetes-sigs/controller-tools/blob/d0e03a142d0ecdd5491593e941ee1d6b5d91dba6/pkg/crd/known_types.go#L106-L111
                                  x-kubernetes-preserve-unknown-fields: true
                              required:
                              - name
                              - value
                              type: object
                            maxItems: 1000
                            minItems: 1
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                        type: object
                    type: object
                  variables:
                    description: |-
                      variables can be used to customize the Cluster through
                      patches. They must comply to the corresponding
                      VariableClasses defined in the ClusterClass.
                    items:
                      description: |-
                        ClusterVariable can be used to customize the Cluster through patches. Each ClusterVariable is associated with a
                        Variable definition in the ClusterClass `status` variables.
                      properties:
                        name:
                          description: name of the variable.
                          maxLength: 256
                          minLength: 1
                          type: string
                        value:
                          description: |-
                            value of the variable.
                            Note: the value will be validated against the schema of the corresponding ClusterClassVariable
                            from the ClusterClass.
                            Note: We have to use apiextensionsv1.JSON instead of a custom JSON type, because controller-tools has a
                            hard-coded schema for apiextensionsv1.JSON which cannot be produced by another type via controller-tools,
                            i.e. it is not possible to have no type field.
                            Ref: https://github.com/kubernetes-sigs/controller-tools/blob/d0e03a142d0ecdd5491593e941ee1d6b5d91dba6/pkg/crd/known_types.go#L106-L111
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - name
                      - value
                      type: object
                    maxItems: 1000
                    minItems: 1
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  version:
                    description: version is the Kubernetes version of the cluster.
                    maxLength: 256
                    minLength: 1
                    type: string
                  workers:
                    description: |-
                      workers encapsulates the different constructs that form the worker nodes
                      for the cluster.
                    minProperties: 1
                    properties:
                      machineDeployments:
                        description: machineDeployments is a list of machine deployments
                          in the cluster.
                        items:
                          description: |-
                            MachineDeploymentTopology specifies the different parameters for a set of worker nodes in the topology.
                            This set of nodes is managed by a MachineDeployment object whose lifecycle is managed by the Cluster controller.
                          properties:
                            class:
                              description: |-
                                class is the name of the MachineDeploymentClass used to create the set of worker nodes.
                                This should match one of the deployment classes defined in the ClusterClass object
                                mentioned in the `Cluster.Spec.Class` field.
                              maxLength: 256
                              minLength: 1
                              type: string
                            deletion:
                              description: deletion contains configuration options
                                for Machine deletion.
                              minProperties: 1
                              properties:
                                nodeDeletionTimeoutSeconds:
                                  description: |-
                                    nodeDeletionTimeoutSeconds defines how long the controller will attempt to delete the Node that the Machine
                                    hosts after the Machine is marked for deletion. A duration of 0 will retry deletion indefinitely.
                                    Defaults to 10 seconds.
                                  format: int32
                                  minimum: 0
                                  type: integer
                                nodeDrainTimeoutSeconds:
                                  description: |-
                                    nodeDrainTimeoutSeconds is the total amount of time that the controller will spend on draining a node.
                                    The default value is 0, meaning that the node can be drained without any time limitations.
                                    NOTE: nodeDrainTimeoutSeconds is different from `kubectl drain --timeout`
                                  format: int32
                                  minimum: 0
                                  type: integer
                                nodeVolumeDetachTimeoutSeconds:
                                  description: |-
                                    nodeVolumeDetachTimeoutSeconds is the total amount of time that the controller will spend on waiting for all volumes
                                    to be detached. The default value is 0, meaning that the volumes can be detached without any time limitations.
                                  format: int32
                                  minimum: 0
                                  type: integer
                                order:
                                  description: |-
                                    order defines the order in which Machines are deleted when downscaling.
                                    Defaults to "Random". Valid values are "Random", "Newest", "Oldest"
                                  enum:
                                  - Random
                                  - Newest
                                  - Oldest
                                  type: string
                              type: object
                            failureDomain:
                              description: |-
                                failureDomain is the failure domain the machines will be created in.
                                Must match a key in the FailureDomains map stored on the cluster object.
                              maxLength: 256
                              minLength: 1
                              type: string
                            healthCheck:
                              description: |-
                                healthCheck allows to enable, disable and override MachineDeployment health check
                                configuration from the ClusterClass for this MachineDeployment.
                              minProperties: 1
                              properties:
                                checks:
                                  description: |-
                                    checks are the checks that are used to evaluate if a Machine is healthy.

                                    If one of checks and remediation fields are set, the system assumes that an healthCheck override is defined,
                                    and as a consequence the checks and remediation fields from Cluster will be used instead of the
                                    corresponding fields in ClusterClass.

                                    Independent of this configuration the MachineHealthCheck controller will always
                                    flag Machines with `cluster.x-k8s.io/remediate-machine` annotation and
                                    Machines with deleted Nodes as unhealthy.

                                    Furthermore, if checks.nodeStartupTimeoutSeconds is not set it
                                    is defaulted to 10 minutes and evaluated accordingly.
                                  minProperties: 1
                                  properties:
                                    nodeStartupTimeoutSeconds:
                                      description: |-
                                        nodeStartupTimeoutSeconds allows to set the maximum time for MachineHealthCheck
                                        to consider a Machine unhealthy if a corresponding Node isn't associated
                                        through a `Spec.ProviderID` field.

                                        The duration set in this field is compared to the greatest of:
                                        - Cluster's infrastructure ready condition timestamp (if and when available)
                                        - Control Plane's initialized condition timestamp (if and when available)
                                        - Machine's infrastructure ready condition timestamp (if and when available)
                                        - Machine's metadata creation timestamp

                                        Defaults to 10 minutes.
                                        If you wish to disable this feature, set the value explicitly to 0.
                                      format: int32
                                      minimum: 0
                                      type: integer
                                    unhealthyMachineConditions:
                                      description: |-
                                        unhealthyMachineConditions contains a list of the machine conditions that determine
                                        whether a machine is considered unhealthy.  The conditions are combined in a
                                        logical OR, i.e. if any of the conditions is met, the machine is unhealthy.
                                      items:
                                        description: |-
                                          UnhealthyMachineCondition represents a Machine condition type and value with a timeout
                                          specified as a duration.  When the named condition has been in the given
                                          status for at least the timeout value, a machine is considered unhealthy.
                                        properties:
                                          status:
                                            description: status of the condition,
                                              one of True, False, Unknown.
                                            enum:
                                            - "True"
                                            - "False"
                                            - Unknown
                                            type: string
                                          timeoutSeconds:
                                            description: |-
                                              timeoutSeconds is the duration that a machine must be in a given status for,
                                              after which the machine is considered unhealthy.
                                              For example, with a value of "3600", the machine must match the status
                                              for at least 1 hour before being considered unhealthy.
                                            format: int32
                                            minimum: 0
                                            type: integer
                                          type:
                                            description: type of Machine condition
                                            maxLength: 316
                                            minLength: 1
                                            pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                                            type: string
                                            x-kubernetes-validations:
                                            - message: 'type must not be one of: Ready,
                                                Available, HealthCheckSucceeded, OwnerRemediated,
                                                ExternallyRemediated'
                                              rule: '!(self in [''Ready'',''Available'',''HealthCheckSucceeded'',''OwnerRemediated'',''ExternallyRemediated''])'
                                        required:
                                        - status
                                        - timeoutSeconds
                                        - type
                                        type: object
                                      maxItems: 100
                                      minItems: 1
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    unhealthyNodeConditions:
                                      description: |-
                                        unhealthyNodeConditions contains a list of conditions that determine
                                        whether a node is considered unhealthy. The conditions are combined in a
                                        logical OR, i.e. if any of the conditions is met, the node is unhealthy.
                                      items:
                                        description: |-
                                          UnhealthyNodeCondition represents a Node condition type and value with a timeout
                                          specified as a duration.  When the named condition has been in the given
                                          status for at least the timeout value, a node is considered unhealthy.
                                        properties:
                                          status:
                                            description: status of the condition,
                                              one of True, False, Unknown.
                                            minLength: 1
                                            type: string
                                          timeoutSeconds:
                                            description: |-
                                              timeoutSeconds is the duration that a node must be in a given status for,
                                              after which the node is considered unhealthy.
                                              For example, with a value of "3600", the node must match the status
                                              for at least 1 hour before being considered unhealthy.
                                            format: int32
                                            minimum: 0
                                            type: integer
                                          type:
                                            description: type of Node condition
                                            minLength: 1
                                            type: string
                                        required:
                                        - status
                                        - timeoutSeconds
                                        - type
                                        type: object
                                      maxItems: 100
                                      minItems: 1
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                enabled:
                                  description: |-
                                    enabled controls if a MachineHealthCheck should be created for the target machines.

                                    If false: No MachineHealthCheck will be created.

                                    If not set(default): A MachineHealthCheck will be created if it is defined here or
                                     in the associated ClusterClass. If no MachineHealthCheck is defined then none will be created.

                                    If true: A MachineHealthCheck is guaranteed to be created. Cluster validation will
                                    block if `enable` is true and no MachineHealthCheck definition is available.
                                  type: boolean
                                remediation:
                                  description: |-
                                    remediation configures if and how remediations are triggered if a Machine is unhealthy.

                                    If one of checks and remediation fields are set, the system assumes that an healthCheck override is defined,
                                    and as a consequence the checks and remediation fields from cluster will be used instead of the
                                    corresponding fields in ClusterClass.

                                    If an health check override is defined and remediation or remediation.triggerIf is not set,
                                    remediation will always be triggered for unhealthy Machines.

                                    If an health check override is defined and remediation or remediation.templateRef is not set,
                                    the OwnerRemediated condition will be set on unhealthy Machines to trigger remediation via
                                    the owner of the Machines, for example a MachineSet or a KubeadmControlPlane.
                                  minProperties: 1
                                  properties:
                                    maxInFlight:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      description: |-
                                        maxInFlight determines how many in flight remediations should happen at the same time.

                                        Remediation only happens on the MachineSet with the most current revision, while
                                        older MachineSets (usually present during rollout operations) aren't allowed to remediate.

                                        Note: In general (independent of remediations), unhealthy machines are always
                                        prioritized during scale down operations over healthy ones.

                                        MaxInFlight can be set to a fixed number or a percentage.
                                        Example: when this is set to 20%, the MachineSet controller deletes at most 20% of
                                        the desired replicas.

                                        If not set, remediation is limited to all machines (bounded by replicas)
                                        under the active MachineSet's management.
                                      x-kubernetes-int-or-string: true
                                    templateRef:
                                      description: |-
                                        templateRef is a reference to a remediation template
                                        provided by an infrastructure provider.

                                        This field is completely optional, when filled, the MachineHealthCheck controller
                                        creates a new object from the template referenced and hands off remediation of the machine to
                                        a controller that lives outside of Cluster API.
                                      properties:
                                        apiVersion:
                                          description: |-
                                            apiVersion of the remediation template.
                                            apiVersion must be fully qualified domain name followed by / and a version.
                                            NOTE: This field must be kept in sync with the APIVersion of the remediation template.
                                          maxLength: 317
                                          minLength: 1
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/[a-z]([-a-z0-9]*[a-z0-9])?$
                                          type: string
                                        kind:
                                          description: |-
                                            kind of the remediation template.
                                            kind must consist of alphanumeric characters or '-', start with an alphabetic character, and end with an alphanumeric character.
                                          maxLength: 63
                                          minLength: 1
                                          pattern: ^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$
                                          type: string
                                        name:
                                          description: |-
                                            name of the remediation template.
                                            name must consist of lower case alphanumeric characters, '-' or '.', and must start and end with an alphanumeric character.
                                          maxLength: 253
                                          minLength: 1
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          type: string
                                      required:
                                      - apiVersion
                                      - kind
                                      - name
                                      type: object
                                    triggerIf:
                                      description: |-
                                        triggerIf configures if remediations are triggered.
                                        If this field is not set, remediations are always triggered.
                                      minProperties: 1
                                      properties:
                                        unhealthyInRange:
                                          description: |-
                                            unhealthyInRange specifies that remediations are only triggered if the number of
                                            unhealthy Machines is in the configured range.
                                            Takes precedence over unhealthyLessThanOrEqualTo.
                                            Eg. "[3-5]" - This means that remediation will be allowed only when:
                                            (a) there are at least 3 unhealthy Machines (and)
                                            (b) there are at most 5 unhealthy Machines
                                          maxLength: 32
                                          minLength: 1
                                          pattern: ^\[[0-9]+-[0-9]+\]$
                                          type: string
                                        unhealthyLessThanOrEqualTo:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          description: |-
                                            unhealthyLessThanOrEqualTo specifies that remediations are only triggered if the number of
                                            unhealthy Machines is less than or equal to the configured value.
                                            unhealthyInRange takes precedence if set.
                                          x-kubernetes-int-or-string: true
                                      type: object
                                  type: object
                              type: object
                            metadata:
                              description: |-
                                metadata is the metadata applied to the MachineDeployment and the machines of the MachineDeployment.
                                At runtime this metadata is merged with the corresponding metadata from the ClusterClass.
                              minProperties: 1
                              properties:
                                annotations:
                                  additionalProperties:
                                    type: string
                                  description: |-
                                    annotations is an unstructured key value map stored with a resource that may be
                                    set by external tools to store and retrieve arbitrary metadata. They are not
                                    queryable and should be preserved when modifying objects.
                                    More info: http://kubernetes.io/docs/user-guide/annotations
                                  type: object
                                labels:
                                  additionalProperties:
                                    type: string
                                  description: |-
                                    labels is a map of string keys and values that can be used to organize and categorize
                                    (scope and select) objects. May match selectors of replication controllers
                                    and services.
                                    More info: http://kubernetes.io/docs/user-guide/labels
                                  type: object
                              type: object
                            minReadySeconds:
                              description: |-
                                minReadySeconds is the minimum number of seconds for which a newly created machine should
                                be ready.
                                Defaults to 0 (machine will be considered available as soon as it
                                is ready)
                              format: int32
                              minimum: 0
                              type: integer
                            name:
                              description: |-
                                name is the unique identifier for this MachineDeploymentTopology.
                                The value is used with other unique identifiers to create a MachineDeployment's Name
                                (e.g. cluster's name, etc). In case the name is greater than the allowed maximum length,
                                the values are hashed together.
                              maxLength: 63
                              minLength: 1
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                            readinessGates:
                              description: |-
                                readinessGates specifies additional conditions to include when evaluating Machine Ready condition.

                                This field can be used e.g. to instruct the machine controller to include in the computation for Machine's ready
                                computation a condition, managed by an external controllers, reporting the status of special software/hardware installed on the Machine.

                                If this field is not defined, readinessGates from the corresponding MachineDeploymentClass will be used, if any.
                              items:
                                description: MachineReadinessGate contains the type
                                  of a Machine condition to be used as a readiness
                                  gate.
                                properties:
                                  conditionType:
                                    description: |-
                                      conditionType refers to a condition with matching type in the Machine's condition list.
                                      If the conditions doesn't exist, it will be treated as unknown.
                                      Note: Both Cluster API conditions or conditions added by 3rd party controllers can be used as readiness gates.
                                    maxLength: 316
                                    minLength: 1
                                    pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                                    type: string
                                  polarity:
                                    description: |-
                                      polarity of the conditionType specified in this readinessGate.
                                      Valid values are Positive, Negative and omitted.
                                      When omitted, the default behaviour will be Positive.
                                      A positive polarity means that the condition should report a true status under normal conditions.
                                      A negative polarity means that the condition should report a false status under normal conditions.
                                    enum:
                                    - Positive
                                    - Negative
                                    type: string
                                required:
                                - conditionType
                                type: object
                              maxItems: 32
                              minItems: 1
                              type: array
                              x-kubernetes-list-map-keys:
                              - conditionType
                              x-kubernetes-list-type: map
                            replicas:
                              description: |-
                                replicas is the number of worker nodes belonging to this set.
                                If the value is nil, the MachineDeployment is created without the number of Replicas (defaulting to 1)
                                and it's assumed that an external entity (like cluster autoscaler) is responsible for the management
                                of this value.
                              format: int32
                              type: integer
                            rollout:
                              description: |-
                                rollout allows you to configure the behaviour of rolling updates to the MachineDeployment Machines.
                                It allows you to define the strategy used during rolling replacements.
                              minProperties: 1
                              properties:
                                after:
                                  description: |-
                                    after is a field to indicate a rollout should be performed
                                    after the specified time even if no changes have been made to the
                                    MachineDeployment.
                                    Example: In the YAML the time can be specified in the RFC3339 format.
                                    To specify the rolloutAfter target as March 9, 2023, at 9 am UTC
                                    use "2023-03-09T09:00:00Z".
                                  format: date-time
                                  type: string
                                strategy:
                                  description: strategy specifies how to roll out
                                    control plane Machines.
                                  minProperties: 1
                                  properties:
                                    rollingUpdate:
                                      description: |-
                                        rollingUpdate is the rolling update config params. Present only if
                                        type = RollingUpdate.
                                      minProperties: 1
                                      properties:
                                        maxSurge:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          description: |-
                                            maxSurge is the maximum number of machines that can be scheduled above the
                                            desired number of machines.
                                            Value can be an absolute number (ex: 5) or a percentage of
                                            desired machines (ex: 10%).
                                            This can not be 0 if MaxUnavailable is 0.
                                            Absolute number is calculated from percentage by rounding up.
                                            Defaults to 1.
                                            Example: when this is set to 30%, the new MachineSet can be scaled
                                            up immediately when the rolling update starts, such that the total
                                            number of old and new machines do not exceed 130% of desired
                                            machines. Once old machines have been killed, new MachineSet can
                                            be scaled up further, ensuring that total number of machines running
                                            at any time during the update is at most 130% of desired machines.
                                          x-kubernetes-int-or-string: true
                                        maxUnavailable:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          description: |-
                                            maxUnavailable is the maximum number of machines that can be unavailable during the update.
                                            Value can be an absolute number (ex: 5) or a percentage of desired
                                            machines (ex: 10%).
                                            Absolute number is calculated from percentage by rounding down.
                                            This can not be 0 if MaxSurge is 0.
                                            Defaults to 0.
                                            Example: when this is set to 30%, the old MachineSet can be scaled
                                            down to 70% of desired machines immediately when the rolling update
                                            starts. Once new machines are ready, old MachineSet can be scaled
                                            down further, followed by scaling up the new MachineSet, ensuring
                                            that the total number of machines available at all times
                                            during the update is at least 70% of desired machines.
                                          x-kubernetes-int-or-string: true
                                      type: object
                                    type:
                                      description: |-
                                        type of rollout. Allowed values are RollingUpdate and OnDelete.
                                        Default is RollingUpdate.
                                      enum:
                                      - RollingUpdate
                                      - OnDelete
                                      type: string
                                  required:
                                  - type
                                  type: object
                              type: object
                            taints:
                              description: |-
                                taints are the node taints that Cluster API will manage.
                                This list is not necessarily complete: other Kubernetes components may add or remove other taints from nodes,
                                e.g. the node controller might add the node.kubernetes.io/not-ready taint.
                                Only those taints defined in this list will be added or removed by core Cluster API controllers.

                                There can be at most 64 taints.
                                A pod would have to tolerate all existing taints to run on the corresponding node.

                                NOTE: This list is implemented as a "map" type, meaning that individual elements can be managed by different owners.
                              items:
                                description: MachineTaint defines a taint equivalent
                                  to corev1.Taint, but additionally having a propagation
                                  field.
                                properties:
                                  effect:
                                    description: effect is the effect for the taint.
                                      Valid values are NoSchedule, PreferNoSchedule
                                      and NoExecute.
                                    enum:
                                    - NoSchedule
                                    - PreferNoSchedule
                                    - NoExecute
                                    type: string
                                  key:
                                    description: |-
                                      key is the taint key to be applied to a node.
                                      Must be a valid qualified name of maximum size 63 characters
                                      with an optional subdomain prefix of maximum size 253 characters,
                                      separated by a `/`.
                                    maxLength: 317
                                    minLength: 1
                                    pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]$
                                    type: string
                                  propagation:
                                    description: |-
                                      propagation defines how this taint should be propagated to nodes.
                                      Valid values are 'Always' and 'OnInitialization'.
                                      Always: The taint will be continuously reconciled. If it is not set for a node, it will be added during reconciliation.
                                      OnInitialization: The taint will be added during node initialization. If it gets removed from the node later on it will not get added again.
                                    enum:
                                    - Always
                                    - OnInitialization
                                    type: string
                                  value:
                                    description: |-
                                      value is the taint value corresponding to the taint key.
                                      It must be a valid label value of maximum size 63 characters.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?$
                                    type: string
                                required:
                                - effect
                                - key
                                - propagation
                                type: object
                              maxItems: 64
                              minItems: 1
                              type: array
                              x-kubernetes-list-map-keys:
                              - key
                              - effect
                              x-kubernetes-list-type: map
                            variables:
                              description: variables can be used to customize the
                                MachineDeployment through patches.
                              minProperties: 1
                              properties:
                                overrides:
                                  description: overrides can be used to override Cluster
                                    level variables.
                                  items:
                                    description: |-
                                      ClusterVariable can be used to customize the Cluster through patches. Each ClusterVariable is associated with a
                                      Variable definition in the ClusterClass `status` variables.
                                    properties:
                                      name:
                                        description: name of the variable.
                                        maxLength: 256
                                        minLength: 1
                                        type: string
                                      value:
                                        description: |-
                                          value of the variable.
                                          Note: the value will be validated against the schema of the corresponding ClusterClassVariable
                                          from the ClusterClass.
                                          Note: We have to use apiextensionsv1.JSON instead of a custom JSON type, because controller-tools has a
                                          hard-coded schema for apiextensionsv1.JSON which cannot be produced by another type via controller-tools,
                                          i.e. it is not possible to have no type field.
                                          Ref: https://github.com/kubernetes-sigs/controller-tools/blob/d0e03a142d0ecdd5491593e941ee1d6b5d91dba6/pkg/crd/known_types.go#L106-L111
                                        x-kubernetes-preserve-unknown-fields: true
                                    required:
                                    - name
                                    - value
                                    type: object
                                  maxItems: 1000
                                  minItems: 1
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                              type: object
                          required:
                          - class
                          - name
                          type: object
                        maxItems: 2000
                        minItems: 1
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      machinePools:
                        description: machinePools is a list of machine pools in the
                          cluster.
                        items:
                          description: |-
                            MachinePoolTopology specifies the different parameters for a pool of worker nodes in the topology.
                            This pool of nodes is managed by a MachinePool object whose lifecycle is managed by the Cluster controller.
                          properties:
                            class:
                              description: |-
                                class is the name of the MachinePoolClass used to create the pool of worker nodes.
                                This should match one of the deployment classes defined in the ClusterClass object
                                mentioned in the `Cluster.Spec.Class` field.
                              maxLength: 256
                              minLength: 1
                              type: string
                            deletion:
                              description: deletion contains configuration options
                                for Machine deletion.
                              minProperties: 1
                              properties:
                                nodeDeletionTimeoutSeconds:
                                  description: |-
                                    nodeDeletionTimeoutSeconds defines how long the controller will attempt to delete the Node that the MachinePool
                                    hosts after the MachinePool is marked for deletion. A duration of 0 will retry deletion indefinitely.
                                    Defaults to 10 seconds.
                                  format: int32
                                  minimum: 0
                                  type: integer
                                nodeDrainTimeoutSeconds:
                                  description: |-
                                    nodeDrainTimeoutSeconds is the total amount of time that the controller will spend on draining a node.
                                    The default value is 0, meaning that the node can be drained without any time limitations.
                                    NOTE: nodeDrainTimeoutSeconds is different from `kubectl drain --timeout`
                                  format: int32
                                  minimum: 0
                                  type: integer
                                nodeVolumeDetachTimeoutSeconds:
                                  description: |-
                                    nodeVolumeDetachTimeoutSeconds is the total amount of time that the controller will spend on waiting for all volumes
                                    to be detached. The default value is 0, meaning that the volumes can be detached without any time limitations.
                                  format: int32
                                  minimum: 0
                                  type: integer
                              type: object
                            failureDomains:
                              description: |-
                                failureDomains is the list of failure domains the machine pool will be created in.
                                Must match a key in the FailureDomains map stored on the cluster object.
                              items:
                                maxLength: 256
                                minLength: 1
                                type: string
                              maxItems: 100
                              minItems: 1
                              type: array
                              x-kubernetes-list-type: atomic
                            metadata:
                              description: |-
                                metadata is the metadata applied to the MachinePool.
                                At runtime this metadata is merged with the corresponding metadata from the ClusterClass.
                              minProperties: 1
                              properties:
                                annotations:
                                  additionalProperties:
                                    type: string
                                  description: |-
                                    annotations is an unstructured key value map stored with a resource that may be
                                    set by external tools to store and retrieve arbitrary metadata. They are not
                                    queryable and should be preserved when modifying objects.
                                    More info: http://kubernetes.io/docs/user-guide/annotations
                                  type: object
                                labels:
                                  additionalProperties:
                                    type: string
                                  description: |-
                                    labels is a map of string keys and values that can be used to organize and categorize
                                    (scope and select) objects. May match selectors of replication controllers
                                    and services.
                                    More info: http://kubernetes.io/docs/user-guide/labels
                                  type: object
                              type: object
                            minReadySeconds:
                              description: |-
                                minReadySeconds is the minimum number of seconds for which a newly created machine pool should
                                be ready.
                                Defaults to 0 (machine will be considered available as soon as it
                                is ready)
                              format: int32
                              minimum: 0
                              type: integer
                            name:
                              description: |-
                                name is the unique identifier for this MachinePoolTopology.
                                The value is used with other unique identifiers to create a MachinePool's Name
                                (e.g. cluster's name, etc). In case the name is greater than the allowed maximum length,
                                the values are hashed together.
                              maxLength: 63
                              minLength: 1
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                            replicas:
                              description: |-
                                replicas is the number of nodes belonging to this pool.
                                If the value is nil, the MachinePool is created without the number of Replicas (defaulting to 1)
                                and it's assumed that an external entity (like cluster autoscaler) is responsible for the management
                                of this value.
                              format: int32
                              type: integer
                            taints:
                              description: |-
                                taints are the node taints that Cluster API will manage.
                                This list is not necessarily complete: other Kubernetes components may add or remove other taints from nodes,
                                e.g. the node controller might add the node.kubernetes.io/not-ready taint.
                                Only those taints defined in this list will be added or removed by core Cluster API controllers.

                                There can be at most 64 taints.
                                A pod would have to tolerate all existing taints to run on the corresponding node.

                                NOTE: This list is implemented as a "map" type, meaning that individual elements can be managed by different owners.
                              items:
                                description: MachineTaint defines a taint equivalent
                                  to corev1.Taint, but additionally having a propagation
                                  field.
                                properties:
                                  effect:
                                    description: effect is the effect for the taint.
                                      Valid values are NoSchedule, PreferNoSchedule
                                      and NoExecute.
                                    enum:
                                    - NoSchedule
                                    - PreferNoSchedule
                                    - NoExecute
                                    type: string
                                  key:
                                    description: |-
                                      key is the taint key to be applied to a node.
                                      Must be a valid qualified name of maximum size 63 characters
                                      with an optional subdomain prefix of maximum size 253 characters,
                                      separated by a `/`.
                                    maxLength: 317
                                    minLength: 1
                                    pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\/)?([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]$
                                    type: string
                                  propagation:
                                    description: |-
                                      propagation defines how this taint should be propagated to nodes.
                                      Valid values are 'Always' and 'OnInitialization'.
                                      Always: The taint will be continuously reconciled. If it is not set for a node, it will be added during reconciliation.
                                      OnInitialization: The taint will be added during node initialization. If it gets removed from the node later on it will not get added again.
                                    enum:
                                    - Always
                                    - OnInitialization
                                    type: string
                                  value:
                                    description: |-
                                      value is the taint value corresponding to the taint key.
                                      It must be a valid label value of maximum size 63 characters.
                                    maxLength: 63
                                    minLength: 1
                                    pattern: ^(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?$
                                    type: string
                                required:
                                - effect
                                - key
                                - propagation
                                type: object
                              maxItems: 64
                              minItems: 1
                              type: array
                              x-kubernetes-list-map-keys:
                              - key
                              - effect
                              x-kubernetes-list-type: map
                            variables:
                              description: variables can be used to customize the
                                MachinePool through patches.
                              minProperties: 1
                              properties:
                                overrides:
                                  description: overrides can be used to override Cluster
                                    level variables.
                                  items:
                                    description: |-
                                      ClusterVariable can be used to customize the Cluster through patches. Each ClusterVariable is associated with a
                                      Variable definition in the ClusterClass `status` variables.
                                    properties:
                                      name:
                                        description: name of the variable.
                                        maxLength: 256
                                        minLength: 1
                                        type: string
                                      value:
                                        description: |-
                                          value of the variable.
                                          Note: the value will be validated against the schema of the corresponding ClusterClassVariable
                                          from the ClusterClass.
                                          Note: We have to use apiextensionsv1.JSON instead of a custom JSON type, because controller-tools has a
                                          hard-coded schema for apiextensionsv1.JSON which cannot be produced by another type via controller-tools,
                                          i.e. it is not possible to have no type field.
                                          Ref: https://github.com/kubernetes-sigs/controller-tools/blob/d0e03a142d0ecdd5491593e941ee1d6b5d91dba6/pkg/crd/known_types.go#L106-L111
                                        x-kubernetes-preserve-unknown-fields: true
                                    required:
                                    - name
                                    - value
                                    type: object
                                  maxItems: 1000
                                  minItems: 1
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                              type: object
                          required:
                          - class
                          - name
                          type: object
                        maxItems: 2000
                        minItems: 1
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                    type: object
                required:
                - classRef
                - version
                type: object
            required:
            - size
            - topology
            type: object
            x-kubernetes-validations:
            - message: maxSize must be at least size
              rule: '!has(self.maxSize) || self.maxSize >= self.size'
          status:
            description: ClusterPoolStatus is what the controller last saw.
            properties:
              available:
                description: available counts the Clusters that a claim could have
                  now.
                format: int32
                type: integer
              claimed:
                description: claimed counts the Clusters that claims hold.
                format: int32
                type: integer
              conditions:
                description: conditions are Ready, Healthy and Paused.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              failures:
                description: failures counts the attempts to make a Cluster that have
                  failed in a row.
                format: int32
                type: integer
              observedGeneration:
                description: observedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              retryAt:
                description: retryAt is the earliest time at which the pool tries
                  again after a failure.
                format: date-time
                type: string
              total:
                description: 'total counts all Clusters that maxSize limits: unclaimed,
                  claimed and being deleted.'
                format: int32
                type: integer
              waitingClaims:
                description: waitingClaims counts the claims that are waiting for
                  a Cluster.
                format: int32
                type: integer
            type: object
        required:
        - metadata
        - spec
        type: object
        x-kubernetes-validations:
        - message: the name starts those of Clusters, so it has at most 40 characters
            and no dot
          rule: self.metadata.name.matches('^[a-z0-9][-a-z0-9]{0,39}$')
    served: true
    storage: true
    subresources:
      status: {}
