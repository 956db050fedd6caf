package demand

import (
	"cmp"
	"math"
	"slices"

	"github.com/streamadvisor/streamadvisor/internal/job"
)

const (
	// burstFactor is how many times faster than they are read records must have been written to pass for a backfill.
	burstFactor = 20
	// minEventSeconds is the least event time over which a rate is taken.
	minEventSeconds = 3
)

// fromTimestamps reads the arrival rate off the records themselves: how many lie between two event times.
func fromTimestamps(readings []reading, partitions float64) estimate {
	first, last := readings[0], readings[len(readings)-1]
	read := throughput(first, last)
	result := estimate{rate: max(read, counted(readings)), basis: Throughput, backlog: last.Pending}
	readings = slices.DeleteFunc(slices.Clone(readings), func(r reading) bool { return !r.EventLag.Known })
	if len(readings) < 2 {
		result.lag = last.Pending.Per(result.rate)
		return result
	}
	result.lag = last.EventLag
	if read == 0 {
		return result
	}
	rate, basis := writtenRate(readings, partitions)
	lasting := rate.Below(burstFactor*read) || rate.Known && last.Pending.AtLeast(rate.Value*last.EventLag.Value/4)
	if !lasting {
		result.basis = Burst
		return result
	}
	result.rate, result.basis = rate.Value, basis
	result.backlog = job.Measured(max(last.Pending.Or(0), rate.Value*last.EventLag.Value))
	return result
}

// writtenRate trusts a figure that comes out twice. Otherwise it takes the middle of three rough ones.
func writtenRate(readings []reading, partitions float64) (job.Number, Basis) {
	agree := func(a, b float64) bool { return math.Abs(a-b) <= 0.03*b }
	points := arrivalCurve(readings, partitions)
	low, curve, high := slopesOf(points)
	within := withinPartition(readings, partitions)
	switch {
	case len(within) > 1 && agree(within[1], within[0]) && !curve.Below(within[0]*0.9):
		return job.Measured(within[0]), Timestamps
	case curve.Known && (len(points) > 2 && agree(low, high) || len(within) > 0 && agree(within[0], curve.Value)):
		return curve, Timestamps
	}
	rough := slices.Clone(within[:min(len(within), 1)])
	for _, rate := range []job.Number{curve, overall(readings)} {
		if rate.Known {
			rough = append(rough, rate.Value)
		}
	}
	if len(rough) == 0 {
		return job.Number{}, RoughTimestamps
	}
	slices.Sort(rough)
	return job.Measured(rough[(len(rough)-1)/2]), RoughTimestamps
}

// overall ignores the partitions, which is right over many fetches. It fits time to records, and not
// the other way round, because all of the scatter is in the time.
func overall(readings []reading) job.Number {
	secondsPerRecord := slope(readings, func(r reading) (x, y float64) { return r.Emitted.Value, eventTime(r) })
	return job.Measured(1).Per(secondsPerRecord)
}

// point says that records had arrived by eventTime.
type point struct{ eventTime, records float64 }

func eventTime(r reading) float64 { return r.at - r.EventLag.Value }

// arrivalCurve places each reading whose place can be known.
//
// A Kafka reader works through a fetch one partition after another, so its event time runs through the
// same span once for each. Between the two ends of a fetch, the records emitted tell how far into which
// partition it is, and the others have about as many records up to that time.
func arrivalCurve(readings []reading, partitions float64) []point {
	var points []point
	for _, r := range readings {
		emitted := r.Emitted.Value
		end := slices.IndexFunc(readings, func(other reading) bool { return other.Fetched.AtLeast(emitted) })
		switch {
		case partitions == 1 || !r.Fetched.Known || !r.stalled && r.Fetched.AtLeast(emitted) && r.Fetched.Below(emitted+100):
			points = append(points, point{eventTime(r), emitted})
		case end > 0:
			low, high := readings[end-1], readings[end]
			if high.Fetches.Minus(low.Fetches).AtLeast(3) || !low.Fetched.Known {
				// Several fetches lie between: they are small, and so is the error.
				points = append(points, point{eventTime(r), emitted})
				continue
			}
			perPartition := (high.Fetched.Value - low.Fetched.Value) / partitions
			points = append(points, point{eventTime(r), low.Fetched.Value + partitions*math.Mod(emitted-low.Fetched.Value, perPartition)})
		}
	}
	return points
}

// slopesOf gives the quartiles of the slopes between pairs of points, weighted by their distance, so
// that one point put in the wrong partition does not move them.
func slopesOf(points []point) (low float64, median job.Number, high float64) {
	type pair struct{ slope, weight float64 }
	var pairs []pair
	var total float64
	for i, a := range points {
		for _, b := range points[i+1:] {
			if seconds := b.eventTime - a.eventTime; math.Abs(seconds) >= minEventSeconds {
				pairs = append(pairs, pair{(b.records - a.records) / seconds, math.Abs(seconds)})
				total += math.Abs(seconds)
			}
		}
	}
	slices.SortFunc(pairs, func(a, b pair) int { return cmp.Compare(a.slope, b.slope) })
	quantile := func(share float64) float64 {
		var below float64
		for _, p := range pairs {
			if below += p.weight; below >= total*share {
				return p.slope
			}
		}
		return 0
	}
	middle := quantile(0.5)
	return quantile(0.25), job.Number{Value: middle, Known: middle > 0}, quantile(0.75)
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
