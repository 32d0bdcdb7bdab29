//go:build unix

package supervisor

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"runtime/debug"
	"sync"

	"golang.org/x/sys/unix"
)

// AsWorker sets this process up as a worker, if a supervisor started it. Otherwise it returns nil.
func AsWorker() *Worker {
	var given handover
	encoded := os.Getenv(workerVariable)
	// The programs that the worker starts are not workers.
	_ = os.Unsetenv(workerVariable)
	if err := json.Unmarshal([]byte(encoded), &given); err != nil {
		return nil
	}

	// Their temporary files go where the supervisor removes them.
	if given.TempDir != "" {
		_ = os.Setenv("TMPDIR", given.TempDir)
	}

	worker := &Worker{
		Stderr:   redirectStderr(inheritedFile(given.Stderr)),
		messages: json.NewEncoder(inheritedFile(given.Messages)),
	}
	worker.Service = Service{IsRestart: given.IsRestart, Memo: &given.Memo}
	if given.Listener != 0 {
		worker.Service.Listener = inheritedFile(given.Listener)
	}
	worker.abort = sync.OnceFunc(func() { worker.cleanUpAndExit(given.TempDir) })
	go worker.obey(inheritedFile(given.Control))

	debug.SetMaxStack(stackLimit)
	worker.AllowCases(baseCases)
	return worker
}

// inheritedFile opens a descriptor of ours, and keeps the programs that the worker starts from inheriting it.
func inheritedFile(descriptor int) *os.File {
	unix.CloseOnExec(descriptor)
	return os.NewFile(uintptr(descriptor), "inherited")
}

// redirectStderr makes a pipe this process's standard error, and returns the one that it had before.
// If that cannot be done, it leaves standard error as it is, and the user sees a crash in full.
func redirectStderr(pipe *os.File) *os.File {
	defer pipe.Close() //nolint:errcheck // Nothing is written through this descriptor.

	original, err := duplicate(os.Stderr)
	if err != nil {
		return os.Stderr
	}
	_ = unix.Dup2(int(pipe.Fd()), unix.Stderr)
	return inheritedFile(original)
}

// obey reads the control pipe. It turns a request to stop into a SIGTERM for this process,
// and aborts the worker when the supervisor has died.
func (w *Worker) obey(control io.Reader) {
	request := make([]byte, 1)
	for {
		if _, err := control.Read(request); err != nil {
			w.abort()
			return
		}
		w.Interrupted()
		_ = unix.Kill(os.Getpid(), unix.SIGTERM)
	}
}

// cleanUpAndExit ends this process as SIGTERM would. It first removes what the worker has started
// and written in tempDir, because there may be no supervisor left to do that.
func (w *Worker) cleanUpAndExit(tempDir string) {
	killOrphans(context.Background(), tempDir)
	_ = os.RemoveAll(tempDir)
	w.Finish()
	os.Exit(signalExitBase + int(unix.SIGTERM))
}
