package target

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/streamadvisor/streamadvisor/internal/job"
)

// Autoscaled reports whether Apache's autoscaler sets the job's size. It can be switched on in the Flink
// operator's own defaults, which only the ConfigMap that it keeps gives away.
func (t *Target) Autoscaled(ctx context.Context, reader client.Reader) (bool, error) {
	option := func(key string) string { return t.effective[key].value }
	if job.AutoscalerScales(option) {
		return true, nil
	}
	state := &corev1.ConfigMap{}
	if err := reader.Get(ctx, client.ObjectKey{Namespace: t.Object.GetNamespace(), Name: "autoscaler-" + t.Object.GetName()}, state); err != nil {
		return false, client.IgnoreNotFound(err)
	}
	// When it only advises, the overrides that it stored earlier are still laid over ours.
	advisesOnly := job.AutoscalerOption(option, "scaling.enabled") == "false"
	return state.Data["parallelismOverrides"] != "" || len(state.Data) > 0 && !advisesOnly, nil
}
