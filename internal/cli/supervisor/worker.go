package supervisor

import (
	"encoding/json"
	"os"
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

	// mu guards messages.
	mu       sync.Mutex
	messages *json.Encoder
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
