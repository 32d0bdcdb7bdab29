//go:build unix

package supervisor

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// firstOwnDescriptor is where the numbers of our own descriptors start. Users count theirs from 3,
// and shells from 10 or down from 63. A path such as /dev/fd/5 therefore never leads to a pipe of
// ours, even if the user forgot to open it. The number is below 256, the usual limit on macOS.
const firstOwnDescriptor = 210

// A workerProcess is the worker as the supervisor sees it: the process, and our ends of its pipes.
// The pipes are those of a handover.
type workerProcess struct {
	*os.Process
	// stderr has what libraries print in the worker, and the runtime's report of a crash.
	stderr   *os.File
	messages *os.File
	control  *os.File
}

// startWorker starts this program again, with the given arguments. The worker has all descriptors
// that the user gave us, at the same numbers. It keeps its temporary files in tempDir, unless that is empty.
func startWorker(arguments []string, tempDir string, service Service) (*workerProcess, error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}

	stderrReader, stderrWriter, stderrErr := os.Pipe()
	messagesReader, messagesWriter, messagesErr := os.Pipe()
	controlReader, controlWriter, controlErr := os.Pipe()
	if err := errors.Join(stderrErr, messagesErr, controlErr); err != nil {
		return nil, err
	}

	// The worker's ends are passed by inheritance. ProcAttr.Files would put them at 3, 4 and 5, over the user's.
	// We close our copies of them, or reading from a pipe would never reach its end.
	var descriptors []int
	for _, end := range []*os.File{stderrWriter, messagesWriter, controlReader} {
		descriptor, err := duplicate(end)
		_ = end.Close()
		if err != nil {
			return nil, err
		}
		defer unix.Close(descriptor) //nolint:errcheck // We neither read from it nor write to it.
		descriptors = append(descriptors, descriptor)
	}

	given := handover{TempDir: tempDir, Stderr: descriptors[0], Messages: descriptors[1], Control: descriptors[2], IsRestart: service.IsRestart}
	if service.Memo != nil {
		given.Memo = *service.Memo
	}
	if service.Listener != nil {
		given.Listener, err = duplicate(service.Listener)
		if err != nil {
			return nil, err
		}
		defer unix.Close(given.Listener) //nolint:errcheck // It is only a copy.
	}

	encoded, err := json.Marshal(given)
	if err != nil {
		return nil, err
	}
	attributes := &os.ProcAttr{
		Env:   append(os.Environ(), workerVariable+"="+string(encoded)),
		Files: []*os.File{os.Stdin, os.Stdout, os.Stderr},
	}
	commandLine := append([]string{os.Args[0]}, arguments...)
	process, err := os.StartProcess(executable, commandLine, attributes) //nolint:gosec // It is this program, with its own arguments.
	if err != nil {
		return nil, err
	}
	return &workerProcess{Process: process, stderr: stderrReader, messages: messagesReader, control: controlWriter}, nil
}

// askToStop asks the worker to stop as it would for SIGTERM.
func (w *workerProcess) askToStop() {
	_, _ = w.control.Write([]byte{0}) // This fails only if the worker has ended.
}

// closePipes closes our ends of the pipes. A worker that still runs takes that for our death.
func (w *workerProcess) closePipes() {
	for _, pipe := range []*os.File{w.stderr, w.messages, w.control} {
		_ = pipe.Close()
	}
}

// duplicate returns a new descriptor for an open file, at a number that is not in use.
// The programs that this process starts inherit it.
func duplicate(file *os.File) (int, error) {
	if descriptor, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD, firstOwnDescriptor); err == nil {
		return descriptor, nil
	}

	// The limit on open files is too low for such a number, so any free one has to do.
	descriptor, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD, 0)
	if err != nil {
		return 0, fmt.Errorf("duplicating a file descriptor: %w", err)
	}
	return descriptor, nil
}
