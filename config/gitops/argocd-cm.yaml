# The health of a StreamJobAdvisor in Argo CD. Merge this into the argocd-cm ConfigMap:
#   kubectl -n argocd patch configmap argocd-cm --type merge --patch-file argocd-cm.yaml
# A job that is behind or failing leaves its advisor Healthy, so that it never holds up a sync.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.streamadvisor.io_StreamJobAdvisor: |
    local status = obj.status or {}
    if status.observedGeneration == obj.metadata.generation then
      local conditions = status.conditions or {}
      for i = 1, #conditions do
        local condition = conditions[i]
        if condition.type == "Ready" and condition.status == "True" then
          return {status = "Healthy", message = status.summary or condition.message}
        elseif condition.type == "Stalled" and condition.status == "True" then
          return {status = "Degraded", message = condition.message}
        end
      end
    end
    return {status = "Progressing", message = "Waiting for streamadvisor to read this spec"}
