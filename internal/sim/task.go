package sim

import (
	"math"
	"slices"

	"github.com/streamadvisor/streamadvisor/internal/job"
)

// bufferSeconds is how much work the network buffers in front of a vertex hold.
const bufferSeconds = 3

// task is a vertex during one attempt. Its counters are totals, which shares splits among the subtasks.
type task struct {
	parallelism int
	shares      []float64
	hottest     float64
	// queue is a source's backlog, or what waits in the network buffers.
	queue float64

	in, out, busy, backPressured float64
}

// sharesOf deals key groups as Flink does, in ranges, and partitions in turn; both leave some subtasks one more.
func sharesOf(vertex *Vertex, parallelism int, tasks []task) []float64 {
	shares := make([]float64, parallelism)
	buckets := parallelism
	switch {
	case len(vertex.Inputs) == 0 && vertex.Partitions > 0:
		buckets = vertex.Partitions
	case len(vertex.Inputs) == 0:
	case vertex.Inputs[0].Shipping == job.Hash:
		buckets = vertex.KeyGroups
	case vertex.Inputs[0].Shipping == job.Forward && tasks[vertex.Inputs[0].From].parallelism == parallelism:
		return tasks[vertex.Inputs[0].From].shares
	}
	for bucket := range buckets {
		shares[bucket*parallelism/buckets] += (1 - vertex.HotShare) / float64(buckets)
	}
	shares[0] += vertex.HotShare
	return shares
}

func newTask(vertex *Vertex, parallelism int, tasks []task) task {
	shares := sharesOf(vertex, parallelism, tasks)
	return task{parallelism: parallelism, shares: shares, hottest: slices.Max(shares)}
}

// capacity is in records per second: the fullest subtask or the store sets it.
func (t *task) capacity(vertex *Vertex, cost float64) float64 {
	own := 1 / (cost * t.hottest)
	if vertex.Ceiling > 0 {
		return math.Min(own, vertex.Ceiling)
	}
	return own
}

// work counts records that took a tick of the given seconds.
func (t *task) work(vertex *Vertex, records, cost, seconds float64, blocked bool) {
	full := records >= 0.999*t.capacity(vertex, cost)*seconds
	busy := records * cost
	switch {
	case full:
		busy = seconds / t.hottest // callers queue for a store at its ceiling
	case vertex.Buffered:
		busy /= 100
	}
	t.queue -= records
	t.in += records
	t.out += records * vertex.Selectivity
	t.busy += busy
	if blocked && !full {
		t.backPressured += math.Max(seconds-busy*t.hottest, 0)
	}
}
