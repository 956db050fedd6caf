package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/streamadvisor/streamadvisor/api/v1alpha1"
	"github.com/streamadvisor/streamadvisor/controllers"
	"github.com/streamadvisor/streamadvisor/internal/phrase"
	"github.com/streamadvisor/streamadvisor/internal/report"
)

type statusOptions struct {
	kube          *genericclioptions.ConfigFlags
	allNamespaces bool
	output        format
}

func statusCommand() *cobra.Command {
	o := statusOptions{kube: &genericclioptions.ConfigFlags{KubeConfig: new(""), Context: new(""), Namespace: new(""), Timeout: new("30s")}}
	command := &cobra.Command{
		Use:   "status [NAME]",
		Short: "Show one advisor's job as a graph, or list the advisors with their spare slots",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			err := o.run(command, args)
			if meta.IsNoMatchError(err) {
				return errNoCRDs
			}
			return err
		},
	}
	o.kube.AddFlags(command.Flags())
	command.Flags().BoolVarP(&o.allNamespaces, "all-namespaces", "A", false, "list the advisors of every namespace")
	o.output.addTo(command)
	return command
}

func (o *statusOptions) run(command *cobra.Command, args []string) error {
	if o.allNamespaces && len(args) > 0 {
		return errors.New("a name needs its namespace: use -n instead of -A")
	}
	config, err := o.kube.ToRESTConfig()
	if err != nil {
		return err
	}
	namespace, _, err := o.kube.ToRawKubeConfigLoader().Namespace()
	if err != nil {
		return err
	}
	log.SetLogger(logr.Discard()) // without one, the client complains with a stack trace
	cluster, err := client.New(config, client.Options{Scheme: controllers.Scheme()})
	if err != nil {
		return err
	}
	if len(args) == 0 {
		return o.list(command, cluster, namespace)
	}
	var object v1alpha1.StreamJobAdvisor
	if err := cluster.Get(command.Context(), client.ObjectKey{Namespace: namespace, Name: args[0]}, &object); err != nil {
		return err
	}
	text := report.Describe(&object.Status)
	if at := object.Status.ObservedAt; at != nil {
		text += fmt.Sprintf("\nMeasured %s ago\n", phrase.Duration(max(time.Since(at.Time), 0).Round(time.Second)))
	}
	return outcome(o.output.print(command.OutOrStdout(), object.Status, text), object.Status)
}

func (o *statusOptions) list(command *cobra.Command, cluster client.Reader, namespace string) error {
	empty := fmt.Sprintf("No advisors in namespace %s.\n", namespace)
	if o.allNamespaces {
		namespace, empty = "", "No advisors.\n"
	}
	var list v1alpha1.StreamJobAdvisorList
	if err := cluster.List(command.Context(), &list, client.InNamespace(namespace)); err != nil {
		return err
	}
	type entry struct {
		Namespace string          `json:"namespace"`
		Name      string          `json:"name"`
		Status    v1alpha1.Status `json:"status"`
	}
	entries, statuses := []entry{}, []v1alpha1.Status{}
	for i := range list.Items {
		item := &list.Items[i]
		entries, statuses = append(entries, entry{item.Namespace, item.Name, item.Status}), append(statuses, item.Status)
	}
	text := empty
	if len(entries) > 0 {
		text = report.Fleet(list.Items, o.allNamespaces)
	}
	return outcome(o.output.print(command.OutOrStdout(), struct {
		Advisors []entry `json:"advisors"`
		report.Total
	}{entries, report.TotalOf(statuses)}, text), statuses...)
}
