# For mode: Auto with allowRedeploy. Merge this into the Application that deploys the Flink jobs.
# Not for mode: GitOps: Argo CD would ignore the commits too.
#
# Add name and namespace to a rule to keep it to one job. With granularity: Job, the pointer is
# /spec/job/parallelism.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: flink-jobs
spec:
  ignoreDifferences:
  - group: flink.apache.org
    kind: FlinkDeployment
    jsonPointers:
    - /spec/flinkConfiguration/pipeline.jobvertex-parallelism-overrides
    - /spec/flinkConfiguration/pipeline/jobvertex-parallelism-overrides
  - group: flink.apache.org
    kind: FlinkSessionJob
    jsonPointers:
    - /spec/flinkConfiguration/pipeline.jobvertex-parallelism-overrides
    - /spec/flinkConfiguration/pipeline/jobvertex-parallelism-overrides
  syncPolicy:
    syncOptions:
    # Without it the difference is only hidden, and the next sync reverts it.
    - RespectIgnoreDifferences=true
