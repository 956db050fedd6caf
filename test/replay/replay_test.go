// Package replay checks the advice on what real Flink versions answered.
package replay

import (
	"net/http"
	"testing"

	"github.com/streamadvisor/streamadvisor/test/harness"
	"github.com/streamadvisor/streamadvisor/test/recording"
	"github.com/streamadvisor/streamadvisor/test/scenario"
)

func TestRecordedScenarios(t *testing.T) {
	for _, version := range []string{"2.2", "1.20", "1.18", "1.15"} {
		for _, s := range scenario.All() {
			if !s.Old && (version == "1.18" || version == "1.15") {
				continue
			}
			t.Run(version+"/"+s.Name, func(t *testing.T) {
				recorded, err := recording.Load(scenario.RecordingPath(version, s.Name))
				harness.Must(t, err)
				watcher := harness.NewWatcher(t, "http://flink", &http.Client{Transport: recorded}, recorded, scenario.Policy())
				for frame := range recorded.Frames {
					recorded.Seek(frame)
					watcher.Sample(s.Name)
				}
				s.Want.Check(t, &watcher.Status)
			})
		}
	}
}
