package advisor

import (
	"fmt"
	"time"

	"github.com/streamadvisor/streamadvisor/internal/advisor/demand"
	"github.com/streamadvisor/streamadvisor/internal/job"
	"github.com/streamadvisor/streamadvisor/internal/phrase"
)

// doubts names what the sizes assume without proof, and the metrics that are missing.
func (m *measurement) doubts() []string {
	var kinds []string
	vertices := map[string][]string{}
	for i := range m.vertices {
		for _, doubt := range []string{m.doubtAboutDemand(i), m.doubtAboutCapacity(i)} {
			if doubt == "" {
				continue
			}
			if vertices[doubt] == nil {
				kinds = append(kinds, doubt)
			}
			vertices[doubt] = append(vertices[doubt], phrase.Name(m.vertices[i].Name))
		}
	}
	for i, kind := range kinds {
		kinds[i] = phrase.List(vertices[kind]) + ": " + kind
	}
	if m.sample.CoarseTimes {
		kinds = append(kinds, "this Flink has no busy-time counters, so capacity comes from five-second gauges")
	}
	if !m.sample.Cluster.Known {
		kinds = append(kinds, "Flink did not list its TaskManagers, so free slots and CPU are unknown")
	}
	return kinds
}

func (m *measurement) doubtAboutDemand(index int) string {
	switch m.arrivals[index].Basis {
	case demand.RoughTimestamps:
		return "pendingRecords is stale between the reader's rare fetches, so arrivals are estimated from a few timestamps"
	case demand.Burst:
		return "a backfill or snapshot hides what arrives behind it"
	case demand.Throughput:
		return "neither a fresh pendingRecords nor an event-time lag shows the backlog, so demand may be much higher"
	}
	return ""
}

func (m *measurement) doubtAboutCapacity(index int) string {
	v := &m.vertices[index]
	raised := v.Size.Parallelism > v.Parallelism
	unproven := raised && v.Profile.ScalesTo < v.Parallelism
	switch {
	case v.Finished:
		return ""
	case !v.Rates.Measured:
		return "Flink reports no record counts"
	case !v.Rates.Busy.Known:
		return "Flink reports no busy time, as for any legacy source"
	case raised && v.Spread.Hot > 0:
		return "the load is skewed, so more subtasks gain less than their share"
	case unproven && v.Profile.Waits(v.Vertex.Vertex):
		return "the time may go to a store, and more subtasks help only if that has room"
	case unproven && v.Profile.Activity == job.Sleeping:
		return "the time goes to sleeping, and more subtasks help only if that is not a rate limit that they share"
	case unproven && v.Rates.Saturated() && v.Profile.Activity != job.Computing:
		return "no thread dump showed whether the time goes to computing or to waiting"
	case raised && v.Rates.PeakBusy().Below(0.1):
		return "capacity is extrapolated from under 10% load"
	case v.Profile.Seconds < 2*v.BurstsEvery.Seconds():
		return fmt.Sprintf("two whole windows of %s have not been seen yet", phrase.Duration(v.BurstsEvery))
	}
	return ""
}

func confidence(doubts []string, observedFor time.Duration) Confidence {
	switch {
	case len(doubts) > 0:
		return Low
	case observedFor < time.Hour:
		return Medium
	}
	return High
}
