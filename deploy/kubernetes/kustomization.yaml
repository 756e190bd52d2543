# Stateless replicas on a Postgres that you bring. They need a Secret named turnwise; docs/runbook.md makes one.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [server.yaml, scaling.yaml, retrain.yaml]
labels:
  - pairs: { app.kubernetes.io/name: turnwise }
    includeSelectors: true
images:
  - name: turnwise
    newTag: 0.1.0
