# A broker, a server, and workers that KEDA scales from none. See docs/operations/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: panga
resources:
  - namespace.yaml
  - broker.yaml
  - server.yaml
  - worker.yaml
  - scaling.yaml
images:
  # Where you pushed the image of deploy/Dockerfile.
  - name: panga
    newName: registry.example.org/panga
    newTag: 0.1.0
