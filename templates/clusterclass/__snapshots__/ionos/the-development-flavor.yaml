# Written by `classcheck test --update`.
apiVersion: classcheck.dev/v1alpha1
kind: Snapshot
objects:
  machineDeployment/md-0/bootstrap:
    apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
    kind: KubeadmConfigTemplate
    metadata:
      annotations:
        cluster.x-k8s.io/cloned-from-groupkind: KubeadmConfigTemplate.bootstrap.cluster.x-k8s.io
        cluster.x-k8s.io/cloned-from-name: ionos-worker
      labels:
        cluster.x-k8s.io/cluster-name: demo
        topology.cluster.x-k8s.io/deployment-name: md-0
        topology.cluster.x-k8s.io/owned: ""
      name: demo-md-0-c8znq
      namespace: default
    spec:
      template:
        spec:
          files:
          - content: |
              #!/bin/sh
              # Tells the kubelet which server it runs on, so that no cloud controller is needed.
              set -eu
              swapoff --all
              server=$(tr '[:upper:]' '[:lower:]' < /sys/class/dmi/id/product_uuid)
              echo "KUBELET_EXTRA_ARGS=--provider-id=ionos://$server" > /etc/default/kubelet
            path: /usr/local/sbin/prepare-node
            permissions: "0700"
          preKubeadmCommands:
          - /usr/local/sbin/prepare-node
          users:
          - name: capi
            sshAuthorizedKeys:
            - ssh-ed25519 AAAAexample you@example.com
            sudo: ALL=(ALL) NOPASSWD:ALL
  machineDeployment/md-0/infrastructure:
    apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
    kind: IonosCloudMachineTemplate
    metadata:
      annotations:
        cluster.x-k8s.io/cloned-from-groupkind: IonosCloudMachineTemplate.infrastructure.cluster.x-k8s.io
        cluster.x-k8s.io/cloned-from-name: ionos-worker
      labels:
        cluster.x-k8s.io/cluster-name: demo
        topology.cluster.x-k8s.io/deployment-name: md-0
        topology.cluster.x-k8s.io/owned: ""
      name: demo-md-0-xlnx9
      namespace: default
    spec:
      template:
        spec:
          availabilityZone: AUTO
          datacenterID: 6d1f0c52-93b7-4a1e-8c44-5e0a7b2f9d31
          disk:
            availabilityZone: AUTO
            diskType: SSD Standard
            image:
              id: 0b7e6a14-2c59-4f83-b1d6-94c3e8a50f27
            sizeGB: 50
          memoryMB: 4096
          numCores: 2
          type: VCPU
