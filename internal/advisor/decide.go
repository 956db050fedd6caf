package advisor

import (
	"math"
	"slices"
	"time"

	"github.com/streamadvisor/streamadvisor/internal/advisor/demand"
	"github.com/streamadvisor/streamadvisor/internal/advisor/sizing"
	"github.com/streamadvisor/streamadvisor/internal/advisor/verdict"
	"github.com/streamadvisor/streamadvisor/internal/finding/goal"
	"github.com/streamadvisor/streamadvisor/internal/job"
)

// recoverWithin is how soon a job that is past its lag goal should be back within it.
const recoverWithin = 30 * time.Minute

// decide sizes and judges a job whose window is full.
func decide(memory *Memory, sample *job.Sample, policy Policy, fresh bool) Advice {
	m := measure(memory, sample, policy.Deployment, fresh)
	if !slices.ContainsFunc(m.vertices, func(v verdict.Vertex) bool { return v.PerSubtask.Known }) {
		return Advice{Judgement: verdict.Judgement{Verdict: verdict.Learning, Summary: "no vertex has handled records with a busy time to measure yet"}}
	}
	behind := m.fallingBehind() || m.lag.Seconds.AtLeast(policy.MaxLag.Seconds())
	situation := &verdict.Job{Vertices: m.vertices, Lag: m.lag, Behind: behind && !policy.WhatIf, Headroom: policy.Headroom}
	elastic := (sample.Cluster.Elastic || policy.Deployment.Elastic) && !memory.starved(sample.At)
	request := m.request(memory.Learned, policy, elastic, situation)
	sizes := sizing.Job(request)
	for i := range sizes {
		m.vertices[i].Size = sizes[i]
		learned := memory.Learned.Vertices[m.vertices[i].ID]
		learned.Advised = sizes[i].Parallelism
		memory.Learned.Vertices[m.vertices[i].ID] = learned
	}

	currentSlots, slots := job.Slots(sample.Vertices, job.Parallelism(sample.Vertices)), job.Slots(sample.Vertices, sizing.Parallelism(sizes))
	situation.Resources = sizing.ResourcesFor(currentSlots, slots, policy.Headroom, sizing.Usage{
		TaskManagers: m.rates.TaskManagers, Growth: situation.Growth(),
		ShortOfMemory: slices.ContainsFunc(m.vertices, func(v verdict.Vertex) bool { return v.Pressure.Memory }),
	})
	if sample.Cluster.Known && !elastic {
		situation.MissingSlots = max(slots-currentSlots-sample.Cluster.FreeSlots, 0)
	}
	observedFor := m.observedFor()
	if policy.SizeForPeak && !policy.WhatIf {
		situation.ShrinkIn = max(policy.ObserveFor-observedFor, 0)
	}

	doubts := m.doubts()
	return Advice{
		Judgement: verdict.Judge(situation),
		Findings:  goal.Check(m.vertices),
		Recommendation: &Recommendation{
			Vertices: m.vertices, TaskManagers: m.rates.TaskManagers, Resources: situation.Resources, Target: target(sample.Vertices, situation, policy),
			Lag: m.lag, KeepingUp: !behind, SizedFor: situation.SizedFor,
			Confidence: confidence(doubts, observedFor), Doubts: doubts, ObservedFor: observedFor,
		},
	}
}

// starved reports whether slots that the job asked for have failed to arrive.
func (m Memory) starved(now time.Time) bool {
	return !m.starvedSince.IsZero() && now.Sub(m.starvedSince) > slotPatience
}

// fallingBehind wants a second sign beside the arithmetic, which is noisy when few records flow.
func (m *measurement) fallingBehind() bool {
	const noticeableSeconds = 5
	return m.lag.Growing() && (m.lag.Seconds.AtLeast(noticeableSeconds) ||
		slices.ContainsFunc(m.vertices, func(v verdict.Vertex) bool { return v.Rates.Saturated() }))
}

// request also sets what the situation is sized for.
func (m *measurement) request(learned Learned, policy Policy, elastic bool, situation *verdict.Job) *sizing.Request {
	request := &sizing.Request{
		Graph: m.graph, Headroom: policy.Headroom, Advised: job.Sizes{}, Tolerance: 0.08,
		MinParallelism: policy.MinParallelism, MaxParallelism: policy.MaxParallelism, MaxSlots: policy.MaxSlots,
		NoShrinking: situation.Behind || m.lag.Draining() || m.lag.Basis != demand.Counted,
	}
	if m.lag.Basis == demand.RoughTimestamps {
		request.Tolerance = 0.2
	}
	// Headroom is also what drains a backlog, so only a deep one asks for more.
	if m.lag.Basis != demand.Burst && !policy.WhatIf {
		request.Headroom = max(policy.Headroom, min((m.lag.Seconds.Value-policy.MaxLag.Seconds())/recoverWithin.Seconds(), 3))
	}
	request.Arrivals, situation.SizedFor = m.arrivalsToSizeFor(learned, policy)
	for i := range m.vertices {
		v := &m.vertices[i]
		v.Floors = m.floors(i, situation.Growth())
		if !policy.WhatIf {
			v.Caps = m.caps(i, elastic)
		}
		if v.Buffered {
			v.Carried = job.Measured(v.Profile.Carried)
		}
		request.Vertices = append(request.Vertices, v.Vertex)
		request.Advised[v.ID] = learned.Vertices[v.ID].Advised
	}
	return request
}

func (m *measurement) arrivalsToSizeFor(learned Learned, policy Policy) (arrivals []float64, total float64) {
	arrivals = make([]float64, len(m.vertices))
	for i := range m.vertices {
		arrivals[i] = m.arrivals[i].Rate
		if policy.SizeForPeak && !m.vertices[i].Finished {
			arrivals[i] = max(arrivals[i], learned.Vertices[m.vertices[i].ID].Peaks.Peak(m.sample.At))
		}
		total += arrivals[i]
	}
	if total >= policy.MinRecordsPerSecond && !policy.WhatIf {
		return arrivals, total
	}
	// The sources keep their proportions: those of now, or while all are quiet, those learned.
	if total == 0 {
		for i := range m.vertices {
			if m.vertices[i].IsSource() && !m.vertices[i].Finished {
				arrivals[i] = m.vertices[i].Profile.In
				total += arrivals[i]
			}
		}
	}
	for i := range arrivals {
		arrivals[i] = job.Measured(arrivals[i] * policy.MinRecordsPerSecond).Per(total).Value
	}
	return arrivals, policy.MinRecordsPerSecond
}

// observedFor is that of the source known for the shortest time: its peak is the least certain.
func (m *measurement) observedFor() time.Duration {
	seconds := math.Inf(1)
	for i := range m.vertices {
		if v := &m.vertices[i]; v.IsSource() && !v.Finished {
			seconds = min(seconds, v.Profile.Seconds)
		}
	}
	return time.Duration(job.Measured(seconds).Value * float64(time.Second))
}

// target is the part of the advice that is safe to apply now.
func target(vertices []job.Vertex, situation *verdict.Job, policy Policy) job.Sizes {
	current := job.Parallelism(vertices)
	advised, unshrunk := make([]int, len(vertices)), make([]int, len(vertices))
	overLimit := policy.MaxSlots > 0 && situation.Resources.CurrentSlots > policy.MaxSlots
	for i := range vertices {
		v := &situation.Vertices[i]
		advised[i], unshrunk[i] = v.Size.Parallelism, max(v.Size.Parallelism, current[i])
		unshrunk[i] = min(unshrunk[i], v.Size.Cap)
		overLimit = overLimit || policy.MaxParallelism > 0 && current[i] > policy.MaxParallelism
	}
	raises := slices.ContainsFunc(situation.Vertices, func(v verdict.Vertex) bool { return v.Size.Parallelism > v.Parallelism })
	frees := job.Slots(vertices, advised) < situation.Resources.CurrentSlots
	overSlots := policy.MaxSlots > 0 && job.Slots(vertices, unshrunk) > policy.MaxSlots
	switch {
	case situation.MissingSlots > 0, !raises && !frees && !overLimit:
		return job.SizesOf(vertices, current)
	case situation.ShrinkIn > 0 && !overSlots:
		return job.SizesOf(vertices, unshrunk)
	}
	return job.SizesOf(vertices, advised)
}
