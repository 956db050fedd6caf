// Package rescale reports what keeps a change of parallelism from being safe, or from taking effect.
package rescale

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/streamadvisor/streamadvisor/internal/finding"
	"github.com/streamadvisor/streamadvisor/internal/job"
	"github.com/streamadvisor/streamadvisor/internal/phrase"
)

const (
	upgradeModeFix = `spec:
  job:
    upgradeMode: savepoint
  flinkConfiguration:
    state.savepoints.dir: <a durable directory>
    state.checkpoints.dir: <a durable directory>
    execution.checkpointing.interval: 1min`
	checkpointsFix = `spec:
  flinkConfiguration:
    state.checkpoints.dir: <a durable directory>
    execution.checkpointing.interval: 1min`
	orAllow = "\nIf the job has no state worth keeping, set spec.scaling.allowStateLoss: true on the advisor instead."
)

// Check says why a change of the job's spec would lose its state, if it would, and reports that and
// overrides that have no effect.
func Check(sample *job.Sample, deployment job.Deployment, allowStateLoss bool) (losesState string, findings []finding.Finding) {
	findings = staleOverrides(sample, deployment)
	if allowStateLoss {
		return "", findings
	}
	losesState, fix := Stateless(deployment)
	// The Flink operator takes a savepoint first, unless the scheduler lets it rescale in place.
	if losesState == "" && (deployment.UpgradeMode != job.UpgradeSavepoint || sample.Cluster.Adaptive) {
		losesState, fix = Unprotected(sample)
	}
	if fix != "" {
		findings = append(findings, finding.Finding{
			Reason: finding.NotRescalable, Severity: finding.Warning, Subject: phrase.Name(sample.Name), Message: losesState, Fix: fix + orAllow,
		})
	}
	return losesState, findings
}

// Stateless says why the Flink operator would restart the job with empty state, if it would.
func Stateless(deployment job.Deployment) (why, fix string) {
	if deployment.UpgradeMode != job.UpgradeStateless {
		return "", ""
	}
	return "upgradeMode is stateless, so a change of spec would restart the job with empty state",
		"Set this; upgradeMode alone restarts nothing:\n" + upgradeModeFix
}

// Unprotected says why a restart from the last checkpoint is unsafe, if it is. The fix is empty when
// waiting is enough.
func Unprotected(sample *job.Sample) (why, fix string) {
	checkpoints := sample.Checkpoints
	// An older checkpoint may point at input that has expired.
	recent := max(30*time.Minute, 3*checkpoints.Interval)
	switch {
	case !checkpoints.Known:
		return "Flink did not say whether the job has a checkpoint", ""
	case !checkpoints.Enabled:
		return "checkpoints are off, so a rescale would restart the job with empty state", "Turn them on:\n" + checkpointsFix
	case checkpoints.LastAt.IsZero() && checkpoints.FailedInARow == 0:
		return "the job's first checkpoint has not completed yet", ""
	case checkpoints.LastAt.IsZero():
		return "no checkpoint has completed, so a rescale would restart the job with empty state", "Make checkpoints complete."
	case sample.At.Sub(checkpoints.LastAt) > recent:
		return fmt.Sprintf("no checkpoint has completed in the last %s", phrase.Duration(recent)), "Make checkpoints complete."
	}
	return "", ""
}

func staleOverrides(sample *job.Sample, deployment job.Deployment) []finding.Finding {
	stale := func(message, fix string) []finding.Finding {
		return []finding.Finding{{Reason: finding.StaleOverrides, Severity: finding.Warning, Subject: job.OverridesKey, Message: message, Fix: fix}}
	}
	const oneString = "Write it as one string, \"<vertex id>:<parallelism>,<vertex id>:<parallelism>\", as status.patch does."
	if deployment.OverridesAsMap {
		return stale("the overrides are written as a YAML map, which Flink ignores", oneString)
	}
	text := deployment.Overrides
	if !deployment.Managed {
		text = cmp.Or(text, sample.Overrides)
	}
	overrides, err := job.ParseSizes(text)
	if err != nil {
		return stale(err.Error(), oneString)
	}
	var ignored []string
	for i := range sample.Vertices {
		vertex := &sample.Vertices[i]
		if wanted, set := overrides[vertex.ID]; set && wanted != max(vertex.Parallelism, vertex.Requested) {
			ignored = append(ignored, fmt.Sprintf("%s runs at %d instead of %d", phrase.Name(vertex.Name), vertex.Parallelism, wanted))
		}
		delete(overrides, vertex.ID)
	}
	switch {
	case !sample.TasksRunning:
	case len(overrides) > 0:
		return stale(fmt.Sprintf("the job has no vertex %s, and Flink ignores such overrides without a word", phrase.List(slices.Sorted(maps.Keys(overrides)))),
			"Replace the value with the one in status.patch. Vertex ids change with the job's graph unless every operator has a uid().")
	case len(ignored) > 0 && deployment.Settled && strings.HasPrefix(sample.FlinkVersion, "2."):
		return stale(phrase.List(ignored)+": Flink 2 can ignore the overrides when a job is submitted (FLINK-38770)",
			"Set the parallelism in the job itself or in spec.job.parallelism, or rescale in place under jobmanager.scheduler: adaptive.")
	}
	return nil
}
