package controllers

import (
	"time"

	"github.com/streamadvisor/streamadvisor/api/v1alpha1"
	"github.com/streamadvisor/streamadvisor/internal/advisor"
	"github.com/streamadvisor/streamadvisor/internal/target"
)

const defaultInterval = 15 * time.Second

// policyOf fills in what the spec leaves out. The target may be nil.
func policyOf(spec *v1alpha1.Spec, manifest *target.Target) advisor.Policy {
	policy := advisor.DefaultPolicy()
	policy.Window = duration(spec.Observation.Window, policy.Window)
	policy.MaxLag = duration(spec.Goal.MaxLag, policy.MaxLag)
	if percent := spec.Goal.HeadroomPercent; percent != nil {
		policy.Headroom = float64(*percent) / 100
	}
	policy.SizeForPeak = spec.Goal.SizeFor != v1alpha1.SizeForCurrent
	policy.MinRecordsPerSecond = float64(orZero(spec.Goal.PeakRecordsPerSecond))
	policy.MinParallelism, policy.MaxParallelism = orZero(spec.Limits.Parallelism.Min), orZero(spec.Limits.Parallelism.Max)
	policy.MaxSlots = orZero(spec.Limits.Slots)
	policy.ObserveFor = duration(spec.Scaling.ObserveFor, policy.ObserveFor)
	policy.AllowStateLoss = spec.Scaling.AllowStateLoss
	if manifest != nil {
		policy.Deployment = manifest.Facts()
	}
	return policy
}

// duration relies on the CRD, which admits only what parses.
func duration(written v1alpha1.Duration, unset time.Duration) time.Duration {
	if parsed, err := time.ParseDuration(string(written)); err == nil {
		return parsed
	}
	return unset
}

func orZero[N int32 | int64](number *N) int {
	if number == nil {
		return 0
	}
	return int(*number)
}
