//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// measureProvider compares a case that asks the Docker provider's manager with one that has only its CRDs.
//
// The cost of a case is the difference between a long suite and a short one, so all that starts once drops out.
// Each round measures both ways one after the other, so that they meet the same load, and the median round counts.
func measureProvider(b *testing.B, t *table) {
	const (
		rounds     = 3
		fewCases   = 10
		addedCases = 100
	)
	provider := os.Getenv("DOCKER_PROVIDER")
	if provider == "" {
		b.Fatal("DOCKER_PROVIDER is not set; `make bench` builds the manager")
	}
	config := filepath.Join(provider, "config")

	// A class in v1beta1 has each of the provider's objects converted too.
	for _, version := range []string{"v1beta2", "v1beta1"} {
		short := dockerSuite(b, version, config, fewCases)
		long := dockerSuite(b, version, config, fewCases+addedCases)
		perCase := func(flags ...string) time.Duration {
			few := measure(b, 1, append([]string{"test", short}, flags...)...)
			many := measure(b, 1, append([]string{"test", long}, flags...)...)
			return (many.cpu - few.cpu) / addedCases
		}

		var costs []time.Duration
		var ratios []float64
		for range rounds {
			without := perCase()
			with := perCase("--provider", config+"='"+filepath.Join(provider, "manager")+"'")
			costs = append(costs, with)
			ratios = append(ratios, float64(with)/float64(without))
		}

		slices.Sort(costs)
		slices.Sort(ratios)
		work := "CPU time of a case with `--provider`, in " + version
		t.row(work, cost{time: costs[rounds/2]}, fmt.Sprintf("%.2f × without", ratios[rounds/2]))
	}
}

// dockerSuite writes a suite for a class in test/provider, and returns its path.
// Each case patches another value into all of the provider's objects, so that no answer can be remembered.
func dockerSuite(b *testing.B, version, crds string, cases int) string {
	folder, err := filepath.Abs("../../test/provider/testdata")
	if err != nil {
		b.Fatal(err)
	}

	var text strings.Builder
	fmt.Fprintf(&text, "apiVersion: classcheck.dev/v1alpha1\nkind: Suite\nfiles: [%s/%s.yaml, %[1]s/common.yaml]\ncrds: [%[3]s]\ntests:\n", folder, version, crds)
	for i := range cases {
		fmt.Fprintf(&text, "- name: case %d\n  variables: {zone: south-%[1]d}\n", i)
		fmt.Fprintf(&text, "  expect: [{object: controlPlane/infrastructure, path: spec.template.spec.customImage, matches: south-%d}]\n", i)
	}
	return write(b, "bench.test.yaml", text.String())
}
