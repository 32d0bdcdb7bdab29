apiVersion: v1
kind: Namespace
metadata:
  name: classcheck-pool
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: classcheck-pool
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: classcheck-pool}
  template:
    metadata:
      labels: {app.kubernetes.io/name: classcheck-pool}
    spec:
      serviceAccountName: classcheck-pool
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels: {app.kubernetes.io/name: classcheck-pool}
      containers:
      - name: controller
        image: classcheck-pool
        args: [--leader-election-namespace=$(NAMESPACE)]
        env:
        - name: NAMESPACE
          valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
        ports:
        - {name: metrics, containerPort: 8080}
        - {name: health, containerPort: 8081}
        livenessProbe:
          httpGet: {path: /healthz, port: health}
        readinessProbe:
          httpGet: {path: /readyz, port: health}
        resources:
          requests: {cpu: 20m, memory: 64Mi}
          limits: {memory: 256Mi}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: classcheck-pool-metrics
  labels: {app.kubernetes.io/name: classcheck-pool}
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: classcheck-pool}
  ports:
  - {name: metrics, port: 8080, targetPort: metrics}
