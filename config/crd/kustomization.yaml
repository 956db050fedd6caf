apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- bases/streamadvisor.io_streamjobadvisors.yaml
- bases/streamadvisor.io_streamjobadvisorstates.yaml
