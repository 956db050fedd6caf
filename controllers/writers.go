package controllers

import (
	"cmp"
	"sync"
	"time"
)

// writers keeps one advisor acting on each job, and one job at a time changing on each cluster. A
// decision is made with the lock held, so that two cannot both find the cluster free.
type writers struct {
	sync.Mutex
	byAdvisor map[string]writer
}

// writer is an advisor that is allowed to act.
type writer struct {
	namespace, name string
	created         time.Time
	cluster         string
	// job tells a job from any other, whichever address it is reached at. An id alone can be fixed by its owner.
	jobID     string
	submitted int64
	rescaling bool
}

func (w *writer) key() string { return w.namespace + "/" + w.name }

func (w *writer) olderThan(other *writer) bool {
	return cmp.Or(w.created.Compare(other.created), cmp.Compare(w.key(), other.key())) < 0
}

// rivals returns an older advisor of the same job, and whether another job of the cluster is being rescaled.
func (ws *writers) rivals(self *writer) (older *writer, clusterBusy bool) {
	for key, other := range ws.byAdvisor {
		// A tenant's own server could claim any job's id, so only its own namespace takes its word.
		sameCluster := other.cluster == self.cluster
		sameJob := self.jobID != "" && other.jobID == self.jobID && (sameCluster || other.namespace == self.namespace && other.submitted == self.submitted)
		switch {
		case key == self.key():
		case sameJob && other.olderThan(self):
			older = new(other)
		case sameCluster && !sameJob && other.rescaling:
			clusterBusy = true
		}
	}
	return older, clusterBusy
}

func (ws *writers) put(w *writer) {
	if ws.byAdvisor == nil {
		ws.byAdvisor = map[string]writer{}
	}
	ws.byAdvisor[w.key()] = *w
}

func (ws *writers) remove(key string) {
	ws.Lock()
	defer ws.Unlock()
	delete(ws.byAdvisor, key)
}

// idle frees the cluster of an advisor that can no longer follow its action.
func (ws *writers) idle(key string) {
	ws.Lock()
	defer ws.Unlock()
	if w, ok := ws.byAdvisor[key]; ok {
		w.rescaling = false
		ws.byAdvisor[key] = w
	}
}
