package plan

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/streamadvisor/streamadvisor/internal/advisor/verdict"
	"github.com/streamadvisor/streamadvisor/internal/phrase"
)

const (
	// restartPrice is how many times the slot-time that a restart idles must be saved to be worth the lag and the risk.
	restartPrice = 10
	// unhurried is how long advice to grow must stand when the job keeps up anyway.
	unhurried = 2 * time.Minute
	// aftermath is how long the backlog of a rescale may excuse a job that is draining it.
	aftermath  = 30 * time.Minute
	maxRegrets = 5
)

// wish is a smaller size that has been enough ever since a time.
type wish struct {
	since time.Time
	sizes []int
}

// want returns the action that the advice calls for now, or why there is none.
func (p *planner) want() (*Action, Hold) {
	if p.Sizes == nil {
		p.largerSince, p.smaller = time.Time{}, nil
		return nil, p.unmeasured()
	}
	if !slices.Equal(p.Sizes.Unshrunk, p.current) {
		p.smaller = nil
		return p.wantLarger()
	}
	p.largerSince = time.Time{}
	if !slices.Equal(p.Sizes.Target, p.current) {
		return p.wantSmaller()
	}
	p.smaller = nil
	switch p.Judgement.Verdict {
	case verdict.ClusterBound, verdict.UnderProvisioned:
		if slices.ContainsFunc(p.Sizes.Vertices, func(v verdict.Vertex) bool { return v.Size.Parallelism > v.Parallelism }) {
			return nil, Hold{SlotsUnavailable, p.Judgement.Summary}
		}
	case verdict.OverProvisioned:
		return nil, Hold{Observing, p.Judgement.Summary}
	}
	return nil, Hold{UpToDate, "the job runs what is advised"}
}

func (p *planner) wantLarger() (*Action, Hold) {
	sizes := p.Sizes
	if p.largerSince.IsZero() {
		p.largerSince = p.now
	}
	if !exceeds(sizes.Unshrunk, p.current) {
		return p.newAction(ScaleDown, sizes.Unshrunk), Hold{} // a limit has come down
	}
	action := p.newAction(ScaleUp, sizes.Unshrunk)
	patience := unhurried
	if sizes.FallingBehind {
		action.Rate, action.Gain = sizes.Lag.Processed, p.reach(sizes.Unshrunk)/p.reach(p.current)
		if action.Gain < 1.05 {
			return nil, Hold{WouldNotHelp, p.Judgement.Summary}
		}
		// A spike is ridden out for as long as a rescale would still come in time.
		if patience = p.MaxLag / 5; seconds(sizes.Lag.Seconds.Value)+2*p.RestartCost() >= p.MaxLag/2 {
			patience = 0
		}
	}
	switch waited := p.now.Sub(p.largerSince); {
	case sizes.Settling:
		return nil, Hold{Waiting, "the load has just changed, and one more sample will show its new level"}
	case sizes.Lag.Draining() && p.now.Sub(p.ChangedAt) < aftermath:
		return nil, Hold{Waiting, "the job is still working off the backlog of its last rescale"}
	case sizes.Easing && sizes.FallingBehind && !sizes.Lag.Seconds.AtLeast(p.MaxLag.Seconds()):
		return nil, Hold{Waiting, "the backlog has begun to shrink by itself"}
	case waited < patience:
		return nil, Hold{Waiting, fmt.Sprintf("lag is within the goal, so the job grows only if the advice stands until %s", clockTime(p.largerSince.Add(patience)))}
	}
	return action, Hold{}
}

// reach is the share of the demand that the job could handle at a size.
func (p *planner) reach(parallelism []int) float64 {
	reach := math.Inf(1)
	for i := range p.Sizes.Vertices {
		if v := &p.Sizes.Vertices[i]; v.PerSubtask.Known && v.Size.Demand > 0 {
			reach = min(reach, min(v.PerSubtask.Value*v.Spread.Effective(parallelism[i]), v.StoreCeiling.Or(math.Inf(1)))/v.Size.Demand)
		}
	}
	return min(reach, math.MaxFloat32)
}

// wantSmaller picks the smallest size that has been enough for long enough to repay a restart.
func (p *planner) wantSmaller() (*Action, Hold) {
	p.rememberSmaller()
	if len(p.smaller) == 0 {
		return nil, Hold{UpToDate, "the job runs what is advised"}
	}
	due := func(w wish) time.Time { return w.since.Add(p.scaleDownAfter(w.sizes)) }
	first := slices.MinFunc(p.smaller, func(a, b wish) int { return due(a).Compare(due(b)) })
	// Load that fell during a sample leaves a size in between, which is not worth a restart of its own.
	chosen := first
	for _, w := range p.smaller {
		if due(w).Sub(due(first)) <= p.Window && p.slots(w.sizes) < p.slots(chosen.sizes) {
			chosen = w
		}
	}
	if p.now.Before(due(chosen)) || p.Sizes.Settling || p.now.Sub(p.risenAt) < p.Window {
		return nil, Hold{Waiting, fmt.Sprintf("shrinking to %s repays a restart of %s if the load stays low until %s",
			phrase.Count(p.slots(chosen.sizes), "slot"), phrase.Duration(p.RestartCost()), clockTime(due(chosen)))}
	}
	return p.newAction(ScaleDown, chosen.sizes), Hold{}
}

// rememberSmaller keeps, oldest and largest first, the most that has been advised since each time.
func (p *planner) rememberSmaller() {
	if len(p.smaller) > 0 && p.slots(p.Sizes.Target) > p.slots(p.smaller[len(p.smaller)-1].sizes) {
		p.risenAt = p.now
	}
	var kept []wish
	for _, w := range append(p.smaller, wish{p.now, p.Sizes.Target}) {
		sizes := make([]int, len(w.sizes))
		for i := range sizes {
			sizes[i] = max(w.sizes[i], p.Sizes.Target[i])
		}
		larger := p.current
		if len(kept) > 0 {
			larger = kept[len(kept)-1].sizes
		}
		if p.slots(sizes) < p.slots(larger) {
			kept = append(kept, wish{w.since, sizes})
		}
	}
	p.smaller = kept
}

func (p *planner) scaleDownAfter(sizes []int) time.Duration {
	if p.policy.ScaleDownAfter.Known {
		return seconds(p.policy.ScaleDownAfter.Value)
	}
	saving := 1 - float64(p.slots(sizes))/float64(p.slots(p.current))
	return max(seconds(restartPrice*p.RestartCost().Seconds()/saving), 2*p.Window) << p.Regrets
}

func (p *planner) cooldown() time.Duration {
	return seconds(p.policy.Cooldown.Or(2 * p.RestartCost().Seconds()))
}

// weighRegret slows the next scale-down when traffic comes back before the last one has paid off, which
// is what ends the see-saw under traffic that comes in waves.
func (p *planner) weighRegret(action *Action) {
	if action.Kind != ScaleUp || p.Placed == nil || p.Placed.Kind != ScaleDown {
		return
	}
	if lasted := p.now.Sub(p.Placed.ConfirmedAt); lasted < max(4*restartPrice*p.RestartCost(), aftermath)<<p.Regrets {
		p.Regrets = min(p.Regrets+1, maxRegrets)
	} else {
		p.Regrets = max(p.Regrets-1, 0)
	}
}

func clockTime(at time.Time) string { return at.UTC().Format("2006-01-02 15:04:05 UTC") }
