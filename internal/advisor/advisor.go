// Package advisor is the pure core: it learns from samples of a job, and decides how large it should be.
// It does no I/O and reads no clock.
package advisor

import (
	"fmt"
	"time"

	"github.com/streamadvisor/streamadvisor/internal/advisor/verdict"
	"github.com/streamadvisor/streamadvisor/internal/finding"
	"github.com/streamadvisor/streamadvisor/internal/finding/checkpoint"
	"github.com/streamadvisor/streamadvisor/internal/finding/crash"
	"github.com/streamadvisor/streamadvisor/internal/finding/rescale"
	"github.com/streamadvisor/streamadvisor/internal/job"
	"github.com/streamadvisor/streamadvisor/internal/phrase"
)

const (
	// slotPatience is how long new TaskManagers may take, a new node included.
	slotPatience = 3 * time.Minute
	// warmWindow is enough when capacities are known and only demand must be read again.
	warmWindow = 30 * time.Second
	// retryIn is for counters that Flink has not fetched yet.
	retryIn = 2 * time.Second
)

// Step takes in one sample. It changes neither the memory that it is given nor the sample, which it keeps.
func Step(memory Memory, sample *job.Sample, policy Policy) (Memory, Advice) {
	var advice Advice
	fresh := false
	if sample.TasksRunning {
		memory, fresh = memory.observe(sample, policy.Window)
	} else {
		memory = Memory{Learned: memory.Learned}
	}

	switch failure, failing := crash.Current(sample); {
	case failing:
		advice.Judgement = verdict.Judgement{Verdict: verdict.Failing, Summary: failure.Message}
		advice.Findings = append(advice.Findings, failure)
	case sample.State.Stopped():
		advice.Judgement = verdict.Stopped(sample.State)
	case !sample.TasksRunning:
		advice.Judgement = starting(sample)
	case !memory.ready(policy):
		advice.Judgement = verdict.Judgement{Verdict: verdict.Learning, Summary: fmt.Sprintf("measured %s of the %s that advice needs",
			phrase.Duration(memory.window.Length().Truncate(time.Second)), phrase.Duration(memory.needs(policy)))}
		advice.SampleIn = retryIn
		if len(memory.window) > 0 {
			advice.SampleIn = max(memory.needs(policy)-sample.At.Sub(memory.window[0].At), retryIn)
		}
	default:
		advice = decide(&memory, sample, policy, fresh)
	}

	advice.LosesState = Unobserved(policy).LosesState
	if !sample.State.Stopped() {
		var findings []finding.Finding
		advice.LosesState, findings = rescale.Check(sample, policy.Deployment, policy.AllowStateLoss)
		advice.Findings = append(append(advice.Findings, checkpoint.Check(sample)...), findings...)
	}
	finding.Sort(advice.Findings)
	advice.Inspect = memory.toInspect(sample)
	return memory, advice
}

// Unobserved is what can be said without a sample.
func Unobserved(policy Policy) Advice {
	losesState, _ := rescale.Stateless(policy.Deployment)
	if policy.AllowStateLoss {
		losesState = ""
	}
	return Advice{Judgement: verdict.Judgement{Verdict: verdict.Unknown}, LosesState: losesState}
}

func starting(sample *job.Sample) verdict.Judgement {
	waited := sample.At.Sub(sample.Since)
	if sample.AwaitingSlots && waited > slotPatience {
		return verdict.Judgement{Verdict: verdict.ClusterBound, Summary: fmt.Sprintf(
			"the job has waited %s for its %s, and the cluster has %d free: add TaskManagers, or find out why their Pods do not start",
			phrase.Duration(waited), phrase.Count(job.Slots(sample.Vertices, job.Parallelism(sample.Vertices)), "slot"), sample.Cluster.FreeSlots)}
	}
	return verdict.Judgement{Verdict: verdict.Learning, Summary: fmt.Sprintf("the job is %s, and not all of its tasks run yet", sample.State)}
}

func (m Memory) ready(policy Policy) bool { return m.window.Covers(m.needs(policy)) }

func (m Memory) needs(policy Policy) time.Duration {
	for _, learned := range m.Learned.Vertices {
		if learned.Advised == 0 {
			return policy.Window
		}
	}
	return min(policy.Window, warmWindow)
}

func (m Memory) toInspect(sample *job.Sample) []string {
	if len(m.window) < 2 {
		return nil
	}
	var ids []string
	latest := m.window.Latest()
	for i := range sample.Vertices {
		if id := sample.Vertices[i].ID; m.Learned.Vertices[id].NeedsInspection(&latest.Vertices[i], sample.At) {
			ids = append(ids, id)
		}
	}
	return ids
}
