// Command demo shows the advisor at work on an undersized job, on real Kafka, Flink and kube-apiserver.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/streamadvisor/streamadvisor/hack/testbed"
	"github.com/streamadvisor/streamadvisor/internal/cli"
)

const deployment = `apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: orders
spec:
  mode: standalone
  taskManager: {replicas: 3}
  job: {upgradeMode: last-state}
`

const advisor = `apiVersion: streamadvisor.io/v1alpha1
kind: StreamJobAdvisor
metadata:
  name: orders
spec:
  targetRef: {kind: FlinkDeployment, name: orders}
  rest: {url: %q} # there are no Services here
`

func main() {
	keep := flag.Bool("keep", false, "leave everything running until interrupted")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	d := &demo{}
	err := d.run(ctx, *keep)
	d.stop()
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

type demo struct {
	kafka      *testbed.Kafka
	flink      *testbed.Flink
	kubernetes *testbed.Kubernetes
	operator   *testbed.Controller
	load       *testbed.Producer
}

func (d *demo) run(ctx context.Context, keep bool) error {
	say("Starting Kafka, Flink, kube-apiserver and the operator. The first run downloads and builds them.")
	if err := d.start(ctx); err != nil {
		return err
	}
	say("Submitting a job that gets 300 records/s and can do 100.")
	if err := d.submit(ctx); err != nil {
		return err
	}

	say("Applying an advisor. Its first advice takes a minute.")
	manifest := fmt.Sprintf(advisor, d.flink.URL)
	fmt.Print(manifest)
	if _, err := d.kubernetes.Run(ctx, deployment+"---\n"+manifest, "apply", "-f", "-"); err != nil {
		return err
	}
	if err := d.show(ctx, "Advice", "{.status.verdict}", "UnderProvisioned"); err != nil {
		return err
	}

	const toAuto = `{"spec":{"mode":"Auto","goal":{"maxLag":"1m"}}}`
	say("Switching to Auto: kubectl patch sja orders --type merge -p '" + toAuto + "'")
	if _, err := d.kubernetes.Run(ctx, "", "patch", "sja", "orders", "--type", "merge", "-p", toAuto); err != nil {
		return err
	}
	if err := d.show(ctx, "Rescaled and measured again", "{.status.history[0].outcome}", "Succeeded"); err != nil {
		return err
	}
	if err := d.show(ctx, "Caught up", "{.status.verdict}", "RightSized"); err != nil {
		return err
	}
	if keep {
		say("Everything stays up until Ctrl-C. Flink is at " + d.flink.URL + "; in another terminal:")
		fmt.Printf("export KUBECONFIG=%s\n%s get sja\n", d.kubernetes.Kubeconfig, d.kubernetes.Kubectl)
		<-ctx.Done()
	}
	return nil
}

func (d *demo) start(ctx context.Context) error {
	var group errgroup.Group
	group.Go(func() (err error) {
		d.kafka, err = testbed.StartKafka(ctx)
		return err
	})
	group.Go(func() (err error) {
		d.flink, err = testbed.StartFlink(ctx, testbed.FlinkOptions{TaskManagers: 3, Slots: 4})
		return err
	})
	group.Go(func() (err error) {
		if d.kubernetes, err = testbed.StartKubernetes(testbed.FlinkCRDs()); err != nil {
			return err
		}
		kubeconfig, err := d.kubernetes.Install(ctx)
		if err == nil {
			d.operator, err = testbed.StartController(kubeconfig)
		}
		return err
	})
	return group.Wait()
}

func (d *demo) submit(ctx context.Context) error {
	if err := d.kafka.CreateTopic(ctx, "orders", 4); err != nil {
		return err
	}
	jobID, err := d.flink.Submit(ctx, testbed.Job{Name: "orders", Kafka: d.kafka.Address, CheckpointInterval: 10 * time.Second, Operators: []testbed.Operator{
		{Name: "orders", Topic: "orders"},
		{Name: "enrich", Inputs: []string{"orders"}, Parallelism: 2, Cost: 20 * time.Millisecond, Partitioning: "hash"},
		{Name: "score", Inputs: []string{"enrich"}, Parallelism: 2, Cost: 10 * time.Millisecond},
		{Name: "results", Inputs: []string{"score"}, Sink: true},
	}})
	if err != nil {
		return err
	}
	if err := d.flink.AwaitRunning(ctx, jobID); err != nil {
		return err
	}
	d.load, err = d.kafka.Produce(ctx, testbed.Load{Topic: "orders", RecordsPerSecond: 300, PayloadBytes: 1000})
	return err
}

// show waits until a part of the advisor has the given value, and prints what a user would look at.
func (d *demo) show(ctx context.Context, title, path, value string) error {
	started := time.Now()
	err := d.operator.Await(ctx, func(ctx context.Context) error {
		_, err := d.kubernetes.Run(ctx, "", "wait", "sja/orders", "--for", "jsonpath="+path+"="+value)
		return err
	})
	if err != nil {
		return err
	}
	table, err := d.kubernetes.Run(ctx, "", "get", "sja")
	if err != nil {
		return err
	}
	say(fmt.Sprintf("%s, after %.0f s", title, time.Since(started).Seconds()))
	fmt.Printf("$ kubectl get sja\n%s\n$ streamadvisor status orders\n", table)
	if cli.Run(ctx, []string{"status", "orders", "--kubeconfig", d.kubernetes.Kubeconfig}, os.Stdout, os.Stderr) != 0 {
		return errors.New("streamadvisor status failed")
	}
	return nil
}

func (d *demo) stop() {
	if d.load != nil {
		d.load.Stop()
	}
	if d.operator != nil {
		d.operator.Kill()
	}
	if d.kubernetes != nil {
		d.kubernetes.Stop()
	}
	if d.flink != nil {
		d.flink.Stop()
	}
	if d.kafka != nil {
		d.kafka.Stop()
	}
}

func say(text string) { fmt.Printf("\n==> %s\n", text) }
