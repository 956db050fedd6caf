package advisor

import (
	"time"

	"github.com/streamadvisor/streamadvisor/internal/advisor/demand"
	"github.com/streamadvisor/streamadvisor/internal/advisor/sizing"
	"github.com/streamadvisor/streamadvisor/internal/advisor/verdict"
	"github.com/streamadvisor/streamadvisor/internal/advisor/window"
	"github.com/streamadvisor/streamadvisor/internal/finding"
	"github.com/streamadvisor/streamadvisor/internal/job"
)

// Confidence says how far the sizes can be trusted.
type Confidence string

// Low means that Doubts names something unproven or missing; High needs an hour of measurement besides.
const (
	Low    Confidence = "Low"
	Medium Confidence = "Medium"
	High   Confidence = "High"
)

// Advice is the core's answer to one sample.
type Advice struct {
	verdict.Judgement
	// Recommendation is nil while the job is not running or not yet measured.
	Recommendation *Recommendation
	Findings       []finding.Finding
	// LosesState says why a change of the job's spec would lose its state; empty when it would not.
	LosesState string
	// SampleIn, unless 0, is when another sample would bring the first advice sooner.
	SampleIn time.Duration
	// Inspect lists the vertices whose threads the next sample should look at.
	Inspect []string
}

// Recommendation is how large a measured job should be.
type Recommendation struct {
	Vertices     []verdict.Vertex
	TaskManagers []window.TaskManager
	Resources    sizing.Resources
	// Target is what is safe to run now. It leaves out a scale-down that needs more history, and a
	// scale-up that the cluster has no room for.
	Target     job.Sizes
	Lag        demand.Lag
	KeepingUp  bool
	SizedFor   float64
	Confidence Confidence
	Doubts     []string
	// ObservedFor is how much traffic the peak was taken from.
	ObservedFor time.Duration
}
