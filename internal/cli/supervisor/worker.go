package supervisor

import (
	"encoding/json"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/classcheck/classcheck/internal/model"
)

// A Worker is this process, running under a supervisor. It is safe for concurrent use.
type Worker struct {
	// Stderr is the standard error that the user sees. What is written to os.Stderr goes to the
	// supervisor, which shows it only after a crash.
	Stderr *os.File
	// Service is empty unless the supervisor has given the worker one.
	Service Service

	// abort ends this process at once, with the servers that it has started.
	abort func()
	// waitsForCleanUp is set while the end of the grace period must not abort the worker.
	waitsForCleanUp atomic.Bool

	// mu guards the fields below.
	mu       sync.Mutex
	messages *json.Encoder
	// cases is the highest number that AllowCases has had.
	cases int
}

// Interrupted starts the grace period of an interrupted worker. When that is over the worker exits,
// whatever it is doing. Work that does not heed its context can therefore not hold up a signal.
func (w *Worker) Interrupted() {
	time.AfterFunc(stopGrace, func() {
		if !w.waitsForCleanUp.Load() {
			w.abort()
		}
	})
}

// WaitForCleanUp lets an interrupted worker take as long as it needs. It is for a worker that has
// things to remove which would outlast it, such as namespaces on a cluster.
func (w *Worker) WaitForCleanUp(wait bool) {
	w.waitsForCleanUp.Store(wait)
}

// Watch tells the supervisor what a lease is working on. An empty problem means that it is idle.
func (w *Worker) Watch(lease int, working model.Problem) {
	w.send(message{Lease: lease, Working: working})
}

// AllowCases raises the memory limit, if need be, so that count cases can run at once.
func (w *Worker) AllowCases(count int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if count <= w.cases {
		return
	}
	w.cases = count
	_ = w.messages.Encode(message{Cases: count}) // As in send.

	// The collector aims well below the limit, so that garbage alone never gets the worker killed.
	debug.SetMemoryLimit(memoryLimit(count) / 2)
}

// Remember leaves a text for the worker that takes this one's place.
func (w *Worker) Remember(memo string) {
	w.send(message{Memo: memo})
}

// Finish tells the supervisor that the worker is about to exit of its own accord.
func (w *Worker) Finish() {
	w.send(message{Finished: true})
}

// send writes one message to the supervisor.
func (w *Worker) send(m message) {
	w.mu.Lock()
	defer w.mu.Unlock()

	_ = w.messages.Encode(m) // This fails only if the supervisor is gone, and then nobody needs the message.
}
