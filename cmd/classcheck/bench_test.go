//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A subject is a class with one Cluster, on which the commands are measured.
type subject struct {
	name    string
	files   []string
	crds    string
	envFile string
}

// subjects returns our IONOS class and, if BENCH_CLASS names a folder with cl*.yaml, crds and vars.env, that one.
func subjects(b *testing.B) []subject {
	folder, err := filepath.Abs("../../templates/clusterclass")
	if err != nil {
		b.Fatal(err)
	}
	all := []subject{{
		name:    "ionos",
		files:   []string{folder + "/clusterclass-ionos.yaml", folder + "/cluster-template.yaml"},
		crds:    folder + "/../../config/crd/ionos",
		envFile: folder + "/example.env",
	}}

	if other := os.Getenv("BENCH_CLASS"); other != "" {
		files, _ := filepath.Glob(filepath.Join(other, "cl*.yaml"))
		all = append(all, subject{
			name:    filepath.Base(other),
			files:   files,
			crds:    filepath.Join(other, "crds"),
			envFile: filepath.Join(other, "vars.env"),
		})
	}
	return all
}

// flags returns the input flags for the subject.
func (s subject) flags() []string {
	flags := []string{"--crds", s.crds, "--env-file", s.envFile}
	for _, file := range s.files {
		flags = append(flags, "-f", file)
	}
	return flags
}

// suite writes a suite, and returns its path. Its cases differ in what every class has:
// the version, and the size of the control plane.
func (s subject) suite(b *testing.B, cases int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "apiVersion: classcheck.dev/v1alpha1\nkind: Suite\nfiles: [%s]\ncrds: [%s]\nenvFile: %s\ntests:\n", strings.Join(s.files, ", "), s.crds, s.envFile)
	for i := range cases {
		fmt.Fprintf(&text, "- name: case %d\n  version: v1.34.%[1]d\n  replicas: {controlPlane: %d}\n", i, 1+2*(i%4))
		fmt.Fprintf(&text, "  expect: [{object: machineDeployment/*, path: spec.template.spec.version, equals: v1.34.%d}]\n", i)
	}
	return write(b, "bench.test.yaml", text.String())
}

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

// report makes the cost the result of a benchmark, in place of the time of the whole benchmark.
func (c cost) report(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(c.time.Seconds(), "s")
	b.ReportMetric(c.mebibytes, "MiB")
}

// measure returns the median times and the highest peak of some runs of the real binary, each a new process.
func measure(b *testing.B, runs int, arguments ...string) (result cost) {
	var times, cpuTimes []time.Duration
	for range runs {
		command := exec.CommandContext(b.Context(), "../../bin/classcheck", arguments...)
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

// BenchmarkCommands reports the cost of each command, and its ratio to that of another command.
func BenchmarkCommands(b *testing.B) {
	for _, s := range subjects(b) {
		costs := map[string]cost{}
		row := func(name, against string, run func(*testing.B) cost) {
			b.Run(s.name+"/"+name, func(b *testing.B) {
				measured := run(b)
				costs[name] = measured
				measured.report(b)
				if other, known := costs[against]; known {
					b.ReportMetric(float64(measured.time)/float64(other.time), "x-"+against)
				}
			})
		}

		render := append([]string{"render"}, s.flags()...)
		row("envtest", "", func(b *testing.B) cost { return measure(b, 3, append(render, "--backend", "envtest")...) })
		row("render", "envtest", func(b *testing.B) cost { return measure(b, 15, render...) })
		row("lint", "render", func(b *testing.B) cost { return measure(b, 15, append([]string{"lint"}, s.flags()...)...) })
		row("check", "envtest", func(b *testing.B) cost {
			return measure(b, 3, "check", filepath.Dir(s.files[0]), "--crds", s.crds, "--env-file", s.envFile)
		})
		row("version", "render", func(b *testing.B) cost { return measure(b, 15, "version") })
		row("help", "render", func(b *testing.B) cost { return measure(b, 15, "--help") })
		row("200-cases", "envtest", func(b *testing.B) cost { return measure(b, 1, "test", s.suite(b, 200)) })
		row("2000-cases", "200-cases", func(b *testing.B) cost { return measure(b, 1, "test", s.suite(b, 2000)) })
	}
}

// BenchmarkFleet measures many Clusters of one class. render has them all in one namespace. diff has
// them in 50 namespaces, and changes a patch so that each Cluster rolls out one worker.
func BenchmarkFleet(b *testing.B) {
	const folder = "testdata/acme/"
	class, err := os.ReadFile(folder + "class.yaml")
	if err != nil {
		b.Fatal(err)
	}
	cluster, err := os.ReadFile(folder + "cluster.yaml")
	if err != nil {
		b.Fatal(err)
	}

	changedClass := strings.Replace(string(class), "variable: gpuCount", "template: '{{ add .gpuCount 1 }}'", 1)
	classFile := write(b, "class.yaml", changedClass)

	row := func(size, namespaces int, arguments ...string) {
		b.Run(fmt.Sprint(arguments[0], "/", size), func(b *testing.B) {
			var fleet strings.Builder
			for i := range size {
				metadata := fmt.Sprintf("name: demo-%d\n  namespace: team-%d", i, i%namespaces)
				fleet.WriteString("---\n" + strings.Replace(string(cluster), "name: demo", metadata, 1))
			}
			fleetFile := write(b, "fleet.yaml", fleet.String())

			arguments := append(arguments, "-f", classFile, "-f", fleetFile, "--crds", folder+"crds")
			measure(b, 1, arguments...).report(b)
		})
	}

	for _, size := range []int{20, 200} {
		row(size, 1, "render")
		row(size, 50, "diff", "--base", folder+"class.yaml")
	}
}
