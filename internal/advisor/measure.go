package advisor

import (
	"slices"
	"time"

	"github.com/streamadvisor/streamadvisor/internal/advisor/capacity"
	"github.com/streamadvisor/streamadvisor/internal/advisor/demand"
	"github.com/streamadvisor/streamadvisor/internal/advisor/plan"
	"github.com/streamadvisor/streamadvisor/internal/advisor/verdict"
	"github.com/streamadvisor/streamadvisor/internal/advisor/window"
	"github.com/streamadvisor/streamadvisor/internal/job"
)

// measurement is a job as one full window shows it. The slices are indexed by vertex.
type measurement struct {
	sample   *job.Sample
	rates    window.Rates
	vertices []verdict.Vertex
	periods  []time.Duration
	arrivals []demand.Arrival
	graph    demand.Graph
	lag      demand.Lag
	// settling is true when rates cover the moment at which the load changed.
	settling bool
}

// measure also teaches the memory what only a whole window shows, unless the window has not moved.
func measure(memory *Memory, sample *job.Sample, policy *Policy, fresh bool) *measurement {
	count := len(sample.Vertices)
	m := &measurement{
		sample: sample, periods: periods(sample.Vertices),
		vertices: make([]verdict.Vertex, count), arrivals: make([]demand.Arrival, count),
	}
	m.rates, m.settling = currentRates(memory, policy, slices.Max(m.periods))
	for i := range m.rates.TaskManagers {
		if cores := policy.Deployment.TaskManagerCores; cores > 0 {
			m.rates.TaskManagers[i].Cores = cores
		}
	}
	// The window's own last sample, since a repeated one may lack what it has.
	vertices := memory.window.Last().Vertices
	selectivity := make([]float64, count)
	for i := range vertices {
		vertex, rates := &vertices[i], &m.rates.Vertices[i]
		learned := memory.Learned.Vertices[vertex.ID]
		pressure := learned.Pressure(vertex, rates, m.rates.TaskManagers)
		if vertex.IsSource() {
			m.arrivals[i] = memory.sources[i].Arrival(vertex, rates, m.rates.Seconds)
		}
		if fresh {
			bursty := m.periods[i].Seconds() > m.rates.Seconds/10
			learned.Profile = learned.Review(vertex, rates, m.rates.Seconds, bursty, pressure.Exhausted(), sample.At)
			if vertex.IsSource() && rates.Measured && m.arrivals[i].Basis <= demand.Timestamps {
				learned.Peaks = learned.Peaks.Observe(sample.At, m.arrivals[i].Rate)
			}
			memory.Learned.Vertices[vertex.ID] = learned
		}
		selectivity[i] = learned.Selectivity()
		m.vertices[i] = verdict.Vertex{Rates: rates, Profile: learned.Profile, Pressure: pressure}
		m.vertices[i].Vertex.Vertex = vertex
	}
	m.graph = demand.NewGraph(vertices, m.rates.Vertices, selectivity)
	m.lag = m.graph.Lag(m.arrivals, m.rates.Vertices)
	if fresh && m.lag.Basis <= demand.Timestamps {
		last := memory.window[len(memory.window)-2:]
		memory.Learned.Movement = memory.Learned.Movement.Observe(m.lag.Arriving, last.Length().Seconds())
	}
	for i := range m.vertices {
		m.vertices[i].PerSubtask, m.vertices[i].Spread = m.perSubtask(i), m.spread(i)
		// Whoever can rescale the job can test a ceiling that so far is only suspected.
		ceiling := m.vertices[i].Profile.Ceiling
		if onTrial := policy.Scaling.Mode == plan.Auto && ceiling.DueForTest(sample.At); ceiling.Rate > 0 && !onTrial {
			m.vertices[i].StoreCeiling, m.vertices[i].StoreParallelism = job.Measured(ceiling.Rate), ceiling.Parallelism
		}
	}
	return m
}

// currentRates leaves out the time before a change of load where that would mislead: always for a job that
// is rescaled as it goes, and otherwise once the job is saturated. A job's own windows make waves, not changes.
func currentRates(memory *Memory, policy *Policy, period time.Duration) (rates window.Rates, settling bool) {
	steady, settling := memory.change.Steady(memory.window, policy.Window)
	if len(steady) < len(memory.window) && period < policy.Window/10 {
		rates = steady.Rates()
		if policy.Scaling.Mode == plan.Auto || !settling && rates.Saturated() {
			return rates, settling
		}
	}
	return memory.window.Rates(), false
}

func (m *measurement) perSubtask(index int) job.Number {
	v, arrival := &m.vertices[index], m.arrivals[index]
	if v.Finished {
		return job.Number{}
	}
	perSubtask := v.Profile.PerSubtask(v.Vertex.Vertex, m.sample.At)
	// A source's fetching runs on another thread, so it can look idle, or show no busy time, and still be
	// the one that falls behind.
	const behindSeconds = 10
	fallsBehind := arrival.Basis <= demand.Timestamps && arrival.Lag.AtLeast(behindSeconds) && arrival.Rate > 1.1*v.Rates.In
	if fallsBehind && v.Rates.In > 0 && v.Rates.BackPressured < 0.05 && !v.Rates.Saturated() {
		return job.Measured(v.Rates.In / capacity.SpreadOf(v.Vertex.Vertex).Effective(v.Parallelism))
	}
	return perSubtask
}

// spread measures skew by time where the vertex is busy enough, since a slow node and costly records
// leave the counts even.
func (m *measurement) spread(index int) capacity.Spread {
	v := &m.vertices[index]
	spread := capacity.SpreadOf(v.Vertex.Vertex)
	for _, input := range v.Inputs {
		// Fed one to one, it shares the uneven split of key groups or partitions, which is not skew.
		if upstream := m.vertices[input.From].Spread; input.Shipping == job.Forward && spread.Buckets == 0 {
			spread.Buckets = upstream.Buckets
		}
	}
	if !v.Rates.Measured {
		return spread
	}
	work := make([]float64, v.Parallelism)
	for i, subtask := range v.Rates.Subtasks {
		work[i] = subtask.In
		if v.Rates.PeakBusy().AtLeast(0.5) {
			work[i] = subtask.Busy
		}
		// Readers do not hold each other up, so the work of a saturated one is more than it gets done.
		if v.IsSource() && subtask.In > 0 && m.arrivals[index].Basis <= demand.Timestamps {
			work[i] *= m.arrivals[index].Readers[i] / subtask.In
		}
	}
	return spread.With(work, v.Rates.In*m.rates.Seconds)
}
