//go:build unix

package guard

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"strings"
	"syscall"
	"time"
)

// Supported is false where a process cannot hand open files to another.
const Supported = true

// Supervise runs this program again as a worker, with the same arguments and streams.
// It returns the worker's exit code, or an error that says why it died.
func Supervise(ctx context.Context) (int, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	messages, messagesIn, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	lifeline, lifelineIn, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer lifelineIn.Close() //nolint:errcheck // Nothing was written.
	scratch := scratchFolder()
	defer os.RemoveAll(scratch) //nolint:errcheck // At worst a temporary folder stays.

	// What libraries print and what the runtime says in a crash both go to descriptor 2.
	var lastWords strings.Builder
	worker := exec.CommandContext(ctx, self) //nolint:gosec // It is this very program.
	worker.Args, worker.Env = os.Args, append(os.Environ(), workerVariable+"="+scratch)
	worker.Stdin, worker.Stdout, worker.Stderr = os.Stdin, os.Stdout, &lastWords
	worker.ExtraFiles = []*os.File{os.Stderr, messagesIn, lifeline}
	interrupted, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := errors.Join(worker.Start(), messagesIn.Close(), lifeline.Close()); err != nil {
		return 0, err
	}
	context.AfterFunc(interrupted, func() { _ = lifelineIn.Close() })

	silent := make(chan struct{})
	go capMemory(ctx, worker.Process, silent)
	working, finished := listen(messages)
	close(silent)
	_ = worker.Wait() // The state tells more.
	status, _ := worker.ProcessState.Sys().(syscall.WaitStatus)
	if finished {
		return status.ExitStatus(), nil
	}
	killOrphans(ctx, scratch)
	if status.Signaled() && status.Signal() != syscall.SIGKILL {
		return 128 + int(status.Signal()), nil
	}
	return 0, verdict(working, lastWords.String(), status.Signaled())
}

// capMemory watches from outside, because one huge allocation can stop all of the worker's goroutines.
func capMemory(ctx context.Context, worker *os.Process, done <-chan struct{}) {
	for ticks := time.Tick(checkInterval); ; {
		select {
		case <-done:
			return
		case <-ticks:
			if residentBytes(ctx, worker.Pid) > memoryCap {
				_ = worker.Kill()
			}
		}
	}
}

// scratchFolder is empty on a read-only file system, where only the embedded backend can run.
func scratchFolder() string {
	folder, _ := os.MkdirTemp("", "classcheck-")
	return folder
}

// killOrphans ends envtest's processes, whose arguments name files in the scratch folder.
func killOrphans(ctx context.Context, scratch string) {
	if entries, _ := os.ReadDir(scratch); len(entries) > 0 {
		_ = exec.CommandContext(ctx, "pkill", "-KILL", "-f", regexp.QuoteMeta(scratch+"/")).Run() //nolint:gosec // The folder is our own.
	}
}

func inheritedFile(descriptor int) *os.File {
	syscall.CloseOnExec(descriptor)
	return os.NewFile(uintptr(descriptor), "inherited")
}
