package demand

import (
	"slices"
	"time"
)

const (
	// lasting is how long a rate must hold to count as a peak. A shorter spike is absorbed as lag.
	lasting = 5 * time.Minute
	day     = 24 * time.Hour
	// daysKept is a week and the day in progress.
	daysKept = 8
)

// Peaks remembers the highest lasting arrival rate of each recent day, for one source.
type Peaks struct {
	// Day is the number since 1970 of the last entry in Daily.
	Day   int64     `json:"day"`
	Daily []float32 `json:"daily"`

	recent []timedRate
}

type timedRate struct {
	at   time.Time
	rate float64
}

// Observe records an arrival rate.
func (p Peaks) Observe(at time.Time, rate float64) Peaks {
	if len(p.recent) > 0 && at.Sub(p.recent[len(p.recent)-1].at) > lasting {
		p.recent = nil // nobody knows what happened in the gap
	}
	p.recent = append(slices.Clip(p.recent), timedRate{at, rate})
	for len(p.recent) > 1 && at.Sub(p.recent[1].at) >= lasting {
		p.recent = p.recent[1:]
	}
	if at.Sub(p.recent[0].at) < lasting {
		return p
	}
	rates := make([]float64, len(p.recent))
	for i := range p.recent {
		rates[i] = p.recent[i].rate
	}
	slices.Sort(rates)

	today := max(dayOf(at), p.Day)
	daily := append(slices.Clone(p.Daily), make([]float32, min(today-p.Day, daysKept))...)
	if len(daily) == 0 {
		daily = []float32{0}
	}
	p.Day, p.Daily = today, daily[max(len(daily)-daysKept, 0):]
	p.Daily[len(p.Daily)-1] = max(p.Daily[len(p.Daily)-1], float32(rates[len(rates)/2]))
	return p
}

// Peak is the highest lasting rate of the last week; 0 before any has lasted.
func (p Peaks) Peak(now time.Time) float64 {
	var peak float32
	for i, rate := range p.Daily {
		if age := dayOf(now) - p.Day + int64(len(p.Daily)-1-i); age < daysKept {
			peak = max(peak, rate)
		}
	}
	return float64(peak)
}

func dayOf(at time.Time) int64 { return at.Unix() / int64(day.Seconds()) }
