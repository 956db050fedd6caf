package capacity

import (
	"slices"

	"github.com/streamadvisor/streamadvisor/internal/advisor/window"
	"github.com/streamadvisor/streamadvisor/internal/job"
)

const (
	exhaustedCPU = 0.85
	// exhaustedMemory is the share of time in garbage collection. A full heap alone is normal for a JVM.
	exhaustedMemory = 0.25
)

// Pressure is a TaskManager that has run out of something. It is zero when none has.
type Pressure struct {
	window.TaskManager
	CPU, Memory bool
}

// Exhausted reports whether the TaskManager lacks anything.
func (p Pressure) Exhausted() bool { return p.CPU || p.Memory }

// Pressure looks at the TaskManager that runs the vertex's busiest subtask.
func (p Profile) Pressure(vertex *job.Vertex, rates *window.Vertex, managers []window.TaskManager) Pressure {
	if !rates.Saturated() {
		return Pressure{}
	}
	host := slices.IndexFunc(managers, func(m window.TaskManager) bool { return m.ID == vertex.Subtasks[rates.Hottest].TaskManager })
	if host < 0 {
		return Pressure{}
	}
	manager := managers[host]
	// A vertex that waits needs no core, however busy its neighbours are.
	computes := p.Activity != job.Waiting && p.Activity != job.Sleeping
	return Pressure{
		TaskManager: manager,
		CPU:         computes && manager.CoresUsed.Per(manager.Cores).AtLeast(exhaustedCPU),
		Memory:      manager.Paused.AtLeast(exhaustedMemory),
	}
}
