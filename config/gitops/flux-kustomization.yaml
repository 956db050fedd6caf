# For mode: Auto with allowRedeploy. Merge this into the Kustomization that deploys the Flink jobs.
# It needs Flux 2.9 or later. Not for mode: GitOps: Flux would ignore the commits too.
#
# Add name and namespace to a target to keep it to one job. With granularity: Job, the path is
# /spec/job/parallelism.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: flink-jobs
spec:
  ignore:
  - target: {group: flink.apache.org, kind: FlinkDeployment}
    paths:
    - /spec/flinkConfiguration/pipeline.jobvertex-parallelism-overrides
    - /spec/flinkConfiguration/pipeline/jobvertex-parallelism-overrides
  - target: {group: flink.apache.org, kind: FlinkSessionJob}
    paths:
    - /spec/flinkConfiguration/pipeline.jobvertex-parallelism-overrides
    - /spec/flinkConfiguration/pipeline/jobvertex-parallelism-overrides
