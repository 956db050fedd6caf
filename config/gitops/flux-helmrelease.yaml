# For mode: Auto with allowRedeploy. Merge this into a HelmRelease that has drift detection enabled.
# It does not cover upgrades: keep the field out of the chart's output.
#
# Add name and namespace to a target to keep it to one job. With granularity: Job, the path is
# /spec/job/parallelism.
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: flink-jobs
spec:
  driftDetection:
    ignore:
    - target: {group: flink.apache.org, kind: FlinkDeployment}
      paths:
      - /spec/flinkConfiguration/pipeline.jobvertex-parallelism-overrides
      - /spec/flinkConfiguration/pipeline/jobvertex-parallelism-overrides
    - target: {group: flink.apache.org, kind: FlinkSessionJob}
      paths:
      - /spec/flinkConfiguration/pipeline.jobvertex-parallelism-overrides
      - /spec/flinkConfiguration/pipeline/jobvertex-parallelism-overrides
