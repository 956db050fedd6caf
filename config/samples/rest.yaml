# A job on any Flink cluster, sized for a known peak.
apiVersion: streamadvisor.io/v1alpha1
kind: StreamJobAdvisor
metadata:
  name: clicks
spec:
  rest:
    url: https://flink-rest:8081
    job: clicks
    secretRef: {name: flink-auth}
  goal: {peakRecordsPerSecond: 50000, headroomPercent: 30}
