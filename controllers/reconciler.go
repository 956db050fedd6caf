// Package controllers runs StreamJobAdvisors: it fetches, calls the core, and writes status once.
package controllers

import (
	"context"
	"sync"
	"time"

	"k8s.io/client-go/tools/events"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/streamadvisor/streamadvisor/api/v1alpha1"
	"github.com/streamadvisor/streamadvisor/internal/access"
	"github.com/streamadvisor/streamadvisor/internal/advisor"
	"github.com/streamadvisor/streamadvisor/internal/fault"
	"github.com/streamadvisor/streamadvisor/internal/report"
	"github.com/streamadvisor/streamadvisor/internal/store"
)

const (
	// workers mostly wait for Flink, so there are many: a hung one holds its worker for a whole timeout.
	workers = 128
	// refreshEvery is how stale the figures in status may get while nothing material changes.
	refreshEvery = 5 * time.Minute
)

// +kubebuilder:rbac:groups=streamadvisor.io,resources=streamjobadvisors,verbs=get;list;watch
// +kubebuilder:rbac:groups=streamadvisor.io,resources=streamjobadvisors/status,verbs=patch
// +kubebuilder:rbac:groups=streamadvisor.io,resources=streamjobadvisorstates,verbs=get;create;update
// +kubebuilder:rbac:groups=flink.apache.org,resources=flinkdeployments;flinksessionjobs,verbs=get
// +kubebuilder:rbac:groups="",resources=services;secrets,verbs=get
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// Reconciler samples each advisor's job once per interval.
type Reconciler struct {
	// Client caches advisors, and is used for nothing else.
	Client client.Client
	Guard  *access.Guard
	Store  store.Store
	Events events.EventRecorder
	Clock  clock.Clock

	sessions sync.Map
}

// New registers a reconciler with the manager.
func New(manager ctrl.Manager, allowed access.Hosts) (*Reconciler, error) {
	uncached, err := client.New(manager.GetConfig(), client.Options{HTTPClient: manager.GetHTTPClient(), Scheme: manager.GetScheme(), Mapper: manager.GetRESTMapper()})
	if err != nil {
		return nil, err
	}
	r := &Reconciler{
		Client: manager.GetClient(), Guard: access.NewGuard(uncached, allowed), Store: store.Store{Client: uncached},
		Events: manager.GetEventRecorder("streamadvisor"), Clock: clock.RealClock{},
	}
	return r, ctrl.NewControllerManagedBy(manager).
		For(&v1alpha1.StreamJobAdvisor{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WithOptions(controller.Options{MaxConcurrentReconciles: workers}).
		Complete(r)
}

// Reconcile takes one sample and reports on it.
func (r *Reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	object := &v1alpha1.StreamJobAdvisor{}
	if err := r.Client.Get(ctx, request.NamespacedName, object); client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	} else if err != nil || object.DeletionTimestamp != nil {
		r.forget(request.String())
		return ctrl.Result{}, nil
	}
	s, err := r.sessionFor(ctx, object)
	if err != nil {
		return ctrl.Result{}, err
	}

	round := &report.Round{At: r.Clock.Now(), Generation: object.Generation}
	round.Target, round.Sample, round.Err = r.observe(ctx, object, s)
	if ctx.Err() != nil {
		return ctrl.Result{}, nil // shutting down, which says nothing about Flink
	}
	policy := policyOf(&object.Spec, round.Target)
	if round.Err == nil {
		s.memory, round.Advice = advisor.Step(s.memory, round.Sample, policy)
		s.inspect = round.Advice.Inspect
		r.saveIfDue(ctx, s)
	} else {
		round.Advice = advisor.Unobserved(policy)
	}
	if err := r.report(ctx, object, s, round); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	return ctrl.Result{RequeueAfter: r.nextSample(object, s, round)}, nil
}

func (r *Reconciler) report(ctx context.Context, object *v1alpha1.StreamJobAdvisor, s *session, round *report.Round) error {
	before := object.DeepCopy()
	previous := &before.Status
	if s.writtenAt.IsZero() && s.replaces {
		previous = &v1alpha1.Status{} // the advice was about another job
	}
	object.Status = report.Status(previous, round)
	if !report.Material(&before.Status, &object.Status) && r.Clock.Since(s.writtenAt) < refreshEvery {
		return nil
	}
	if err := r.Client.Status().Patch(ctx, object, client.MergeFrom(before)); err != nil {
		return err
	}
	s.writtenAt = r.Clock.Now()
	for _, event := range report.Events(&before.Status, &object.Status) {
		r.Events.Eventf(object, nil, event.Type, event.Reason, "Advise", "%s", event.Note)
	}
	return nil
}

// nextSample keeps the pace however long a sample took, but backs off from a Flink that hangs.
func (r *Reconciler) nextSample(object *v1alpha1.StreamJobAdvisor, s *session, round *report.Round) time.Duration {
	interval := duration(object.Spec.Observation.Interval, defaultInterval)
	if fault.ReasonOf(round.Err) == fault.Timeout {
		s.timeouts++
		return max(interval, min(interval*time.Duration(s.timeouts), time.Minute))
	}
	s.timeouts = 0
	if sooner := round.Advice.SampleIn; sooner > 0 {
		interval = min(interval, sooner)
	}
	return max(interval-r.Clock.Since(round.At), interval/4)
}
