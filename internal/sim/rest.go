package sim

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/streamadvisor/streamadvisor/internal/job"
)

type object = map[string]any

// Cluster serves jobs as Flink's REST API. The jobs move only when it is asked or told to move them.
type Cluster struct {
	mutex sync.Mutex
	jobs  []*Job
	now   func() time.Time
	mux   *http.ServeMux
}

// NewCluster serves the jobs as they stand at now(). The first one sets the cluster's configuration.
func NewCluster(now func() time.Time, jobs ...*Job) *Cluster {
	c := &Cluster{jobs: jobs, now: now, mux: http.NewServeMux()}
	c.route("GET /jobs/overview", c.overview)
	c.route("GET /config", func(*http.Request, *Job) any { return object{"flink-version": version} })
	c.route("GET /jobmanager/config", configuration)
	c.route("GET /taskmanagers", taskManagers)
	c.route("GET /taskmanagers/{manager}/metrics", func(*http.Request, *Job) any { return []object{} })
	c.route("GET /taskmanagers/{manager}/thread-dump", c.threadDump)
	c.route("GET /jobs/{job}", details)
	c.route("GET /jobs/{job}/exceptions", exceptions)
	c.route("GET /jobs/{job}/checkpoints/config", checkpointConfig)
	c.route("GET /jobs/{job}/checkpoints", checkpoints)
	c.route("GET /jobs/{job}/resource-requirements", requirements)
	c.route("PUT /jobs/{job}/resource-requirements", rescale)
	c.route("GET /jobs/{job}/vertices/{vertex}", ofVertex(subtasks))
	c.route("GET /jobs/{job}/vertices/{vertex}/metrics", ofVertex(readerMetrics))
	c.route("GET /jobs/{job}/vertices/{vertex}/subtasks/metrics", ofVertex(metricNames))
	return c
}

// Do runs change while no request is being served, on jobs that are up to date.
func (c *Cluster) Do(change func()) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, j := range c.jobs {
		j.AdvanceTo(c.now())
	}
	change()
}

func (c *Cluster) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.Do(func() { c.mux.ServeHTTP(w, r) })
}

// route takes a handler that returns the answer, or an int for an HTTP error.
func (c *Cluster) route(pattern string, handle func(*http.Request, *Job) any) {
	c.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		var answer any = http.StatusNotFound
		if index := slices.IndexFunc(c.jobs, func(j *Job) bool { return r.PathValue("job") == "" || r.PathValue("job") == j.ID() }); index >= 0 {
			answer = handle(r, c.jobs[index])
		}
		if status, failed := answer.(int); failed {
			w.WriteHeader(status)
			answer = object{"errors": []string{http.StatusText(status)}}
		}
		_ = json.NewEncoder(w).Encode(answer) // the client has gone
	})
}

func (c *Cluster) overview(*http.Request, *Job) any {
	var jobs []object
	for _, j := range c.jobs {
		jobs = append(jobs, object{"jid": j.ID(), "name": j.Name, "state": j.Sample(nil).State, "start-time": j.deployedAt.UnixMilli()})
	}
	return object{"jobs": jobs}
}

func configuration(_ *http.Request, j *Job) any {
	cluster, entries := j.Sample(nil).Cluster, []object{}
	if cluster.Adaptive {
		entries = append(entries, object{"key": "jobmanager.scheduler", "value": "adaptive"})
	}
	if cluster.Elastic {
		entries = append(entries, object{"key": "execution.target", "value": "kubernetes-application"})
	}
	return entries
}

func taskManagers(_ *http.Request, j *Job) any {
	cluster := j.Sample(nil).Cluster
	manager := cluster.TaskManagers[0]
	return object{"taskmanagers": []object{{
		"id": manager.ID, "slotsNumber": manager.Slots, "freeSlots": cluster.FreeSlots, "hardware": object{"cpuCores": manager.Cores},
		"memoryConfiguration": object{"totalProcessMemory": manager.MemoryBytes, "taskHeap": manager.HeapBytes},
	}}}
}

func (c *Cluster) threadDump(*http.Request, *Job) any {
	frames := map[job.Activity]string{job.Waiting: "java.base/sun.nio.ch.Net.poll(Native Method)", job.Computing: "example.Work.map(Work.java:1)"}
	var threads []object
	for _, j := range c.jobs {
		for i := range j.Vertices {
			name := fmt.Sprintf("%s (1/%d)#0", restName(&j.Sample(nil).Vertices[i]), j.tasks[i].parallelism)
			threads = append(threads, object{"threadName": name, "stringifiedThreadInfo": fmt.Sprintf("%q Id=1 RUNNABLE\n\tat %s\n", name, frames[j.activity(i)])})
		}
	}
	return object{"threadInfos": threads}
}

func restName(vertex *job.Vertex) string {
	if vertex.CallsStore {
		return vertex.Name + ": Writer"
	}
	return vertex.Name
}

func details(_ *http.Request, j *Job) any {
	sample := j.Sample(nil)
	var vertices, nodes []object
	for i := range sample.Vertices {
		vertex := &sample.Vertices[i]
		var inputs []object
		for _, input := range vertex.Inputs {
			inputs = append(inputs, object{"id": VertexID(input.From), "ship_strategy": input.Shipping})
		}
		nodes = append(nodes, object{"id": vertex.ID, "description": restName(vertex), "inputs": inputs})
		vertices = append(vertices, object{
			"id": vertex.ID, "name": restName(vertex), "parallelism": vertex.Parallelism, "maxParallelism": vertex.MaxParallelism,
			"start-time": sample.Since.UnixMilli(), "tasks": object{"RUNNING": len(vertex.Subtasks)},
		})
	}
	return object{
		"jid": sample.ID, "name": sample.Name, "state": sample.State, "start-time": sample.Submitted, "now": j.now.UnixMilli(),
		"timestamps": object{string(sample.State): sample.Since.UnixMilli()}, "vertices": vertices, "plan": object{"nodes": nodes},
	}
}

func exceptions(_ *http.Request, j *Job) any {
	entries := []object{}
	for _, failure := range j.failures {
		entries = append(entries, object{"stacktrace": failure.Trace, "timestamp": failure.At.UnixMilli()})
	}
	return object{"exceptionHistory": object{"entries": entries}}
}

func checkpointConfig(_ *http.Request, j *Job) any {
	if checkpoints := j.Sample(nil).Checkpoints; checkpoints.Enabled {
		return object{"interval": checkpoints.Interval.Milliseconds(), "timeout": checkpoints.Timeout.Milliseconds()}
	}
	return http.StatusNotFound
}

func checkpoints(_ *http.Request, j *Job) any {
	state, latest := j.Sample(nil).Checkpoints, object{}
	history := slices.Repeat([]object{{"status": "FAILED", "failure_message": state.FailureCause}}, min(state.FailedInARow, 8))
	completed := func(at time.Time) object {
		return object{"id": at.Unix(), "status": "COMPLETED", "trigger_timestamp": at.UnixMilli(), "end_to_end_duration": state.LastDuration.Milliseconds()}
	}
	if !state.LastAt.IsZero() {
		latest["completed"], history = completed(state.LastAt), append(history, completed(state.LastAt))
	}
	if !state.RestoredFrom.IsZero() {
		latest["restored"], history = object{"id": state.RestoredFrom.Unix()}, append(history, completed(state.RestoredFrom))
	}
	return object{"latest": latest, "history": history}
}

func requirements(_ *http.Request, j *Job) any {
	if j.DefaultScheduler {
		return http.StatusInternalServerError
	}
	answer := object{}
	for i, parallelism := range j.requested {
		answer[VertexID(i)] = object{"parallelism": object{"lowerBound": 1, "upperBound": parallelism}}
	}
	return answer
}

func rescale(r *http.Request, j *Job) any {
	if j.DefaultScheduler {
		return http.StatusInternalServerError
	}
	var request map[string]struct {
		Parallelism struct{ LowerBound, UpperBound int }
	}
	if json.NewDecoder(r.Body).Decode(&request) != nil || len(request) != len(j.Vertices) {
		return http.StatusBadRequest
	}
	parallelism := make([]int, len(j.Vertices))
	for i := range parallelism {
		bounds := request[VertexID(i)].Parallelism
		if bounds.LowerBound < 1 || bounds.LowerBound > bounds.UpperBound || bounds.UpperBound > j.Vertices[i].KeyGroups {
			return http.StatusBadRequest
		}
		parallelism[i] = bounds.UpperBound
	}
	j.Rescale(parallelism)
	return object{}
}

func ofVertex(handle func(*http.Request, *job.Vertex) any) func(*http.Request, *Job) any {
	return func(r *http.Request, j *Job) any {
		vertices := j.Sample(nil).Vertices
		if index := slices.IndexFunc(vertices, func(v job.Vertex) bool { return v.ID == r.PathValue("vertex") }); index >= 0 {
			return handle(r, &vertices[index])
		}
		return http.StatusNotFound
	}
}

func times(subtask *job.Subtask) (busy, idle, backPressured float64) {
	busy, backPressured = subtask.Busy.Value*1000, subtask.BackPressured.Value*1000
	return busy, max(subtask.Clock.Value*1000-busy-backPressured, 0), backPressured
}

func subtasks(_ *http.Request, vertex *job.Vertex) any {
	listed := make([]object, len(vertex.Subtasks))
	for i := range vertex.Subtasks {
		subtask := &vertex.Subtasks[i]
		busy, idle, backPressured := times(subtask)
		// The fields that nobody reads are here because they are most of what a client has to parse.
		listed[i] = object{
			"subtask": i, "status": "RUNNING", "attempt": 0, "endpoint": "10.0.0.1:35965", "taskmanager-id": subtask.TaskManager,
			"start-time": 1798877815486, "start_time": 1798877815486, "end-time": -1, "duration": int(subtask.Clock.Value * 1000),
			"status-duration": object{"CREATED": 38, "DEPLOYING": 284, "SCHEDULED": 26, "INITIALIZING": 207, "RUNNING": int(subtask.Clock.Value * 1000)},
			"metrics": object{
				"read-records": subtask.RecordsIn.Value, "write-records": subtask.RecordsOut.Value,
				"read-bytes": subtask.BytesIn.Value, "write-bytes": subtask.BytesOut.Value,
				"read-records-complete": true, "write-records-complete": true, "read-bytes-complete": true, "write-bytes-complete": true,
				"accumulated-busy-time": int(busy), "accumulated-idle-time": int(idle), "accumulated-backpressured-time": int(backPressured),
			},
		}
	}
	return object{"subtasks": listed}
}

const (
	emittedMetric = "Source__in.numRecordsOut"
	pendingMetric = "Source__in.pendingRecords"
	sendMetric    = "out__Writer.currentSendTime"
)

func metricNames(r *http.Request, vertex *job.Vertex) any {
	names := []object{}
	if r.URL.Query().Has("get") {
		return names
	}
	if vertex.IsSource() {
		names = append(names, object{"id": emittedMetric}, object{"id": pendingMetric})
	}
	for partition := range vertex.Source.Partitions {
		names = append(names, object{"id": fmt.Sprintf("Source__in.KafkaSourceReader.topic.in.partition.%d.currentOffset", partition)})
	}
	if vertex.Buffered {
		names = append(names, object{"id": sendMetric})
	}
	return names
}

func readerMetrics(r *http.Request, vertex *job.Vertex) any {
	found := []object{}
	for id := range strings.SplitSeq(r.URL.Query().Get("get"), ",") {
		prefix, name, _ := strings.Cut(id, ".")
		index, err := strconv.Atoi(prefix)
		if err != nil || index < 0 || index >= len(vertex.Source.Readers) {
			continue
		}
		busy, idle, backPressured := times(&vertex.Subtasks[index])
		reader := vertex.Source.Readers[index]
		if value, ok := map[string]float64{
			"accumulateBusyTimeMs": busy, "accumulateIdleTimeMs": idle, "accumulateBackPressuredTimeMs": backPressured,
			emittedMetric: reader.Emitted.Value, pendingMetric: reader.Pending.Value,
		}[name]; ok {
			found = append(found, object{"id": id, "value": strconv.FormatFloat(value, 'f', 0, 64)})
		}
	}
	return found
}
