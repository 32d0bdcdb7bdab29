package patchcase

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/classcheck/classcheck/internal/engine"
	"github.com/classcheck/classcheck/internal/engine/driver/drivertest"
	"github.com/classcheck/classcheck/internal/model"
	"github.com/classcheck/classcheck/test/builder"
)

func TestFind(t *testing.T) {
	g := NewWithT(t)
	running, err := engine.New(engine.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	defer running.Stop() //nolint:errcheck // The test is over.

	patch := func(name, worker, condition string) builder.PatchBuilder {
		return builder.Patch(name).EnabledIf(condition).On(builder.WorkerMachines(worker)).Add("/spec/template/spec/pairs", map[string]string{name: "on"})
	}
	class := drivertest.Class().Worker("gpu").
		Variable(builder.String("zone").Default("north")).
		Patch(patch("compared", "general", `{{ eq .zone "west" }}`)).
		Patch(patch("versioned", "gpu", `{{ semverCompare ">= 1.35" .builtin.machineDeployment.version }}`)).
		Patch(patch("never", "general", `{{ and (eq .size "small") (eq .size "large") }}`))
	finder := NewFinder(t.Context(), running, drivertest.Load(t, class, drivertest.Cluster()).Clusters[0], Options{Varies: true})

	find := func(index int, isOn bool) *Case {
		found, err := finder.Find(t.Context(), finder.Patches()[index], isOn)
		g.Expect(err).NotTo(HaveOccurred())
		return found
	}
	g.Expect(find(0, true).Variables).To(Equal(values{"size": "large"}), "a value differs from the default")
	g.Expect(find(1, true).Variables).To(Equal(values{"zone": "west"}))
	g.Expect(find(1, false).Variables).To(BeEmpty())
	g.Expect(find(2, true)).To(And(HaveField("Version", "v1.35.0"), HaveField("Workers", map[model.Role]string{"machineDeployment/gpu": "gpu"})))
	g.Expect(find(3, true)).To(BeNil())
}
