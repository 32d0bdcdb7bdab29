//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// acmeFiles are the files of an input of the class acme.
type acmeFiles struct{ class, clusters, crds, suite string }

// acmeSize says how large an input of the class acme is.
type acmeSize struct {
	// patches are added to the class.
	patches int
	// clusters are all in one namespace, and the suite has so many tests for each of them.
	clusters, tests int
}

// write writes an input of that size.
func (size acmeSize) write(b *testing.B) acmeFiles {
	var patches strings.Builder
	for i := range size.patches {
		fmt.Fprintf(&patches, `  - name: step%d
    definitions:
    - selector: {apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1, kind: AcmeClusterTemplate, matchResources: {infrastructureCluster: true}}
      jsonPatches: [{op: add, path: /spec/template/spec/region, valueFrom: {template: 'north-%[1]d-{{ .builtin.cluster.name }}'}}]
`, i)
	}
	class := strings.Replace(read(b, "testdata/acme/class.yaml"), "  patches:\n", "  patches:\n"+patches.String(), 1)

	var clusters strings.Builder
	cluster := read(b, "testdata/acme/cluster.yaml")
	for i := range size.clusters {
		clusters.WriteString("---\n" + strings.Replace(cluster, "name: demo", fmt.Sprint("name: demo-", i), 1))
	}

	crds, err := filepath.Abs("testdata/acme/crds")
	if err != nil {
		b.Fatal(err)
	}
	files := acmeFiles{class: write(b, "class.yaml", class), clusters: write(b, "clusters.yaml", clusters.String()), crds: crds}

	var suite strings.Builder
	fmt.Fprintf(&suite, "apiVersion: classcheck.dev/v1alpha1\nkind: Suite\nfiles: [%s, %s]\ncrds: [%s]\ntests:\n", files.class, files.clusters, crds)
	for i := range size.tests {
		fmt.Fprintf(&suite, "- {name: case %d, cluster: '*', version: v1.34.%[1]d, expect: [{object: controlPlane, path: spec.version, equals: v1.34.%[1]d}]}\n", i)
	}
	files.suite = write(b, "bench.test.yaml", suite.String())
	return files
}

// arguments returns the command line with which a command reads the files.
func (f acmeFiles) arguments(command string) []string {
	if command == "test" {
		return []string{command, f.suite}
	}
	return []string{command, "-f", f.class, "-f", f.clusters, "--crds", f.crds}
}

// measureFleet adds the rows for 200 Clusters of one class.
func measureFleet(b *testing.B, t *table) {
	files := acmeSize{clusters: 200}.write(b)

	one := measureOn(b, 1, files.arguments("render")...)
	t.row("`render` of 200 Clusters, on one core", one, "")
	two := measureOn(b, 2, files.arguments("render")...)
	t.row("The same on two cores", two, fmt.Sprintf("%.2f times as fast", one.time.Seconds()/two.time.Seconds()))

	// The change rolls out one worker of each Cluster.
	base := files.class
	files.class = write(b, "class.yaml", strings.Replace(read(b, base), "variable: gpuCount", "template: '{{ add .gpuCount 1 }}'", 1))
	diffed := measureOn(b, 2, append(files.arguments("diff"), "--base", base)...)
	t.row("`diff` of 200 Clusters", diffed, times(diffed, two, "`render`"))
}

// measureOn measures one run on so many cores.
func measureOn(b *testing.B, cores int, arguments ...string) cost {
	b.Setenv("GOMAXPROCS", strconv.Itoa(cores))
	return measure(b, 1, arguments...)
}

// measureGrowth adds a row for each way in which an input can be ten times as large. The ratio is that of the CPU
// time beyond what the smallest input takes. The commands run on one core, so that no further server starts.
func measureGrowth(b *testing.B, t *table) {
	b.Setenv("GOMAXPROCS", "1")
	for _, way := range []struct {
		command, what string
		count         int
		size          func(added int) acmeSize
	}{
		{"lint", "patches", 90, func(n int) acmeSize { return acmeSize{patches: n, clusters: 1} }},
		{"test", "patches", 90, func(n int) acmeSize { return acmeSize{patches: n, clusters: 1, tests: 1} }},
		{"lint", "Clusters", 20, func(n int) acmeSize { return acmeSize{clusters: 1 + n} }},
		{"test", "Clusters", 20, func(n int) acmeSize { return acmeSize{clusters: 1 + n, tests: 1} }},
		{"test", "cases", 20, func(n int) acmeSize { return acmeSize{clusters: 1, tests: 1 + n} }},
	} {
		costOf := func(runs, added int) cost {
			return measure(b, runs, way.size(added).write(b).arguments(way.command)...)
		}
		start, small, large := costOf(5, 0), costOf(3, way.count), costOf(1, 10*way.count)

		growth := float64(large.cpu-start.cpu) / float64(small.cpu-start.cpu)
		t.row(fmt.Sprintf("`%s`, %d more %s", way.command, 10*way.count, way.what), large, fmt.Sprintf("%.1f × %d more", growth, way.count))
	}
}
