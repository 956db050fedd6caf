package cli

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/streamadvisor/streamadvisor/api/v1alpha1"
	"github.com/streamadvisor/streamadvisor/internal/report"
)

// format is the -o flag. It is empty for text.
type format string

func (f *format) Set(value string) error {
	if value != "json" && value != "yaml" {
		return errors.New("write json or yaml")
	}
	*f = format(value)
	return nil
}

func (f *format) String() string { return string(*f) }

func (f *format) Type() string { return "json|yaml" }

func (f *format) addTo(command *cobra.Command) {
	command.Flags().VarP(f, "output", "o", "print for a program instead of a person")
}

// print writes value for a program, or text for a person.
func (f *format) print(out io.Writer, value any, text string) error {
	switch *f {
	case "json":
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	case "yaml":
		encoded, err := yaml.Marshal(value)
		if err != nil {
			return err
		}
		text = string(encoded)
	}
	_, err := io.WriteString(out, text)
	return err
}

// outcome is the error that gives the right exit status once the statuses are printed.
func outcome(printErr error, statuses ...v1alpha1.Status) error {
	for i := range statuses {
		if printErr == nil && report.FirstError(&statuses[i]) != nil {
			return errFindings
		}
	}
	return printErr
}
