// Package demand measures what arrives at a job, remembers its peak, and carries it through the graph.
package demand

import (
	"slices"

	"github.com/streamadvisor/streamadvisor/internal/advisor/window"
	"github.com/streamadvisor/streamadvisor/internal/job"
)

// Basis says where an arrival rate came from. A higher one is less certain.
type Basis int

// The bases.
const (
	// Counted is what was read plus the growth of the backlog.
	Counted Basis = iota
	// Timestamps is how closely the records being read were written, which is as old as the lag.
	Timestamps
	// RoughTimestamps is the same from too few readings to cross-check it.
	RoughTimestamps
	// Burst means that the source is working through a backfill or a snapshot, and cannot see past it.
	Burst
	// Throughput is a lower bound: the source is held up and shows no backlog.
	Throughput
)

// Arrival is what reaches one source.
type Arrival struct {
	// Rate is in records per second, and Readers splits it by subtask.
	Rate    float64
	Readers []float64
	Basis   Basis
	// Backlog is in records, and Lag in seconds for the reader that is furthest behind.
	Backlog job.Number
	Lag     job.Number
}

// Source holds the latest readings of one source's subtasks. It looks further back than the window,
// because a slow reader may fetch only once in minutes.
type Source struct {
	readers [][]reading
	// lastCounted is each reader's latest rate that needed no inference.
	lastCounted []float64
}

const readingsKept = 24

// Observe adds the newest sample's readings. latest is how the vertex ran since the sample before.
func (s Source) Observe(vertex *job.Vertex, latest window.Vertex, wallSeconds float64) Source {
	next := Source{readers: make([][]reading, vertex.Parallelism), lastCounted: make([]float64, vertex.Parallelism)}
	copy(next.readers, s.readers)
	copy(next.lastCounted, s.lastCounted)
	for i := range min(len(next.readers), len(vertex.Source.Readers), len(vertex.Subtasks)) {
		now := reading{Reader: vertex.Source.Readers[i]}
		now.at = now.Clock.Or(wallSeconds)
		if latest.Measured {
			subtask := latest.Subtasks[i]
			now.stalled = subtask.BackPressured > 0.05 || subtask.Busy+subtask.BackPressured > 0.9
		}
		before := next.readers[i]
		if len(before) > 0 && !now.follows(before[len(before)-1]) {
			before = nil
		}
		if !now.Emitted.Known || len(before) > 0 && now.at <= before[len(before)-1].at {
			continue
		}
		next.readers[i] = append(slices.Clone(before[max(len(before)-readingsKept+1, 0):]), now)
		if len(before) > 0 && !now.stalled {
			next.lastCounted[i] = counted(next.readers[i][len(next.readers[i])-2:])
		}
	}
	return next
}

// Arrival estimates what arrived during the window that rates covers.
func (s Source) Arrival(vertex *job.Vertex, rates window.Vertex, seconds float64) Arrival {
	arrival := Arrival{Readers: make([]float64, len(rates.Subtasks))}
	for i, subtask := range rates.Subtasks {
		reader := estimate{rate: subtask.In}
		switch {
		case i < len(s.readers) && len(s.readers[i]) > 1:
			reader = estimateReader(s.readers[i], seconds, partitionsOf(vertex, rates, i))
		case subtask.Busy+subtask.BackPressured > 0.9:
			reader.basis = Throughput
		}
		if reader.basis == Throughput && vertex.Source.SingleReader {
			reader.basis = Burst // a change log has no event time while it takes its snapshot
		}
		if reader.basis == Burst && i < len(s.lastCounted) {
			reader.rate = min(s.lastCounted[i], subtask.In)
		}
		arrival.Readers[i] = reader.rate
		arrival.Rate += reader.rate
		arrival.Basis = max(arrival.Basis, reader.basis)
		arrival.Backlog, arrival.Lag = arrival.Backlog.Add(reader.backlog), arrival.Lag.Max(reader.lag)
	}
	return arrival
}

// partitionsOf is how many partitions a reader has. Kafka deals them out in turn from a reader that
// depends on the topic's name, so when they do not divide evenly only the mean is known.
func partitionsOf(vertex *job.Vertex, rates window.Vertex, reader int) float64 {
	if rates.Subtasks[reader].In == 0 {
		return 1
	}
	return max(float64(vertex.Source.Partitions)/float64(vertex.Parallelism), 1)
}
