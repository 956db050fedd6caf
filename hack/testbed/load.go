package testbed

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// produceInterval is far below any metrics window, yet spares the broker a request per record.
const produceInterval = 50 * time.Millisecond

// Load describes traffic. Values look like {"key":"k17","seq":1,"ts":1700000000000,"pad":"xx"}.
type Load struct {
	Topic             string
	RecordsPerSecond  float64
	PayloadBytes      int     // each value is padded to this size
	Keys              int     // distinct keys, taken in turn; 10000 by default
	HotKeyShare       float64 // the share of records with key k0
	HotPartitionShare float64 // the share of records in partition 0
	Backlog           int     // records written at once, before the steady rate begins
}

// A Producer writes a Load until it is stopped.
type Producer struct {
	load             Load
	client           *kgo.Client
	keys, partitions rotation
	sequence         int64
	sent             atomic.Int64
	rate             atomic.Value // float64
	stop             context.CancelFunc
	running          sync.WaitGroup
}

// Produce returns once the broker has the backlog. The topic must exist.
func (k *Kafka) Produce(ctx context.Context, load Load) (*Producer, error) {
	topics, err := k.admin.ListTopics(ctx, load.Topic)
	if err == nil {
		err = topics.Error()
	}
	if err != nil {
		return nil, fmt.Errorf("producing to %s: %w", load.Topic, err)
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(k.Address), kgo.DefaultProduceTopic(load.Topic),
		kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerBatchCompression(kgo.NoCompression()),
		// Small batches, so that a consumer of a backlog alternates between partitions.
		kgo.ProducerBatchMaxBytes(int32(16<<10+2*load.PayloadBytes)),
		kgo.DisableIdempotentWrite(), kgo.DisableClientMetrics())
	if err != nil {
		return nil, err
	}
	p := &Producer{
		load:       load,
		client:     client,
		keys:       rotation{size: cmp.Or(load.Keys, 10000), hotShare: load.HotKeyShare},
		partitions: rotation{size: len(topics[load.Topic].Partitions), hotShare: load.HotPartitionShare},
	}
	for range load.Backlog {
		p.send(ctx)
	}
	if err := client.Flush(ctx); err != nil || p.Sent() < int64(load.Backlog) {
		client.Close()
		return nil, cmp.Or(err, fmt.Errorf("%s took %d of %d records", load.Topic, p.Sent(), load.Backlog))
	}
	p.SetRate(load.RecordsPerSecond)
	ctx, p.stop = context.WithCancel(context.WithoutCancel(ctx))
	p.running.Go(func() { p.run(ctx) })
	return p, nil
}

// SetRate changes the records per second.
func (p *Producer) SetRate(recordsPerSecond float64) { p.rate.Store(recordsPerSecond) }

// Sent counts the records that the broker has acknowledged. It is final after Stop.
func (p *Producer) Sent() int64 { return p.sent.Load() }

// AwaitSent returns once the broker has acknowledged so many records.
func (p *Producer) AwaitSent(ctx context.Context, records int64) error {
	return await(ctx, func(context.Context) error {
		if sent := p.Sent(); sent < records {
			return fmt.Errorf("%d of %d records are sent", sent, records)
		}
		return nil
	})
}

// Stop ends the load.
func (p *Producer) Stop() {
	p.stop()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	// The broker may be gone already, in which case only Close unblocks the sender.
	_ = p.client.Flush(ctx)
	p.client.Close()
	p.running.Wait()
}

func (p *Producer) run(ctx context.Context) {
	due, last := 0.0, time.Now()
	for sleep(ctx, produceInterval) {
		now := time.Now()
		due += p.rate.Load().(float64) * now.Sub(last).Seconds()
		last = now
		for ; due >= 1 && ctx.Err() == nil; due-- {
			p.send(context.WithoutCancel(ctx))
		}
	}
}

func (p *Producer) send(ctx context.Context) {
	p.sequence++
	now := time.Now()
	key := fmt.Appendf(nil, "k%d", p.keys.next())
	value := fmt.Appendf(nil, `{"key":"%s","seq":%d,"ts":%d,"pad":"`, key, p.sequence, now.UnixMilli())
	value = append(value, bytes.Repeat([]byte("x"), max(0, p.load.PayloadBytes-len(value)-2))...)
	value = append(value, `"}`...)
	record := &kgo.Record{Key: key, Value: value, Timestamp: now, Partition: int32(p.partitions.next())}
	p.client.Produce(ctx, record, func(_ *kgo.Record, err error) {
		if err == nil {
			p.sent.Add(1)
		}
	})
}

// A rotation yields 0 to size-1 in turn. With a hot share, 0 gets exactly that and the rest take turns.
type rotation struct {
	size     int
	hotShare float64
	hotDue   float64
	turn     int
}

func (r *rotation) next() int {
	first := 0
	if r.hotShare > 0 && r.size > 1 {
		if r.hotDue += r.hotShare; r.hotDue >= 1 {
			r.hotDue--
			return 0
		}
		first = 1
	}
	r.turn++
	return first + (r.turn-1)%(r.size-first)
}
