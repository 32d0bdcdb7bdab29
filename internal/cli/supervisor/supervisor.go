// Package supervisor runs a command in a second process, so that it can say in one line
// what killed it. Cluster API runs patch templates without any bound, and Go cannot
// recover from a template that exhausts the memory or the stack.
//
// The process that the user started is the supervisor, and calls [Run]. The second process
// is the worker. It is the same program, and learns its part from [AsWorker].
package supervisor

import (
	"os"
	"time"
)

// workerVariable is the environment variable that marks the worker. Its value is a handover, as JSON.
const workerVariable = "CLASSCHECK_WORKER"

// A handover is what the supervisor passes to the worker. The numbers are file descriptors.
// They are not fixed, because the worker also inherits the user's descriptors, whichever those are.
type handover struct {
	// TempDir is the worker's folder for temporary files. It is empty if none could be made.
	TempDir string
	// Stderr is a pipe that takes the place of the worker's standard error.
	Stderr int
	// Messages is a pipe on which the worker reports what it is working on.
	Messages int
	// Control is a pipe from the supervisor. A byte on it asks the worker to stop, and its end
	// means that the supervisor has died.
	Control int
	// Listener is the socket of a Service. It is 0 for any other command.
	Listener  int
	IsRestart bool
	Memo      string
}

// A Service is what a worker needs for a command that outlives it.
type Service struct {
	// Listener is a socket that stays open while one worker takes the place of another.
	Listener *os.File
	// IsRestart is set for every worker but the first.
	IsRestart bool
	// Memo is what the worker before this one has last given to [Worker.Remember]. Run updates it, unless it is nil.
	Memo *string
}

// stopGrace is the time that an interrupted worker has to stop its servers and exit by itself.
const stopGrace = 5 * time.Second

// signalExitBase plus the number of a signal is the exit code that shells give a process that the signal ended.
const signalExitBase = 128

const (
	// baseMemoryLimit is the resident memory at which a worker with up to baseCases cases is killed. It leaves room
	// below 2 GiB for the supervisor, and for what the worker allocates between two checks.
	baseMemoryLimit = 1600 << 20
	baseCases       = 4
	// memoryPerCase is added for each further case that runs at once. It allows for a server, an idle one, and their garbage.
	memoryPerCase = 250 << 20
	// stackLimit is the size at which a goroutine's stack overflows in the worker.
	stackLimit = 128 << 20
)

// memoryLimit returns the resident memory at which the worker is killed, if so many cases have run at once.
func memoryLimit(cases int) int64 {
	return baseMemoryLimit + memoryPerCase*int64(max(0, cases-baseCases))
}
