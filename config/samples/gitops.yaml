apiVersion: streamadvisor.io/v1alpha1
kind: StreamJobAdvisor
metadata:
  name: refunds
spec:
  targetRef: {kind: FlinkSessionJob, name: refunds}
  mode: GitOps
  scaling: {observeFor: 48h}
  git:
    url: https://git.example.com/team/ops.git
    path: apps/refunds/flink.yaml
    pushBranch: tune-refunds
    secretRef: {name: git-auth}
