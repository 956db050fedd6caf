package sim

import (
	"math"
	"slices"
	"time"

	"github.com/streamadvisor/streamadvisor/internal/job"
)

const (
	version     = "2.2.0"
	taskManager = "simulated"
	recordBytes = 100
)

// Sample is what an observer would read now, with the activity of the vertices in inspect.
func (j *Job) Sample(inspect []string) *job.Sample {
	if j.cached == nil || !j.cached.TasksRunning || j.now.Sub(j.cached.At) >= j.MetricsCache {
		j.cached = j.read()
	}
	sample := *j.cached
	sample.At, sample.Vertices = j.now, slices.Clone(sample.Vertices)
	sample.Checkpoints = job.Checkpoints{Known: true}
	if j.CheckpointInterval > 0 {
		sample.Checkpoints = job.Checkpoints{
			Known: true, Enabled: true, Interval: j.CheckpointInterval, Timeout: 10 * time.Minute,
			LastAt: j.checkpointAt, LastDuration: 50 * time.Millisecond, RestoredFrom: j.restoredFrom,
			FailedInARow: j.failedCheckpoints, FailureCause: "Checkpoint expired before completing.",
		}
	}
	for i := range sample.Vertices {
		vertex := &sample.Vertices[i]
		if !j.DefaultScheduler {
			vertex.Requested = j.requested[i]
		}
		if slices.Contains(inspect, vertex.ID) {
			vertex.Activity = j.activity(i)
		}
	}
	return &sample
}

func (j *Job) activity(index int) job.Activity {
	if j.Vertices[index].CallsStore {
		return job.Waiting
	}
	return job.Computing
}

func (j *Job) read() *job.Sample {
	used := slices.Max(j.Parallelism())
	sample := &job.Sample{
		At: j.now, ID: j.ID(), Name: j.Name, State: job.Running, FlinkVersion: version, Failures: j.failures,
		Submitted: j.deployedAt.UnixMilli(), Attempt: j.runningAt.UnixMilli(), Since: j.runningAt, TasksRunning: true,
		Cluster: job.Cluster{
			Known: true, Elastic: j.Slots == 0 || j.Elastic, Adaptive: !j.DefaultScheduler, FreeSlots: max(j.Slots-used, 0),
			TaskManagers: []job.TaskManager{{ID: taskManager, Slots: 4, Cores: 4, MemoryBytes: 8 << 30, HeapBytes: 4 << 30}},
		},
	}
	if j.now.Before(j.runningAt) {
		sample.State, sample.Since, sample.TasksRunning = job.Restarting, j.runningAt.Add(-j.Downtime), false
	}
	for i := range j.Vertices {
		spec := &j.Vertices[i]
		vertex := job.Vertex{
			ID: VertexID(i), Name: spec.Name, Parallelism: j.tasks[i].parallelism, MaxParallelism: spec.KeyGroups,
			Inputs: spec.Inputs, CallsStore: spec.CallsStore, Buffered: spec.Buffered,
		}
		if sample.TasksRunning {
			j.readCounters(i, &vertex)
		}
		sample.Vertices = append(sample.Vertices, vertex)
	}
	return sample
}

func (j *Job) readCounters(index int, vertex *job.Vertex) {
	t, clock := &j.tasks[index], job.Measured(j.now.Sub(j.runningAt).Seconds())
	count := func(total, share float64) job.Number { return job.Measured(math.Floor(total * share)) }
	vertex.Subtasks = make([]job.Subtask, t.parallelism)
	for i, share := range t.shares {
		subtask := job.Subtask{
			TaskManager: taskManager, Clock: clock, Busy: job.Measured(t.busy * share), BackPressured: job.Measured(t.backPressured * share / t.hottest),
			RecordsIn: count(t.in, share), RecordsOut: count(t.out, share),
			BytesIn: count(t.in*recordBytes, share), BytesOut: count(t.out*recordBytes, share),
		}
		vertex.Subtasks[i] = subtask
		if vertex.IsSource() {
			vertex.Source.Readers = append(vertex.Source.Readers, job.Reader{Clock: clock, Emitted: subtask.RecordsIn, Pending: count(t.queue, share)})
		}
	}
	vertex.Source.Partitions = j.Vertices[index].Partitions
}
