package classcheck_test

import (
	"fmt"
	"testing"

	"github.com/classcheck/classcheck"
	"github.com/classcheck/classcheck/test/builder"
)

// benchmarkCase measures a case on a server that is already running.
func benchmarkCase(b *testing.B, input *classcheck.Input) {
	env := start(b)
	apply := func() {
		if _, err := env.Apply(b.Context(), input); err != nil {
			b.Fatal(err)
		}
	}
	apply()
	for b.Loop() {
		apply()
	}
}

func BenchmarkMachineDeployments(b *testing.B) {
	for _, count := range []int{3, 30} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			cluster := builder.Cluster("one", "demo")
			for i := range count {
				cluster = cluster.MachineDeployment(fmt.Sprint("md-", i), "general")
			}
			benchmarkCase(b, load(b, plainClass.Patch(sizing), cluster))
		})
	}
}

func BenchmarkPatches(b *testing.B) {
	for _, count := range []int{7, 70} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			class := plainClass
			for i := range count {
				class = class.Patch(builder.Patch(fmt.Sprint("patch-", i)).On(builder.WorkerMachines("general")).
					Add("/spec/template/spec/number", builder.FromTemplate("{{ add .cores 1 }}")))
			}
			benchmarkCase(b, load(b, class, oneCluster))
		})
	}
}
