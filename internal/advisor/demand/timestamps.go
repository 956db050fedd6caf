package demand

import (
	"cmp"
	"math"
	"slices"

	"github.com/streamadvisor/streamadvisor/internal/job"
)

// burstFactor is how many times faster than they are read records must have been written to pass for a backfill.
const burstFactor = 20

// fromTimestamps reads the arrival rate off the records themselves: how many lie between two event times.
// level has a Kafka reader's offsets at a moment when it had caught up, if there was one.
func fromTimestamps(readings []reading, level []float64, partitions float64) estimate {
	first, last := readings[0], readings[len(readings)-1]
	read := throughput(first, last)
	result := estimate{rate: max(read, counted(readings)), basis: Throughput, backlog: last.Pending}
	readings = slices.DeleteFunc(slices.Clone(readings), func(r reading) bool { return !r.EventLag.Known })
	if len(readings) < 2 {
		result.lag = last.Pending.Per(result.rate)
		return result
	}
	// Event time runs through each fetch once per partition, so one reading can understate the lag.
	result.lag = readings[len(readings)-1].EventLag.Max(readings[len(readings)-2].EventLag)
	if read == 0 {
		return result
	}
	if len(last.Offsets) > 0 {
		partitions = float64(len(last.Offsets))
	}
	rate, basis := writtenRate(readings, level, partitions)
	if !rate.Below(burstFactor*read) && (!rate.Known || !last.Pending.AtLeast(rate.Value*result.lag.Value/4)) {
		byTime := func(a, b reading) int { return cmp.Compare(eventTime(a), eventTime(b)) }
		if span := eventTime(slices.MaxFunc(readings, byTime)) - eventTime(slices.MinFunc(readings, byTime)); span*burstFactor < last.at-first.at {
			result.basis = Burst
		}
		return result
	}
	result.rate, result.basis = rate.Value, basis
	result.backlog = job.Measured(max(last.Pending.Or(0), rate.Value*result.lag.Value))
	return result
}

func eventTime(r reading) float64 { return r.at - r.EventLag.Value }

// writtenRate has to undo the order in which a Kafka reader works: through one fetch, partition after
// partition, so that its event time runs through the same span once for each.
func writtenRate(readings []reading, level []float64, partitions float64) (job.Number, Basis) {
	// With one partition there is nothing to undo, and over many fetches the order washes out. The fit is of
	// time to records because all of the scatter is in the time.
	overall := job.Measured(1).Per(slope(readings, func(r reading) (x, y float64) { return r.Emitted.Value, eventTime(r) }))
	if partitions == 1 {
		return overall, Timestamps
	}
	for _, count := range []int{8, 4, 3} {
		latest := readings[max(len(readings)-count, 0):]
		if rate := alongOffsets(latest, level).Else(alongOffsets(latest, nil)); rate.Known && len(latest) > 3 {
			return rate, Timestamps
		} else if rate.Known {
			return rate, RoughTimestamps
		}
	}
	// Failing that, most partitions rest at the end of one fetch or the other, which is level enough.
	for _, r := range readings[max(len(readings)-5, 0):] {
		if rate := alongOffsets(readings[max(len(readings)-4, 0):], r.Offsets); rate.Known && len(readings) > 3 {
			return rate, RoughTimestamps
		}
	}
	within := withinPartition(readings, partitions)
	first, last := readings[0], readings[len(readings)-1]
	fetches := last.Fetches.Minus(first.Fetches)
	switch {
	case len(within) > 1 && within[1] <= 1.03*within[0] && fetches.Below(2):
		return job.Measured(within[0]), Timestamps
	case len(within) > 0 && (fetches.Below(2) || !overall.Known):
		return job.Measured(within[0]), RoughTimestamps
	case len(within) > 0:
		overall.Value = min(overall.Value, within[0])
	}
	return overall, RoughTimestamps
}

// alongOffsets looks for the line on which each reading has one partition: the one that its last record
// came from. It needs partitions that fill alike from level on, or from 0 when level is nil, and finds no
// line when they do not.
func alongOffsets(readings []reading, level []float64) job.Number {
	type point struct {
		eventTime float64
		// records has a candidate for each partition that the reader may be in.
		records []float64
	}
	partitions := len(readings[0].Offsets)
	if len(readings) < 3 || level != nil && len(level) != partitions || slices.ContainsFunc(readings, func(r reading) bool { return len(r.Offsets) != partitions }) {
		return job.Number{}
	}
	points := make([]point, len(readings))
	for i, r := range readings {
		points[i].eventTime = eventTime(r)
		for p, offset := range r.Offsets {
			if i > 0 && offset == readings[i-1].Offsets[p] && r.Emitted != readings[i-1].Emitted {
				continue
			}
			if level != nil {
				offset -= level[p]
			}
			points[i].records = append(points[i].records, offset*float64(partitions))
		}
	}
	slices.SortFunc(points, func(a, b point) int { return cmp.Compare(a.eventTime, b.eventTime) })
	earliest, latest, between := points[0], points[len(points)-1], points[1:len(points)-1]
	seconds := latest.eventTime - earliest.eventTime

	// One point between the ends can lie near a wrong line by chance, so it must fit closer than two.
	var best job.Number
	leastMiss := 0.02
	if len(between) == 1 {
		leastMiss = 0.006
	}
	for _, from := range earliest.records {
		for _, to := range latest.records {
			if seconds < 1 || to <= from {
				continue
			}
			rate, miss := (to-from)/seconds, 0.0
			for _, p := range between {
				nearest := math.Inf(1)
				for _, records := range p.records {
					nearest = min(nearest, math.Abs(records-from-rate*(p.eventTime-earliest.eventTime)))
				}
				miss += nearest / (to - from) / float64(len(between))
			}
			if miss < leastMiss {
				best, leastMiss = job.Measured(rate), miss
			}
		}
	}
	return best
}

// withinPartition serves while one fetch outlasts the readings. Two readings in the same partition give
// its rate, and a switch of partition between them only makes the figure higher. The lowest comes first.
func withinPartition(readings []reading, partitions float64) []float64 {
	var rates []float64
	for i, r := range readings[1:] {
		if rate := r.Emitted.Minus(readings[i].Emitted).Per((eventTime(r) - eventTime(readings[i])) / partitions); rate.Value > 0 {
			rates = append(rates, rate.Value)
		}
	}
	slices.Sort(rates)
	return rates
}
