# The health of a StreamJobAdvisor in Flux. Merge this into the Kustomization that deploys the advisors.
# It is optional: without it, Flux's built-in check gives the same answers.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: flink-jobs
spec:
  wait: true
  healthCheckExprs:
  - apiVersion: streamadvisor.io/v1alpha1
    kind: StreamJobAdvisor
    inProgress: status.observedGeneration != metadata.generation || !has(status.conditions)
    failed: status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True')
    current: status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
