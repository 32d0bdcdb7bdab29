//go:build unix

package supervisor

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/model"
)

// runawayPatch is what the tests' worker says that it is working on.
var runawayPatch = model.Problem{Object: "Cluster one", Patch: "disks"}

// actionVariable makes the test binary a supervisor. Its value is the action of the worker.
const actionVariable = "SUPERVISOR_TEST_ACTION"

// userDescriptors is how many descriptors a test passes, beside the three standard ones.
const userDescriptors = 20

// TestMain lets the test binary be a supervisor, or the worker that Run starts.
func TestMain(m *testing.M) {
	if worker := AsWorker(); worker != nil {
		worker.Watch(1, runawayPatch)
		code := actAsWorker(worker, os.Args[1])
		worker.Finish()
		os.Exit(code)
	}
	if action := os.Getenv(actionVariable); action != "" {
		code, _ := Run(context.Background(), []string{action}, Service{})
		os.Exit(code)
	}
	os.Exit(m.Run())
}

// actAsWorker does what a test of Run has asked for, and returns the exit code.
func actAsWorker(worker *Worker, action string) int {
	switch action {
	case "leave-a-file":
		if err := os.WriteFile(filepath.Join(os.TempDir(), "left"), nil, 0o600); err != nil { //nolint:gosec // The worker has a TMPDIR of its own.
			return 1
		}
		return 3
	case "exit-unfinished":
		fmt.Fprint(os.Stderr, "a library gave up")
		os.Exit(0)
	case "get-killed":
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	case "write-to-descriptors":
		fmt.Fprint(os.Stderr, "from a library")
		fmt.Fprint(worker.Stderr, "for the user")
		for descriptor := 3; descriptor < 3+userDescriptors; descriptor++ {
			_, _ = syscall.Write(descriptor, []byte(strconv.Itoa(descriptor)))
		}
		return 0
	case "ignore-signals":
		signal.Ignore(syscall.SIGTERM)
		fmt.Println("ready")
	case "clean-up-slowly":
		worker.WaitForCleanUp(true)
		// The limit only keeps a broken test from hanging.
		limited, cancel := context.WithTimeout(context.Background(), 20*time.Second)
		defer cancel()
		interrupted, stop := Interruptible(limited)
		defer stop()
		fmt.Println("ready")
		<-interrupted.Done()
		time.Sleep(stopGrace + time.Second)
		fmt.Println("cleaned up")
		return 2
	}

	// Wait for a signal. The limit only keeps a broken test from hanging.
	time.Sleep(20 * time.Second)
	fmt.Println("nothing ended the worker")
	return 0
}

func TestRun(t *testing.T) {
	tests := []struct {
		name string
		// action is for actAsWorker.
		action      string
		interrupted bool
		wantCode    int
		wantErr     OmegaMatcher
	}{
		{name: "the worker's exit code is passed on", action: "leave-a-file", wantCode: 3, wantErr: Succeed()},
		{name: "an interrupt reaches the worker", action: "wait", interrupted: true, wantCode: 128 + int(syscall.SIGTERM), wantErr: Succeed()},
		{
			name:    "an exit without Finish is a crash",
			action:  "exit-unfinished",
			wantErr: MatchError("classcheck crashed; please report this:\na library gave up"),
		},
		{
			name:    "a kill from outside is not blamed on the patch",
			action:  "get-killed",
			wantErr: MatchError(errKilled),
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			g := NewWithT(t)
			tempDir := t.TempDir()
			t.Setenv("TMPDIR", tempDir)
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			if test.interrupted {
				interrupt()
			}

			code, err := Run(ctx, []string{test.action}, Service{})

			g.Expect(err).To(test.wantErr)
			g.Expect(code).To(Equal(test.wantCode))
			g.Expect(os.ReadDir(tempDir)).To(BeEmpty(), "the worker's temporary files are removed")
		})
	}
}

// supervisorCommand returns a command that runs a supervisor, whose worker does an action.
func supervisorCommand(t *testing.T, action, tempDir string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), os.Args[0]) //nolint:gosec // It is the test binary.
	command.Env = append(os.Environ(), actionVariable+"="+action, "TMPDIR="+tempDir)
	return command
}

func TestTheWorkerHasTheUsersDescriptors(t *testing.T) {
	g := NewWithT(t)
	command := supervisorCommand(t, "write-to-descriptors", t.TempDir())
	for range userDescriptors {
		file, err := os.CreateTemp(t.TempDir(), "")
		g.Expect(err).NotTo(HaveOccurred())
		command.ExtraFiles = append(command.ExtraFiles, file)
	}

	g.Expect(command.CombinedOutput()).To(BeEquivalentTo("for the user"))

	for i, file := range command.ExtraFiles {
		g.Expect(file.Close()).To(Succeed())
		g.Expect(os.ReadFile(file.Name())).To(BeEquivalentTo(strconv.Itoa(3 + i)))
	}
}

func TestASignalToTheSupervisorEndsTheWorker(t *testing.T) {
	for name, test := range map[string]struct {
		action     string
		signal     syscall.Signal
		wantOutput string
		// wantCode is -1 for a supervisor that the signal itself ended.
		wantCode int
	}{
		"a worker that does not stop":  {action: "ignore-signals", signal: syscall.SIGINT, wantCode: 128 + int(syscall.SIGTERM)},
		"a worker that cleans up":      {action: "clean-up-slowly", signal: syscall.SIGTERM, wantOutput: "cleaned up\n", wantCode: 2},
		"a killed supervisor":          {action: "ignore-signals", signal: syscall.SIGKILL, wantCode: -1},
		"no clean-up without a parent": {action: "clean-up-slowly", signal: syscall.SIGKILL, wantCode: -1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := NewWithT(t)
			tempDir := t.TempDir()
			command := supervisorCommand(t, test.action, tempDir)
			pipe, err := command.StdoutPipe()
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(command.Start()).To(Succeed())
			stdout := bufio.NewReader(pipe)
			g.Expect(stdout.ReadString('\n')).To(Equal("ready\n"))

			g.Expect(command.Process.Signal(test.signal)).To(Succeed())

			// The pipe ends only when both processes have ended.
			g.Expect(io.ReadAll(stdout)).To(BeEquivalentTo(test.wantOutput))
			g.Expect(command.Wait()).NotTo(Succeed())
			g.Expect(command.ProcessState.ExitCode()).To(Equal(test.wantCode))
			g.Expect(os.ReadDir(tempDir)).To(BeEmpty())
		})
	}
}

func TestResidentBytesIsThatOfARunningProcess(t *testing.T) {
	const mebibyte = 1 << 20
	resident := residentBytes(t.Context(), os.Getpid())
	NewWithT(t).Expect(resident).To(And(BeNumerically(">", mebibyte), BeNumerically("<", 500*mebibyte)))
}
