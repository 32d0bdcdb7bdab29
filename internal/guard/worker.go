package guard

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"syscall"
	"time"

	"github.com/classcheck/classcheck/internal/model"
)

// workerVariable marks the worker, and names its folder for temporary files.
const workerVariable = "CLASSCHECK_WORKER"

// A Worker is this process, running under a supervisor.
type Worker struct {
	// Stderr is the user's; os.Stderr goes to the supervisor, which shows it only after a crash.
	Stderr *os.File

	mu       sync.Mutex
	messages *json.Encoder
}

// AsWorker returns nil unless a supervisor started this process.
func AsWorker() *Worker {
	scratch, isWorker := os.LookupEnv(workerVariable)
	if !isWorker || !Supported {
		return nil
	}
	_ = os.Unsetenv(workerVariable)
	if scratch != "" {
		_ = os.Setenv("TMPDIR", scratch)
	}
	worker := &Worker{Stderr: inheritedFile(3), messages: json.NewEncoder(inheritedFile(4))}
	go endWithSupervisor(inheritedFile(5))

	debug.SetMaxStack(stackCap)
	debug.SetMemoryLimit(memoryCap * 3 / 4) // so that garbage alone never reaches the cap
	go watchMemory()
	return worker
}

func endWithSupervisor(lifeline io.Reader) {
	_, _ = io.Copy(io.Discard, lifeline)
	if self, err := os.FindProcess(os.Getpid()); err == nil {
		_ = self.Signal(syscall.SIGTERM)
	}
}

// watchMemory counts memory from the moment that it is allocated, which is before it is filled.
func watchMemory() {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(5 * time.Millisecond) {
		if metrics.Read(samples); samples[0].Value.Uint64()-samples[1].Value.Uint64() > memoryCap {
			fmt.Fprintln(os.Stderr, outOfMemory)
			os.Exit(1)
		}
	}
}

// Watch tells the supervisor what a lease is working on.
func (w *Worker) Watch(lease int, working model.Problem) { w.send(message{Lease: lease, Working: working}) }

// Finish tells the supervisor that the exit to come is meant.
func (w *Worker) Finish() { w.send(message{Finished: true}) }

func (w *Worker) send(m message) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_ = w.messages.Encode(m) // If the supervisor is gone, so is the need to tell it.
}
