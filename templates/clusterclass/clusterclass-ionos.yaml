# A ClusterClass for IONOS Cloud: a kubeadm control plane behind a floating IP,
# and one class of workers. README.md beside this file describes the variables.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: "${CLUSTER_CLASS_NAME:=ionos}"
  namespace: "${NAMESPACE:=default}"
spec:
  infrastructure:
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
      kind: IonosCloudClusterTemplate
      name: "${CLUSTER_CLASS_NAME:=ionos}"
  controlPlane:
    templateRef:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: KubeadmControlPlaneTemplate
      name: "${CLUSTER_CLASS_NAME:=ionos}-control-plane"
    machineInfrastructure:
      templateRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
        kind: IonosCloudMachineTemplate
        name: "${CLUSTER_CLASS_NAME:=ionos}-control-plane"
    healthCheck:
      checks:
        nodeStartupTimeoutSeconds: 1200
        unhealthyNodeConditions:
        - {type: Ready, status: Unknown, timeoutSeconds: 600}
  workers:
    machineDeployments:
    - class: worker
      bootstrap:
        templateRef:
          apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
          kind: KubeadmConfigTemplate
          name: "${CLUSTER_CLASS_NAME:=ionos}-worker"
      infrastructure:
        templateRef:
          apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
          kind: IonosCloudMachineTemplate
          name: "${CLUSTER_CLASS_NAME:=ionos}-worker"
      # Only Unknown: a node is Ready=False until a CNI is installed, and must not be replaced for that.
      healthCheck:
        checks:
          nodeStartupTimeoutSeconds: 1200
          unhealthyNodeConditions:
          - {type: Ready, status: Unknown, timeoutSeconds: 300}

  variables:
  - name: datacenterID
    required: true
    schema:
      openAPIV3Schema:
        description: The virtual data centre that holds all machines.
        type: string
        format: uuid
  - name: location
    required: true
    schema:
      openAPIV3Schema:
        description: The location of the data centre and of the floating IP.
        type: string
        pattern: ^[a-z]{2}/[a-z]{3}(/[0-9]+)?$
        example: de/txl
        x-kubernetes-validations:
        - rule: self == oldSelf
          message: the location cannot be changed
  - name: credentialsSecretName
    required: false
    schema:
      openAPIV3Schema:
        description: The Secret with the IONOS Cloud token. The Cluster's name plus "-credentials" if unset.
        type: string
        minLength: 1
        maxLength: 253
  - name: controlPlaneIP
    required: true
    schema:
      openAPIV3Schema:
        description: A reserved IP address, which floats between the control plane machines.
        type: string
        format: ipv4
  - name: controlPlaneHost
    required: false
    schema:
      openAPIV3Schema:
        description: A DNS name that resolves to controlPlaneIP. Clients use the address itself if unset.
        type: string
        format: hostname
  - name: controlPlanePort
    required: false
    schema:
      openAPIV3Schema:
        description: The port of the API server.
        type: integer
        minimum: 1
        maximum: 65535
        default: 6443
  - name: sshKeys
    required: false
    schema:
      openAPIV3Schema:
        description: Public keys that may log in to every machine as the user "capi". No such user is made if there are none.
        type: array
        maxItems: 100
        items:
          type: string
          minLength: 1
          maxLength: 2048
  - name: imageID
    required: true
    schema:
      openAPIV3Schema:
        description: The image of all machines, with kubeadm and containerd for the Cluster's version.
        type: string
        minLength: 1
  - name: controlPlaneImageID
    required: false
    schema:
      openAPIV3Schema:
        description: The image of the control plane machines, in place of imageID.
        type: string
        minLength: 1
  - name: workerImageID
    required: false
    schema:
      openAPIV3Schema:
        description: The image of the workers, in place of imageID. A MachineDeployment may override it.
        type: string
        minLength: 1
  - name: controlPlaneServerType
    required: false
    schema:
      openAPIV3Schema:
        description: Dedicated cores (ENTERPRISE) or shared ones (VCPU) for the control plane machines.
        type: string
        enum: [ENTERPRISE, VCPU]
        default: ENTERPRISE
  - name: controlPlaneNumCores
    required: false
    schema:
      openAPIV3Schema:
        description: The cores of each control plane machine. kubeadm needs two.
        type: integer
        minimum: 2
        maximum: 256
        default: 2
  - name: controlPlaneMemoryMB
    required: false
    schema:
      openAPIV3Schema:
        description: The memory of each control plane machine.
        type: integer
        maximum: 1048576
        default: 4096
        x-kubernetes-validations:
        - rule: self >= 2048 && self % 1024 == 0
          message: IONOS Cloud takes memoryMB in steps of 1024, from 2048
  - name: workerServerType
    required: false
    schema:
      openAPIV3Schema:
        description: Dedicated cores (ENTERPRISE) or shared ones (VCPU) for the workers.
        type: string
        enum: [ENTERPRISE, VCPU]
        default: ENTERPRISE
  - name: workerNumCores
    required: false
    schema:
      openAPIV3Schema:
        description: The cores of each worker.
        type: integer
        minimum: 1
        maximum: 256
        default: 4
  - name: workerMemoryMB
    required: false
    schema:
      openAPIV3Schema:
        description: The memory of each worker.
        type: integer
        maximum: 1048576
        default: 8192
        x-kubernetes-validations:
        - rule: self >= 2048 && self % 1024 == 0
          message: IONOS Cloud takes memoryMB in steps of 1024, from 2048

  patches:
  - name: datacenter
    description: Puts every machine in the data centre.
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
        kind: IonosCloudMachineTemplate
        matchResources:
          controlPlane: true
          machineDeploymentClass: {names: [worker]}
      jsonPatches:
      - op: replace
        path: /spec/template/spec/datacenterID
        valueFrom: {variable: datacenterID}

  - name: location
    description: Tells the provider where the floating IP is reserved.
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
        kind: IonosCloudClusterTemplate
        matchResources: {infrastructureCluster: true}
      jsonPatches:
      - op: add
        path: /spec/template/spec/location
        valueFrom: {variable: location}

  - name: credentials
    description: Names the Secret with the token.
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
        kind: IonosCloudClusterTemplate
        matchResources: {infrastructureCluster: true}
      jsonPatches:
      - op: replace
        path: /spec/template/spec/credentialsRef/name
        valueFrom:
          template: '{{ .credentialsSecretName | default (printf "%s-credentials" .builtin.cluster.name) | quote }}'

  - name: endpoint
    description: Sets the address of the API server, and makes it listen on that port.
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
        kind: IonosCloudClusterTemplate
        matchResources: {infrastructureCluster: true}
      jsonPatches:
      - op: add
        path: /spec/template/spec/controlPlaneEndpoint
        valueFrom:
          template: |
            host: {{ .controlPlaneHost | default .controlPlaneIP | quote }}
            port: {{ .controlPlanePort }}
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources: {controlPlane: true}
      jsonPatches:
      - op: replace
        path: /spec/template/spec/kubeadmConfigSpec/initConfiguration/localAPIEndpoint/bindPort
        valueFrom: {variable: controlPlanePort}
      - op: replace
        path: /spec/template/spec/kubeadmConfigSpec/joinConfiguration/controlPlane/localAPIEndpoint/bindPort
        valueFrom: {variable: controlPlanePort}

  - name: floatingIP
    description: Runs kube-vip, which holds the floating IP on the leading control plane machine.
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources: {controlPlane: true}
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/files/-
        valueFrom:
          template: |
            path: /etc/kubernetes/manifests/kube-vip.yaml
            permissions: "0600"
            content: |
              apiVersion: v1
              kind: Pod
              metadata: {name: kube-vip, namespace: kube-system}
              spec:
                hostNetwork: true
                hostAliases:
                - {ip: 127.0.0.1, hostnames: [kubernetes]}
                containers:
                - name: kube-vip
                  image: ghcr.io/kube-vip/kube-vip:v0.8.10
                  args: [manager]
                  env:
                  - {name: address, value: {{ quote .controlPlaneIP }}}
                  - {name: port, value: {{ quote .controlPlanePort }}}
                  - {name: cp_enable, value: "true"}
                  - {name: vip_arp, value: "true"}
                  - {name: vip_leaderelection, value: "true"}
                  securityContext:
                    capabilities: {add: [NET_ADMIN, NET_RAW]}
                  volumeMounts:
                  - {name: kubeconfig, mountPath: /etc/kubernetes/admin.conf, readOnly: true}
                volumes:
                - name: kubeconfig
                  hostPath: {path: /etc/kubernetes/admin.conf, type: File}

  - name: sshKeys
    description: Adds a user that may log in with the keys.
    enabledIf: '{{ if .sshKeys }}true{{ end }}'
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources: {controlPlane: true}
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/users
        valueFrom:
          template: |
            - name: capi
              sudo: ALL=(ALL) NOPASSWD:ALL
              sshAuthorizedKeys: {{ toJson .sshKeys }}
    - selector:
        apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
        kind: KubeadmConfigTemplate
        matchResources:
          machineDeploymentClass: {names: [worker]}
      jsonPatches:
      - op: add
        path: /spec/template/spec/users
        valueFrom:
          template: |
            - name: capi
              sudo: ALL=(ALL) NOPASSWD:ALL
              sshAuthorizedKeys: {{ toJson .sshKeys }}

  - name: controlPlaneSize
    description: Sets the server type, the cores and the memory of the control plane machines.
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
        kind: IonosCloudMachineTemplate
        matchResources: {controlPlane: true}
      jsonPatches:
      - op: add
        path: /spec/template/spec/type
        valueFrom: {variable: controlPlaneServerType}
      - op: add
        path: /spec/template/spec/numCores
        valueFrom: {variable: controlPlaneNumCores}
      - op: add
        path: /spec/template/spec/memoryMB
        valueFrom: {variable: controlPlaneMemoryMB}

  - name: workerSize
    description: Sets the server type, the cores and the memory of the workers.
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
        kind: IonosCloudMachineTemplate
        matchResources:
          machineDeploymentClass: {names: [worker]}
      jsonPatches:
      - op: add
        path: /spec/template/spec/type
        valueFrom: {variable: workerServerType}
      - op: add
        path: /spec/template/spec/numCores
        valueFrom: {variable: workerNumCores}
      - op: add
        path: /spec/template/spec/memoryMB
        valueFrom: {variable: workerMemoryMB}

  # Of these three, a later patch wins over an earlier one.
  - name: image
    description: Sets the image of every machine.
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
        kind: IonosCloudMachineTemplate
        matchResources:
          controlPlane: true
          machineDeploymentClass: {names: [worker]}
      jsonPatches:
      - op: replace
        path: /spec/template/spec/disk/image/id
        valueFrom: {variable: imageID}

  - name: controlPlaneImage
    description: Gives the control plane machines an image of their own.
    enabledIf: '{{ if .controlPlaneImageID }}true{{ end }}'
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
        kind: IonosCloudMachineTemplate
        matchResources: {controlPlane: true}
      jsonPatches:
      - op: replace
        path: /spec/template/spec/disk/image/id
        valueFrom: {variable: controlPlaneImageID}

  - name: workerImage
    description: Gives the workers, or one MachineDeployment, an image of their own.
    enabledIf: '{{ if .workerImageID }}true{{ end }}'
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
        kind: IonosCloudMachineTemplate
        matchResources:
          machineDeploymentClass: {names: [worker]}
      jsonPatches:
      - op: replace
        path: /spec/template/spec/disk/image/id
        valueFrom: {variable: workerImageID}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: IonosCloudClusterTemplate
metadata:
  name: "${CLUSTER_CLASS_NAME:=ionos}"
  namespace: "${NAMESPACE:=default}"
spec:
  template:
    spec:
      credentialsRef:
        name: set-by-a-patch
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata:
  name: "${CLUSTER_CLASS_NAME:=ionos}-control-plane"
  namespace: "${NAMESPACE:=default}"
spec:
  template:
    spec:
      kubeadmConfigSpec:
        initConfiguration:
          localAPIEndpoint:
            bindPort: 6443
        joinConfiguration:
          controlPlane:
            localAPIEndpoint:
              bindPort: 6443
        files:
        - path: /usr/local/sbin/prepare-node
          permissions: "0700"
          content: |
            #!/bin/sh
            # Tells the kubelet which server it runs on, so that no cloud controller is needed,
            # and which address is the server's own, so that it never takes the floating one.
            set -eu
            swapoff --all
            server=$(tr '[:upper:]' '[:lower:]' < /sys/class/dmi/id/product_uuid)
            address=$(ip -4 -oneline address show scope global dynamic | awk '{ sub("/.*", "", $4); print $4; exit }')
            echo "KUBELET_EXTRA_ARGS=--provider-id=ionos://$server --node-ip=$address" > /etc/default/kubelet
        - path: /usr/local/sbin/kube-vip-kubeconfig
          permissions: "0700"
          content: |
            #!/bin/sh
            # Points kube-vip at another kubeconfig, on the first machine only. There,
            # admin.conf has no rights until kubeadm has finished, which needs the floating IP.
            set -eu
            [ -f /run/kubeadm/kubeadm.yaml ] || exit 0
            sed -i "s|{path: /etc/kubernetes/[a-z-]*.conf,|{path: /etc/kubernetes/$1,|" /etc/kubernetes/manifests/kube-vip.yaml
        preKubeadmCommands:
        - /usr/local/sbin/prepare-node
        - /usr/local/sbin/kube-vip-kubeconfig super-admin.conf
        postKubeadmCommands:
        - /usr/local/sbin/kube-vip-kubeconfig admin.conf
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: IonosCloudMachineTemplate
metadata:
  name: "${CLUSTER_CLASS_NAME:=ionos}-control-plane"
  namespace: "${NAMESPACE:=default}"
spec:
  template:
    spec:
      datacenterID: 00000000-0000-0000-0000-000000000000 # set by a patch
      disk:
        diskType: SSD Premium # etcd needs fast writes
        sizeGB: 50
        image:
          id: set-by-a-patch
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: "${CLUSTER_CLASS_NAME:=ionos}-worker"
  namespace: "${NAMESPACE:=default}"
spec:
  template:
    spec:
      files:
      - path: /usr/local/sbin/prepare-node
        permissions: "0700"
        content: |
          #!/bin/sh
          # Tells the kubelet which server it runs on, so that no cloud controller is needed.
          set -eu
          swapoff --all
          server=$(tr '[:upper:]' '[:lower:]' < /sys/class/dmi/id/product_uuid)
          echo "KUBELET_EXTRA_ARGS=--provider-id=ionos://$server" > /etc/default/kubelet
      preKubeadmCommands:
      - /usr/local/sbin/prepare-node
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: IonosCloudMachineTemplate
metadata:
  name: "${CLUSTER_CLASS_NAME:=ionos}-worker"
  namespace: "${NAMESPACE:=default}"
spec:
  template:
    spec:
      datacenterID: 00000000-0000-0000-0000-000000000000 # set by a patch
      disk:
        diskType: SSD Standard
        sizeGB: 50
        image:
          id: set-by-a-patch
