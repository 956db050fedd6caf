// Package harness holds what the tests of several packages share.
package harness

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
)

var (
	exitMutex sync.Mutex
	atExit    []func()
)

// AtExit registers something to stop when Run ends.
func AtExit(stop func()) {
	exitMutex.Lock()
	defer exitMutex.Unlock()
	atExit = append(atExit, stop)
}

// Run is the body of a TestMain that starts servers.
func Run(m *testing.M, setUp func() error) int {
	defer func() {
		for _, stop := range slices.Backward(atExit) {
			stop()
		}
	}()
	if err := setUp(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return m.Run()
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
