// Package crash reports why a job fails.
package crash

import (
	"cmp"
	"strings"
	"time"

	"github.com/streamadvisor/streamadvisor/internal/finding"
	"github.com/streamadvisor/streamadvisor/internal/job"
	"github.com/streamadvisor/streamadvisor/internal/phrase"
)

// loopWithin is how close two failures must be for the job to count as failing between them too.
const loopWithin = 5 * time.Minute

// Current gives the root cause of a job that has failed, is restarting after a failure, or keeps doing so.
func Current(sample *job.Sample) (finding.Finding, bool) {
	failures := sample.Failures
	age := func(index int) time.Duration { return sample.At.Sub(failures[index].At) }
	var how string
	switch {
	case sample.State == job.Failed || sample.State == job.Failing:
		how = "the job has failed"
	case sample.State.Stopped() || len(failures) == 0:
		return finding.Finding{}, false
	// It has recovered once it has run for twice as long as it used to last.
	case len(failures) > 1 && age(1)-age(0) < loopWithin && age(0) < max(2*(age(1)-age(0)), time.Minute):
		how = "the job keeps restarting"
	// A rescale restarts too, but leaves no failure.
	case !sample.TasksRunning && sample.Since.Sub(failures[0].At) < loopWithin && (sample.State == job.Restarting || age(0) < loopWithin):
		how = "the job is restarting"
	default:
		return finding.Finding{}, false
	}
	var latest job.Failure
	if len(failures) > 0 {
		latest = failures[0]
	}
	return finding.Finding{
		Reason: finding.Unclassified, Severity: finding.Error, Subject: phrase.Name(cmp.Or(latest.Task, sample.Name)),
		Message: how + ": " + innermost(latest.Trace),
		Fix:     "Fix that cause; the whole trace is under Exceptions in Flink's web interface. No size is advised until the job runs steadily.",
	}, true
}

// innermost is the last cause in a Java stack trace, with the place that threw it. The causes of
// suppressed exceptions are indented, and so are passed over.
func innermost(trace string) string {
	const causedBy = "\nCaused by: "
	if at := strings.LastIndex(trace, causedBy); at >= 0 {
		trace = trace[at+len(causedBy):]
	}
	cause, frames, _ := strings.Cut(trace, "\n")
	cause = cmp.Or(phrase.Clip(strings.TrimSpace(cause), 400), "Flink gives no cause")
	if frame, _, _ := strings.Cut(strings.TrimSpace(frames), "\n"); strings.HasPrefix(frame, "at ") {
		return cause + " " + strings.TrimSpace(frame)
	}
	return cause
}
