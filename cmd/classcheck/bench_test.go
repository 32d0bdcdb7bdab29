//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A table has the rows that BenchmarkSpeed prints.
type table struct{ strings.Builder }

// row adds some work, what it took, and how that compares with other work.
func (t *table) row(work string, measured cost, ratio string) {
	memory := ""
	if measured.mebibytes > 0 {
		memory = fmt.Sprintf("%.0f MiB", measured.mebibytes)
	}
	fmt.Fprintf(t, "| %s | %.2f s | %s | %s |\n", work, measured.time.Seconds(), memory, ratio)
}

// times says how many times as long as other work something took.
func times(measured, other cost, otherWork string) string {
	return fmt.Sprintf("%.2f × %s", measured.time.Seconds()/other.time.Seconds(), otherWork)
}

// BenchmarkSpeed prints the table in docs/performance.md. Each ratio is of measurements that follow each other closely.
func BenchmarkSpeed(b *testing.B) {
	var t table
	part := func(name string, measure func(*testing.B, *table)) {
		b.Run(name, func(b *testing.B) { measure(b, &t) })
	}

	for _, s := range subjects(b) {
		part(s.name, s.measureCommands)
	}
	part("fleet", measureFleet)
	part("growth", measureGrowth)
	part("provider", measureProvider)
	fmt.Print("\n| Work | Time | Memory | Ratio |\n| --- | --- | --- | --- |\n", t.String(), "\n")
}

// A subject is a class with one Cluster, on which the commands are measured.
type subject struct {
	name string
	// files has the class first.
	files   []string
	crds    string
	envFile string
}

// subjects returns a class for each folder in BENCH_CLASS, or else our IONOS class.
func subjects(b *testing.B) []subject {
	var all []subject
	for folder := range strings.FieldsSeq(os.Getenv("BENCH_CLASS")) {
		all = append(all, subject{
			name:    filepath.Base(folder),
			files:   []string{folder + "/class.yaml", folder + "/cluster.yaml"},
			crds:    folder + "/crds",
			envFile: folder + "/vars.env",
		})
	}
	if len(all) > 0 {
		return all
	}

	folder, err := filepath.Abs("../../templates/clusterclass")
	if err != nil {
		b.Fatal(err)
	}
	return []subject{{
		name:    "ionos",
		files:   []string{folder + "/clusterclass-ionos.yaml", folder + "/cluster-template.yaml"},
		crds:    folder + "/../../config/crd/ionos",
		envFile: folder + "/example.env",
	}}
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

// firstPatchName matches a class up to the first name in its patches.
var firstPatchName = regexp.MustCompile(`(?ms)^  patches:$.*? name: "?`)

// measureCommands adds the rows of one class.
func (s subject) measureCommands(b *testing.B, t *table) {
	// The class is copied, since it is changed for --watch. check finds the copies in their folder.
	folder := b.TempDir()
	s.files = slices.Clone(s.files)
	for i, file := range s.files {
		s.files[i] = filepath.Join(folder, filepath.Base(file))
		if err := os.WriteFile(s.files[i], []byte(read(b, file)), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	row := func(work string, measured cost, ratio string) { t.row(s.name+": "+work, measured, ratio) }
	lint := append([]string{"lint"}, s.flags()...)

	envtest := measure(b, 3, append([]string{"render", "--backend", "envtest"}, s.flags()...)...)
	row("`render` on envtest", envtest, "")
	render := measure(b, 15, append([]string{"render"}, s.flags()...)...)
	row("`render`", render, fmt.Sprintf("1/%.1f of envtest", envtest.time.Seconds()/render.time.Seconds()))
	linted := measure(b, 7, lint...)
	row("`lint`", linted, times(linted, render, "`render`"))
	checked := measure(b, 5, "check", folder, "--crds", s.crds, "--env-file", s.envFile)
	row("`check`", checked, times(checked, render, "`render`"))

	renamePatch := func(class string) string { return firstPatchName.ReplaceAllString(class, "${0}a") }
	for _, command := range [][]string{{"test", s.suite(b, 1)}, lint} {
		answer := cost{time: measureWatch(b, s.files[0], renamePatch, command...)}
		row("`"+command[0]+" --watch`, after a save", answer, times(answer, render, "`render`"))
	}

	suite := measure(b, 1, "test", s.suite(b, 200))
	row("`test`, 200 cases", suite, times(suite, envtest, "envtest"))
}
