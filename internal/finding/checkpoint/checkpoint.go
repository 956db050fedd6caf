// Package checkpoint reports checkpoints that do not complete.
package checkpoint

import (
	"fmt"
	"strings"

	"github.com/streamadvisor/streamadvisor/internal/finding"
	"github.com/streamadvisor/streamadvisor/internal/job"
	"github.com/streamadvisor/streamadvisor/internal/phrase"
)

// Check lets one failure pass, since every restart aborts the checkpoint in progress.
func Check(sample *job.Sample) []finding.Finding {
	checkpoints := sample.Checkpoints
	if checkpoints.FailedInARow < 2 {
		return nil
	}
	last := "none has completed"
	if !checkpoints.LastAt.IsZero() {
		last = "the last good one is " + phrase.Duration(sample.At.Sub(checkpoints.LastAt)) + " old"
	}
	cause, _, _ := strings.Cut(checkpoints.FailureCause, "\n")
	fix := "Search the JobManager's log for \"Decline checkpoint\", which names the task and its error, and check the access to the checkpoint directory."
	if strings.Contains(cause, "expired") {
		fix = fmt.Sprintf("They pass their timeout of %s. Under back pressure, remove the bottleneck or set execution.checkpointing.unaligned.enabled: \"true\"; "+
			"for large state, use incremental checkpoints or raise execution.checkpointing.timeout.", phrase.Duration(checkpoints.Timeout))
	}
	return []finding.Finding{{
		Reason: finding.CheckpointFailing, Severity: finding.Error, Subject: phrase.Name(sample.Name),
		Message: fmt.Sprintf("the last %d checkpoints failed, and %s: %s", checkpoints.FailedInARow, last, cause),
		Fix:     fix,
	}}
}
