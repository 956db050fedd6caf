package flink

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/streamadvisor/streamadvisor/internal/job"
)

// catalog holds what a vertex's list of metrics tells. The names carry the operator's own, rewritten by
// Flink, so they are found by their ending.
type catalog struct {
	emitted, pending, eventLag string
	fetches                    string
	// offsets names the offset metrics of each subtask.
	offsets                            [][]string
	partitions                         int
	sendTime, throttleTime, sendErrors string
	async                              bool
}

// maxTrackedPartitions bounds the cost of reading offsets. Larger topics are read fast enough to do without.
const maxTrackedPartitions = 64

var partitionMetric = regexp.MustCompile(`\.topic\..*\.partition\.\d+\.currentOffset$`)

func (c *Client) readCatalog(ctx context.Context, vertexPath string, vertex *job.Vertex) (catalog, error) {
	var found catalog
	if vertex.IsSource() || vertex.CallsStore {
		names, err := c.metricNames(ctx, vertexPath+"/subtasks/metrics")
		if err != nil {
			return catalog{}, err
		}
		found = catalogOf(names)
	}

	var err error
	switch {
	case !vertex.IsSource():
		found.async, err = c.postsMailPerRecord(ctx, vertexPath, vertex.Parallelism)
	case found.partitions > vertex.Parallelism && found.partitions <= maxTrackedPartitions:
		found.offsets, err = c.offsetMetrics(ctx, vertexPath, vertex.Parallelism)
	}
	return found, err
}

func (c *Client) metricNames(ctx context.Context, path string) ([]string, error) {
	var listed []metric
	err := c.get(ctx, path, &listed)
	names := make([]string, len(listed))
	for i := range listed {
		names[i] = listed[i].ID
	}
	slices.Sort(names)
	return names, err
}

// offsetMetrics finds which subtask has which partition.
func (c *Client) offsetMetrics(ctx context.Context, vertexPath string, parallelism int) ([][]string, error) {
	names, err := c.metricNames(ctx, vertexPath+"/metrics")
	offsets := make([][]string, parallelism)
	for _, id := range names {
		prefix, name, _ := strings.Cut(id, ".")
		if subtask, err := strconv.Atoi(prefix); err == nil && subtask >= 0 && subtask < parallelism && isOffset(name) {
			offsets[subtask] = append(offsets[subtask], name)
		}
	}
	return offsets, err
}

func isOffset(name string) bool {
	return strings.HasSuffix(name, ".currentOffset") && partitionMetric.MatchString(name)
}

// postsMailPerRecord finds an asynchronous operator that was renamed, which nothing else gives away.
// Any task also gets a mail for each buffer that wakes it, and a few from timers.
func (c *Client) postsMailPerRecord(ctx context.Context, vertexPath string, parallelism int) (bool, error) {
	const mails, records = "mailboxMailsPerSecond", "numRecordsInPerSecond"
	const local, remote = "numBuffersInLocalPerSecond", "numBuffersInRemotePerSecond"
	const timerMailsPerSubtask = 2
	meters, err := c.metrics(ctx, vertexPath+"/subtasks/metrics", []string{mails, records, local, remote})
	rate := func(name string) float64 { return meters[name].Sum.Value }
	unexplained := rate(mails) - rate(local) - rate(remote) - timerMailsPerSubtask*float64(parallelism)
	return rate(records) > 0 && unexplained > rate(records)/3, err
}

func catalogOf(names []string) catalog {
	ending := func(prefix string, suffixes ...string) string {
		for _, suffix := range suffixes {
			for _, name := range names {
				if strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix) {
					return name
				}
			}
		}
		return ""
	}
	found := catalog{
		// What the source operator emits, before any filter that is chained to it.
		emitted:  ending("Source__", ".numRecordsOut"),
		fetches:  ending("", ".KafkaSourceReader.KafkaConsumer.fetch-total"),
		pending:  ending("", ".pendingRecords"),
		eventLag: ending("", ".currentEmitEventTimeLag", ".currentFetchEventTimeLag"),
		// Kafka's currentSendTime includes the wait in the producer's own queue, which says nothing of the broker.
		sendTime:     ending("", ".KafkaProducer.request-latency-avg", ".currentSendTime"),
		throttleTime: ending("", ".KafkaProducer.produce-throttle-time-avg"),
		sendErrors:   ending("", ".numRecordsSendErrors", ".numRecordsOutErrors"),
	}
	for _, name := range names {
		if isOffset(name) {
			found.partitions++
		}
	}
	return found
}
