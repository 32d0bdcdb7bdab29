apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: classcheck-pool
resources:
- crd/pool.classcheck.dev_clusterclaims.yaml
- crd/pool.classcheck.dev_clusterpools.yaml
- role.yaml
- access.yaml
- deployment.yaml
images:
# No image is published. Build the Dockerfile, and put your registry's name here.
- {name: classcheck-pool, newName: classcheck-pool, newTag: dev}
