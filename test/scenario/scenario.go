// Package scenario lists jobs whose right advice is known. The live tests run them on real Flink, and
// the replay tests check recordings of those runs against the same expectations.
package scenario

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/streamadvisor/streamadvisor/api/v1alpha1"
	"github.com/streamadvisor/streamadvisor/hack/testbed"
	"github.com/streamadvisor/streamadvisor/internal/advisor"
	"github.com/streamadvisor/streamadvisor/internal/advisor/verdict"
	"github.com/streamadvisor/streamadvisor/internal/report"
)

// Scenario is a job under a load, and what must be said of it.
type Scenario struct {
	Name string
	// Main scenarios run live in every test run, and Old ones also on Flink 1.18 and 1.15.
	Main, Old bool
	// Cluster, if set, gives the job a cluster of its own, which runs while no other scenario does.
	Cluster *testbed.FlinkOptions
	Topics  []Topic
	// Store, if set, is started for the operators that have Store set to anything, and for SQL's {store}.
	Store *Store
	// Quota, if set, limits the bytes per second of the job's Kafka producers.
	Quota     int
	Operators []testbed.Operator
	SQL       []string
	// Then runs once after the first advice; what is expected is the advice of a window later.
	Then func(ctx context.Context, run *Run, advised *v1alpha1.Recommendation) error
	Want Want
}

// RunsOn reports whether the scenario is run on a Flink version.
func (s *Scenario) RunsOn(version string) bool {
	return s.Old || version != "1.18" && version != "1.15"
}

// Topic is a topic of the scenario with its load. A topic without a rate is for a sink.
type Topic struct {
	Partitions int
	testbed.Load
}

// Store is a database with a fixed latency, and perhaps a ceiling in calls per second.
type Store struct {
	Latency time.Duration
	Ceiling float64
}

// Want is the right advice.
type Want struct {
	// Verdict is the right one, and Or another where that depends on the second in which it is asked.
	Verdict, Or verdict.Verdict
	// Busy has, for a part of a vertex's name, the subtasks that its work keeps fully busy.
	Busy map[string]float64
	// Exactly has, for a part of a vertex's name, a size that leaves no room for error.
	Exactly map[string]int32
	// Unchanged means that every vertex must keep its size.
	Unchanged bool
	// Doubtful means that confidence must be Low.
	Doubtful bool
	Summary  []string
	Finding  string
}

// Policy is that of advise with its default window.
func Policy() *advisor.Policy {
	policy := advisor.DefaultPolicy()
	policy.Window = 30 * time.Second
	return policy
}

// RecordingPath is where a scenario's run on a Flink version is kept.
func RecordingPath(version, name string) string {
	return filepath.Join(testbed.Root(), "test", "replay", "testdata", "flink-"+version, name+".json.gz")
}

// Check compares advice with the truth.
func (w Want) Check(t *testing.T, status *v1alpha1.Status) {
	t.Helper()
	defer func() {
		if t.Failed() {
			t.Logf("the advice was:\n%s", report.Describe(status))
		}
	}()
	t.Logf("%s: %s", status.Verdict, status.Summary)
	if status.Verdict != string(w.Verdict) && status.Verdict != string(w.Or) {
		t.Fatalf("verdict %s, want %s", status.Verdict, w.Verdict)
	}
	for _, part := range w.Summary {
		if !strings.Contains(string(status.Summary), part) {
			t.Errorf("the summary lacks %q", part)
		}
	}
	if w.Finding != "" && !slices.ContainsFunc(status.Findings, func(f v1alpha1.Finding) bool { return string(f.Reason) == w.Finding }) {
		t.Errorf("no finding %s", w.Finding)
	}
	if w.Verdict == verdict.Failing {
		return
	}
	if w.Doubtful && status.Recommendation.Confidence != string(advisor.Low) {
		t.Errorf("confidence %s, want Low", status.Recommendation.Confidence)
	}
	for _, vertex := range status.Recommendation.Vertices {
		if w.Unchanged && vertex.Recommended != vertex.Current {
			t.Errorf("%s goes from %d to %d, want no change", vertex.Name, vertex.Current, vertex.Recommended)
		}
	}
	for name, want := range w.Exactly {
		if got := Vertex(t, status.Recommendation, name).Recommended; got != want {
			t.Errorf("%s gets %d, want %d", name, got, want)
		}
	}
	for name, busy := range w.Busy {
		vertex := Vertex(t, status.Recommendation, name)
		got, truth := float64(vertex.Recommended), math.Ceil(busy*1.25)
		t.Logf("%s: advised %.0f, truth %.0f", name, got, truth)
		if math.Abs(got-truth) > max(0.15*truth, step(&vertex, truth)) || got < busy {
			t.Errorf("%s gets %.0f, and the truth is %.0f", name, got, truth)
		}
	}
}

// step is how many subtasks more it takes to relieve the fullest one of a partition or key group.
func step(vertex *v1alpha1.Vertex, parallelism float64) float64 {
	buckets := 128.0
	if vertex.Partitions != nil {
		buckets = float64(*vertex.Partitions)
	}
	return max(math.Ceil(buckets/max(math.Ceil(buckets/parallelism)-1, 1))-parallelism, 1)
}

// Vertex finds the first vertex with part in its name.
func Vertex(t *testing.T, recommendation *v1alpha1.Recommendation, part string) v1alpha1.Vertex {
	t.Helper()
	index := slices.IndexFunc(recommendation.Vertices, func(v v1alpha1.Vertex) bool { return strings.Contains(string(v.Name), part) })
	if index < 0 {
		t.Fatalf("no vertex is named like %q", part)
	}
	return recommendation.Vertices[index]
}

// Run is a scenario's job on a real cluster.
type Run struct {
	Flink     *testbed.Flink
	JobID     string
	Producers []*testbed.Producer
	Store     *testbed.Store
	// Prefix is in front of the names of the run's topics.
	Prefix string
}

// warmUpSeconds of load fill the five-second gauges, which are all that Flink 1.15 has.
const warmUpSeconds = 6

// Start submits the job, starts the load once it runs, and returns when that has flowed a little. Stop must be called even if it fails.
func (s *Scenario) Start(ctx context.Context, kafka *testbed.Kafka, flink *testbed.Flink) (run *Run, err error) {
	run = &Run{Flink: flink, Prefix: fmt.Sprintf("%s-%d-", s.Name, time.Now().UnixNano())}
	for _, topic := range s.Topics {
		if err := kafka.CreateTopic(ctx, run.Prefix+topic.Topic, topic.Partitions); err != nil {
			return run, err
		}
	}
	if s.Store != nil {
		if run.Store, err = testbed.StartStore(s.Store.Latency, s.Store.Ceiling); err != nil {
			return run, err
		}
	}
	if s.Quota > 0 {
		if err := kafka.LimitProducers(ctx, run.Prefix, s.Quota); err != nil {
			return run, err
		}
	}
	if run.JobID, err = s.submit(ctx, run, kafka); err != nil {
		return run, err
	}
	if err := flink.AwaitRunning(ctx, run.JobID); err != nil {
		return run, err
	}
	for _, topic := range s.Topics {
		if topic.Topic = run.Prefix + topic.Topic; topic.RecordsPerSecond > 0 {
			producer, err := kafka.Produce(ctx, topic.Load)
			if err != nil {
				return run, err
			}
			run.Producers = append(run.Producers, producer)
		}
	}
	first := s.Topics[0]
	return run, run.Producers[0].AwaitSent(ctx, int64(first.Backlog)+int64(warmUpSeconds*first.RecordsPerSecond))
}

func (s *Scenario) submit(ctx context.Context, run *Run, kafka *testbed.Kafka) (string, error) {
	var store string
	if run.Store != nil {
		store = run.Store.Address
	}
	if len(s.SQL) > 0 {
		job := testbed.SQLJob{Name: s.Name, Config: map[string]string{"parallelism.default": "2", "execution.checkpointing.interval": "10s"}}
		for _, statement := range s.SQL {
			job.Statements = append(job.Statements, strings.NewReplacer("{kafka}", kafka.Address, "{store}", store, "{prefix}", run.Prefix).Replace(statement))
		}
		return run.Flink.SubmitSQL(ctx, job)
	}
	job := testbed.Job{Name: s.Name, Kafka: kafka.Address, CheckpointInterval: 5 * time.Second, Operators: slices.Clone(s.Operators)}
	for i := range job.Operators {
		operator := &job.Operators[i]
		if operator.Topic != "" {
			operator.Topic = run.Prefix + operator.Topic
		}
		if operator.Store != "" {
			operator.Store = store
		}
		if operator.Sink && s.Quota > 0 {
			operator.Properties = map[string]string{"client.id": run.Prefix, "buffer.memory": "65536"}
		}
	}
	return run.Flink.Submit(ctx, job)
}

// Stop ends the job and its load.
func (r *Run) Stop(ctx context.Context) {
	for _, producer := range r.Producers {
		producer.Stop()
	}
	if r.JobID != "" {
		_ = r.Flink.Cancel(ctx, r.JobID) // the cluster goes soon anyway
	}
	if r.Store != nil {
		r.Store.Stop()
	}
}

// Apply rescales the job as advised.
func Apply(ctx context.Context, run *Run, advised *v1alpha1.Recommendation) error {
	sizes := map[string]int{}
	for _, vertex := range advised.Vertices {
		sizes[string(vertex.ID)] = int(vertex.Recommended)
	}
	return run.Flink.Rescale(ctx, run.JobID, sizes)
}
