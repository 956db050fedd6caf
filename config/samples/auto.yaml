# The target needs the annotation streamadvisor.io/allow-scaling: "true".
apiVersion: streamadvisor.io/v1alpha1
kind: StreamJobAdvisor
metadata:
  name: payments
spec:
  targetRef: {kind: FlinkDeployment, name: payments}
  mode: Auto
  goal: {maxLag: 2m}
  limits:
    parallelism: {min: 2, max: 48}
    slots: 64
  scaling:
    freezes:
    - {schedule: "0 8 * * 1-5", duration: 10h, timeZone: Europe/Paris, direction: Down}
