apiVersion: streamadvisor.io/v1alpha1
kind: StreamJobAdvisor
metadata:
  name: orders
spec:
  targetRef: {kind: FlinkDeployment, name: orders}
