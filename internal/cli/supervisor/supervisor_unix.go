//go:build unix

package supervisor

import (
	"context"
	"io"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"time"
)

// Supported reports whether Run is available on this system.
const Supported = true

// Run starts this program again as a worker with the given arguments, and waits for it.
// It returns the worker's exit code, or an error that says why the worker died.
// An interrupt, or the end of ctx, asks the worker to stop. service is empty for most commands.
func Run(ctx context.Context, arguments []string, service Service) (int, error) {
	interrupted, stopCatching := Interruptible(ctx)
	defer stopCatching()

	// On a read-only file system tempDir is empty. Only the embedded backend can run there.
	tempDir, _ := os.MkdirTemp("", "classcheck-")
	defer os.RemoveAll(tempDir) //nolint:errcheck // At worst a temporary folder stays.

	worker, err := startWorker(arguments, tempDir, service)
	if err != nil {
		return 0, err
	}
	defer worker.closePipes()
	context.AfterFunc(interrupted, worker.askToStop)

	// Standard error is read all along, because a full pipe would block the worker.
	stderr := make(chan string, 1)
	go func() {
		text, _ := io.ReadAll(worker.stderr)
		stderr <- string(text)
	}()

	known := &workerState{}
	ended := make(chan struct{})
	exceededMemory := make(chan bool, 1)
	go func() { exceededMemory <- limitMemory(ctx, worker.Process, known, ended) }()
	known.readMessages(worker.messages)
	close(ended)
	if service.Memo != nil {
		*service.Memo = known.memo
	}

	state, err := worker.Wait()
	if err != nil {
		return 0, err
	}
	status, _ := state.Sys().(syscall.WaitStatus)
	if known.finished && status.Exited() {
		return status.ExitStatus(), nil
	}

	killOrphans(ctx, tempDir)

	switch {
	case <-exceededMemory:
		return 0, explainMemoryLimit(known)
	case !status.Signaled():
		return 0, explainCrash(known.working(), <-stderr)
	case status.Signal() == syscall.SIGKILL:
		return 0, errKilled
	default:
		return signalExitBase + int(status.Signal()), nil
	}
}

// limitMemory kills the worker if it exceeds its limit before ended is closed, and reports whether
// it did. The worker cannot watch itself, because one huge allocation can stop all of its goroutines.
func limitMemory(ctx context.Context, worker *os.Process, known *workerState, ended <-chan struct{}) bool {
	ticks := time.Tick(memoryCheckInterval)
	for {
		select {
		case <-ended:
			return false
		case <-ticks:
			resident := int64(residentBytes(ctx, worker.Pid))
			known.residentBytes.Store(resident)
			if resident > known.memoryLimit() {
				_ = worker.Kill() // If this fails, the worker has ended already.
				return true
			}
		}
	}
}

// killOrphans ends the envtest processes that a worker has left running. It knows them by
// their arguments, which name files in the worker's folder for temporary files.
func killOrphans(ctx context.Context, tempDir string) {
	entries, _ := os.ReadDir(tempDir)
	if len(entries) == 0 {
		return
	}

	pattern := regexp.QuoteMeta(tempDir + "/")
	_ = exec.CommandContext(ctx, "pkill", "-KILL", "-f", pattern).Run() //nolint:gosec // The folder is our own.
}
