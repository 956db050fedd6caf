package controllers_test

import (
	"bytes"
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/streamadvisor/streamadvisor/controllers"
	"github.com/streamadvisor/streamadvisor/test/harness"
)

const private = "internal-only-text"

func TestABrokenFlinkIsNamedAndTheAdviceStays(t *testing.T) {
	answer := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/"+private)
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}
	}
	for name, test := range map[string]struct {
		flink        http.HandlerFunc
		reason, says string
	}{
		"down":       {nil, "Unreachable", "connection refused"},
		"HTML":       {answer(200, "\n<html>"+private), "NotFlink", "HTML"},
		"garbage":    {answer(200, "\x00\xff"+private), "NotFlink", "other than Flink's JSON"},
		"other JSON": {answer(200, `{"a":"`+private+`"}`), "NotFlink", "other than Flink's JSON"},
		"a bad id":   {answer(200, `{"jobs":[{"jid":"../`+private+`"}]}`), "NotFlink", "other than Flink's JSON"},
		"redirect":   {answer(302, private), "NotFlink", "not followed"},
		"error":      {answer(503, private), "FlinkError", "HTTP 503"},
		"forbidden":  {answer(403, private), "Unauthorized", "credentials"},
		"no jobs":    {answer(200, `{"jobs":[]}`), "JobNotFound", "no jobs"},
		"endless": {func(w http.ResponseWriter, _ *http.Request) {
			for err := error(nil); err == nil; {
				_, err = w.Write(bytes.Repeat([]byte(private), 1000))
			}
		}, "ResponseTooLarge", "16 MiB"},
		"not HTTP": {func(w http.ResponseWriter, _ *http.Request) {
			if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
				_, _ = io.WriteString(conn, private+"\r\n\r\n")
				_ = conn.Close()
			}
		}, "NotFlink", "does not speak HTTP"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t).apply(ofService).run(firstAdvice)
			before := f.status()
			if f.intercept = func(w http.ResponseWriter, r *http.Request) bool { test.flink(w, r); return true }; test.flink == nil {
				f.server.Close()
			}
			f.run(time.Minute).expectCondition("Observed=False/"+test.reason, test.says)
			f.expectCondition("Ready=True/Running", "")
			after := f.status()
			f.expect(after.Verdict == "Unknown" && reflect.DeepEqual(after.Recommendation, before.Recommendation) &&
				reflect.DeepEqual(after.Patch, before.Patch) && after.ObservedAt.Equal(before.ObservedAt), "the last advice did not stay")
			events := f.events()
			f.expect(strings.Count(events, "Warning "+test.reason) == 1, "want one event, got %s", events)
			f.expect(!strings.Contains(fmt.Sprint(after.Conditions, after.Summary, events), private), "the server's text is shown")
		})
	}
}

func TestAJobThatCannotBeFoundIsNamed(t *testing.T) {
	twin := undersized("orders")
	twin.Seed = 1
	f := newFixture(t, undersized("orders"), twin, undersized("clicks"))
	f.apply(ofTarget).run(1).expectCondition("Observed=False/TargetNotFound", "no FlinkDeployment named orders")
	f.apply("rest: {url: 'http://typo:8081'}").run(1).expectCondition("Observed=False/ServiceNotFound", "no Service for typo")
	f.apply(ofService).run(1).expectCondition("Observed=False/AmbiguousJob", "3 jobs run")
	f.apply("rest: {url: 'http://orders-rest:8081', job: orders}").run(1).expectCondition("Observed=False/AmbiguousJob", `2 running jobs are named "orders"`)
	f.apply("rest: {url: 'http://orders-rest:8081', job: click}").run(1).expectCondition("Observed=False/JobNotFound", "clicks (")
	f.expectCondition("Ready=True/Running", "")
}

func TestAHungFlinkDelaysNoOtherAdvisor(t *testing.T) {
	f := newFixture(t)
	const hung = 20
	arrived, release := make(chan struct{}, 10*hung), make(chan struct{})
	defer close(release)
	f.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.HasPrefix(r.URL.Path, "/hung") {
			arrived <- struct{}{}
			<-release
		}
		return false
	}
	manager, err := ctrl.NewManager(f.Config, ctrl.Options{
		Scheme: controllers.Scheme(), Metrics: server.Options{BindAddress: "0"}, Controller: config.Controller{SkipNameValidation: new(true)},
		Cache: cache.Options{DefaultNamespaces: map[string]cache.Config{f.namespace: {}}},
	})
	harness.Must(t, err)
	harness.Must(t, controllers.New(manager.GetClient(), f.operator, f.guard, f.recorder, f.clock).SetupWithManager(manager))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go func() { _ = manager.Start(ctx) }()

	var manifests strings.Builder
	for i := range hung {
		manifests.WriteString("---\n" + advisorYAML(fmt.Sprint("hung-", i), "rest: {url: 'http://orders-rest:8081/hung'}") + "\n")
	}
	f.kubectl(manifests.String(), "apply", "-f", "-")
	for range hung {
		<-arrived
	}
	f.apply(ofService).kubectl("", "wait", "sja/orders", "--for", "condition=Observed")
	f.expect(f.advisor("hung-0").Status.Verdict == "", "the healthy advisor was served only after a hung one gave up")
	f.kubectl("", "wait", "sja/hung-0", "--for", `jsonpath={.status.conditions[?(@.type=="Observed")].reason}=Timeout`)
}

func TestOnlyTheNamespacesOwnServicesAreDialled(t *testing.T) {
	f := newFixture(t)
	f.create(&corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "alias"}, Spec: corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: "flink.example.com"}})
	f.apply("rest: {url: 'http://alias:8081'}").run(1).expectCondition("Observed=False/ServiceNotFound", "ExternalName")
	for _, host := range []string{"orders-rest.other", "kubernetes.default.svc", "flink.example.com"} {
		f.apply("rest: {url: 'http://"+host+":8081'}").run(1).expectCondition("Stalled=True/HostNotAllowed", "--allow-host "+host)
	}
	f.expect(len(f.dialled) == 0, "it dialled %v", f.dialled)
	f.apply("rest: {url: 'http://orders-rest."+f.namespace+".svc.cluster.local:8081/#/overview'}").run(1).expectCondition("Observed=True/Sampled", "")
}

func TestASecretIsSentOnlyWhereItAllows(t *testing.T) {
	for want, data := range map[string]map[string]string{
		"Basic bWU6aHVudGVyMg==": {"username": "me", "password": "hunter2\n"},
		"Bearer hunter2":         {"token": "hunter2 \r\n \n"},
	} {
		t.Run(want[:5], func(t *testing.T) {
			f := newFixture(t)
			f.server = httptest.NewTLSServer(f)
			defer f.server.Close()
			harness.Must(t, f.guard.Allowed.Set("127.0.0.1"))
			f.intercept = func(w http.ResponseWriter, r *http.Request) bool {
				if r.Header.Get("Authorization") != want {
					w.WriteHeader(http.StatusUnauthorized)
				}
				return r.Header.Get("Authorization") != want
			}
			f.apply("rest: {url: '"+f.server.URL+"'}").run(1).expectCondition("Observed=False/TLSFailed", "give its CA")

			f.apply("rest: {url: '" + f.server.URL + "', secretRef: {name: auth}}").run(1)
			missing := f.status().Summary
			data["ca.crt"] = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: f.server.Certificate().Raw}))
			f.create(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "auth", Annotations: map[string]string{"streamadvisor.io/allowed-hosts": "other"}}, StringData: data})
			f.run(6*time.Minute).expectCondition("Ready=False/SecretNotUsable", string(missing))

			_, command, _ := strings.Cut(string(missing), "kubectl ")
			f.kubectl("", strings.Fields(command)...)
			f.run(1).expectCondition("Observed=True/Sampled", "")
			f.kubectl("", "annotate", "secret", "auth", "streamadvisor.io/allowed-hosts-")
			f.run(1).expectCondition("Observed=False/SecretNotUsable", "")
		})
	}
}
