//go:build linux

package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// binary is the program that is measured.
const binary = "../../bin/classcheck"

// write writes a file to a temporary folder, and returns its path.
func write(b *testing.B, name, text string) string {
	path := filepath.Join(b.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		b.Fatal(err)
	}
	return path
}

// A cost is what one command took.
type cost struct {
	time time.Duration
	// cpu is the processor time of the command and of the processes that it has started.
	cpu time.Duration
	// mebibytes is the peak resident set of the largest process.
	mebibytes float64
}

// measure returns the median times and the highest peak of some runs of the real binary, each a new process.
func measure(b *testing.B, runs int, arguments ...string) (result cost) {
	var times, cpuTimes []time.Duration
	for range runs {
		command := exec.CommandContext(b.Context(), binary, arguments...)
		start := time.Now()
		if output, err := command.CombinedOutput(); err != nil {
			b.Fatalf("%v; `make bench` builds the binary and finds envtest:\n%s", err, output[max(0, len(output)-2000):])
		}
		times = append(times, time.Since(start))
		cpuTimes = append(cpuTimes, command.ProcessState.UserTime()+command.ProcessState.SystemTime())

		peakKibibytes := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
		result.mebibytes = max(result.mebibytes, float64(peakKibibytes)/1024)
	}

	slices.Sort(times)
	slices.Sort(cpuTimes)
	result.time = times[runs/2]
	result.cpu = cpuTimes[runs/2]
	return result
}

// read returns the text of a file.
func read(b *testing.B, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	return string(text)
}

// measureWatch returns the median time from a save of a file to the end of the answer of a command with --watch.
// change returns the file's next text.
func measureWatch(b *testing.B, file string, change func(string) string, arguments ...string) time.Duration {
	const saves = 15

	command := exec.CommandContext(b.Context(), binary, append(arguments, "--watch")...)
	stderr, err := command.StderrPipe()
	if err != nil {
		b.Fatal(err)
	}
	if err := command.Start(); err != nil {
		b.Fatal(err)
	}
	defer func() {
		_ = command.Process.Signal(os.Interrupt)
		_ = command.Wait()
	}()

	lines := bufio.NewScanner(stderr)
	waitForAnswer := func() {
		for lines.Scan() && !strings.Contains(lines.Text(), "error:") {
			if strings.HasPrefix(lines.Text(), "waiting for a change") {
				return
			}
		}
		b.Fatalf("the watch gave no verdict: %s", lines.Text())
	}

	waitForAnswer()
	var times []time.Duration
	for range saves {
		time.Sleep(300 * time.Millisecond)
		text := change(read(b, file))
		start := time.Now()
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
		waitForAnswer()
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	return times[saves/2]
}
