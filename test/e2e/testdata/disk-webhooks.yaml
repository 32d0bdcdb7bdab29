# The validating webhook is left out.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: mutating-webhook-configuration
webhooks:
- name: default.diskmachinetemplate.infrastructure.cluster.x-k8s.io
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig:
    service: {name: webhook-service, namespace: system, path: /mutate-infrastructure-cluster-x-k8s-io-v1beta1-diskmachinetemplate}
  rules:
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    apiVersions: [v1beta1]
    operations: [CREATE, UPDATE]
    resources: [diskmachinetemplates]
