package flink

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/streamadvisor/streamadvisor/internal/job"
)

// catalog holds what a vertex's list of metrics tells. The names carry the operator's own, rewritten by
// Flink, so they are found by their ending.
type catalog struct {
	emitted, pending, eventLag         string
	fetches, fetched                   string
	partitions                         int
	sendTime, throttleTime, sendErrors string
	async                              bool
}

var partitionMetric = regexp.MustCompile(`\.topic\..*\.partition\.\d+\.currentOffset$`)

func (c *Client) readCatalog(ctx context.Context, vertexPath string, vertex *job.Vertex) (catalog, error) {
	var found catalog
	if vertex.IsSource() || vertex.CallsStore {
		var listed []metric
		if err := c.get(ctx, vertexPath+"/subtasks/metrics", &listed); err != nil {
			return catalog{}, err
		}
		names := make([]string, len(listed))
		for i := range listed {
			names[i] = listed[i].ID
		}
		slices.Sort(names)
		found = catalogOf(names)
	}

	// An asynchronous operator posts a mail for every result, and nothing else gives away one that was renamed.
	const mails, in, out = "mailboxMailsPerSecond", "numRecordsInPerSecond", "numRecordsOutPerSecond"
	const timerMailsPerSubtask = 7
	meters, err := c.metrics(ctx, vertexPath+"/subtasks/metrics", []string{mails, in, out})
	records := meters[in].Sum.Value
	if vertex.IsSource() {
		records = meters[out].Sum.Value
	}
	found.async = records > 0 && meters[mails].Sum.Value > max(0.8*records, timerMailsPerSubtask*float64(vertex.Parallelism))
	return found, err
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
		fetched:  ending("", ".KafkaSourceReader.KafkaConsumer.records-consumed-total"),
		pending:  ending("", ".pendingRecords"),
		eventLag: ending("", ".currentEmitEventTimeLag", ".currentFetchEventTimeLag"),
		// Kafka's currentSendTime includes the wait in the producer's own queue, which says nothing of the broker.
		sendTime:     ending("", ".KafkaProducer.request-latency-avg", ".currentSendTime"),
		throttleTime: ending("", ".KafkaProducer.produce-throttle-time-avg"),
		sendErrors:   ending("", ".numRecordsSendErrors", ".numRecordsOutErrors"),
	}
	for _, name := range names {
		if strings.HasSuffix(name, ".currentOffset") && partitionMetric.MatchString(name) {
			found.partitions++
		}
	}
	return found
}
